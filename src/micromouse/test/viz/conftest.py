import pytest

from micromouse_testing.browser import BROWSERS, launch

FIRST, *OTHERS = BROWSERS


@pytest.fixture(
    scope="session",
    params=[FIRST, *(pytest.param(name, marks=pytest.mark.long) for name in OTHERS)],
)
def browser(request):
    with launch(request.param) as session:
        yield session
