"""Headless Chromium and Firefox, both driven by WebDriver BiDi.

Firefox speaks it itself, which matters because Debian has no geckodriver.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest

BROWSERS = ("chromium", "firefox")
SCREENS = {
    "phone": (390, 844),
    "phone sideways": (844, 390),
    "old projector": (1024, 768),
    "laptop": (1280, 800),
    "projector": (1920, 1080),
}
_KEYS = {
    "SPACE": " ", "PAGE_UP": "\ue00e", "PAGE_DOWN": "\ue00f", "END": "\ue010", "HOME": "\ue011",
    "LEFT": "\ue012", "RIGHT": "\ue014", "TAB": "\ue004", "DOWN": "\ue015",
}  # fmt: skip


class Browser:
    def __init__(self, socket):
        self._socket, self._sent = socket, 0
        self.errors = []  #: of the page that is open

    def begin(self):
        self._context = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded"])
        return self

    def call(self, method, **params):
        self._sent += 1
        self._socket.send(json.dumps({"id": self._sent, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv())).get("id") != self._sent:
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, path, screen="laptop"):
        self.resize(screen)
        self.errors.clear()
        self._in_tab("browsingContext.navigate", url=Path(path).as_uri(), wait="complete")
        self.wait_for("document.querySelector('#status')?.textContent !== ''")
        return self

    def resize(self, screen):
        width, height = SCREENS[screen]
        self._in_tab("browsingContext.setViewport", viewport={"width": width, "height": height})

    def value(self, expression):
        """Of JavaScript, once the page has drawn whatever it was about to."""
        script = f"""new Promise(requestAnimationFrame)
            .then(() => new Promise(requestAnimationFrame))
            .then(async () => JSON.stringify(await ({expression}) ?? null))"""
        target = {"context": self._context}
        answer = self.call("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_for(self, condition):
        assert any(self.value(condition) or self.errors for _ in range(1000)), condition
        assert not self.errors, self.errors

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def text(self, selector):
        return self.texts(selector)[0]

    def box(self, selector):
        """Its `left`, `top`, `right`, `bottom`, `width` and `height` in the window."""
        return self.value(f"document.querySelector({selector!r}).getBoundingClientRect()")

    def press(self, *keys):
        actions = [
            {"type": kind, "value": _KEYS.get(key, key)}
            for key in keys
            for kind in ("keyDown", "keyUp")
        ]
        self._in_tab(
            "input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}]
        )

    def hover(self, point):
        self._point("mouse", [_move(point)])

    def drag(self, *strokes, by="mouse"):
        """Each stroke is the points that one pointer goes through while it is down."""
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._point(by, *([_move(first), down, *map(_move, rest), up] for first, *rest in strokes))

    def click(self, selector, by="mouse"):
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        self.drag([(box["left"] + box["width"] / 2, box["top"] + box["height"] / 2)], by=by)

    def scroll(self, point, pixels):
        turn = _move(point) | {"type": "scroll", "deltaX": 0, "deltaY": pixels}
        self._in_tab(
            "input.performActions", actions=[{"type": "wheel", "id": "w", "actions": [turn]}]
        )

    def go_back(self):
        self._in_tab("browsingContext.traverseHistory", delta=-1)
        for _ in range(200):  # the page that is leaving may take a script away with it
            with suppress(AssertionError):
                return self.value("0")
            time.sleep(0.05)

    def screenshot(self, path):
        self.value("0")
        picture = self._in_tab("browsingContext.captureScreenshot", origin="document")
        Path(path).write_bytes(base64.b64decode(picture["data"]))

    def _point(self, kind, *sequences):
        pointer = {"type": "pointer", "parameters": {"pointerType": kind}}
        actions = [pointer | {"id": f"{kind}{i}", "actions": s} for i, s in enumerate(sequences)]
        self._in_tab("input.performActions", actions=actions)

    def _in_tab(self, method, **params):
        return self.call(method, context=self._context, **params)


def _move(point):
    return {"type": "pointerMove", "x": round(point[0]), "y": round(point[1])}


@contextmanager
def launch(name):
    """The browser of that name. The test is skipped if it is not installed."""
    with ExitStack() as stack:
        yield {"chromium": _chromium, "firefox": _firefox}[name](stack).begin()


def _connect(stack, url):
    websocket = pytest.importorskip("websocket")
    socket = websocket.create_connection(url, timeout=120, suppress_origin=True)
    return Browser(stack.enter_context(closing(socket)))


def _chromium(stack):
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("webSocketUrl", True)
    flags = ["headless", "no-first-run", "disable-gpu", "disable-quic", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium will not start as root without it
    for flag in flags:
        options.add_argument(f"--{flag}")
    session = stack.enter_context(webdriver.Chrome(options, webdriver.ChromeService(driver)))
    return _connect(stack, session.capabilities["webSocketUrl"])


def _firefox(stack):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox:
        pytest.skip("needs firefox on the PATH")
    profile = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    # Under remote control, Firefox itself turns off its updates and other calls home.
    command = [firefox, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    process = stack.enter_context(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    )
    stack.callback(process.terminate)
    url = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
    browser = _connect(stack, f"{url}/session")
    browser.call("session.new", capabilities={})
    return browser


def pixel_of(page, x, y):
    """Where in the window a place in the maze is drawn. `x` and `y` are in cells."""
    box, (across, down) = page.box("#board canvas"), page.value(f"board.pixel({x}, {y})")
    return box["left"] + across, box["top"] + down


def picture(page):
    return page.value("board.canvas.toDataURL()")


def check_layout(page, screen, *panels):
    """The maze is as large as the window allows, and nothing is pushed out of view."""
    width, height = SCREENS[screen]
    assert page.value("document.documentElement.scrollWidth") <= width
    side = page.value("board.scale * board.width")
    assert side > (0.8 if height > 400 else 0.65) * min(
        0.67 * width if width > height else width, height
    )
    for selector in ("nav", *panels):
        box = page.box(selector)
        assert 0 <= box["left"] < box["right"] <= width and box["height"] > 12, selector
        assert box["bottom"] <= height or height < 400 or width < height, selector
    assert page.box("nav")["bottom"] <= height
