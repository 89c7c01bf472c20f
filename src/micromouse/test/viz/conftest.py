import pytest

from micromouse_testing.browser import BROWSERS, launch


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    with launch(request.param) as session:
        yield session
