# SPDX-License-Identifier: MIT
"""Headless Chromium, and what an operator does in it."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

from programs import until
from stage import Stage

LAPTOP, PHONE = (1366, 650), (360, 640)

# The only name that the browser can look up. It is 127.0.0.1, which neither side can tell from it.
REMOTE = "admin.test"

IS_IN_VIEW = """
    const element = document.querySelector(arguments[0]);
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every(y =>
        element.contains(document.elementFromPoint((left + right) / 2, y)));
"""


def open_browser() -> WebDriver:
    options = Options()
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update",
             "--disable-dev-shm-usage", "--no-proxy-server", "--disable-smooth-scrolling",
             f"--host-resolver-rules=MAP {REMOTE} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             # Without a screen, it would believe that nothing can hover.
             "--blink-settings=primaryHoverType=2,availableHoverTypes=2"]
    # Chromium's sandbox does not start as root, as in a container.
    for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return WebDriver(options=options, service=Service(str(shutil.which("chromedriver"))))


class Page:
    def __init__(self, browser: WebDriver) -> None:
        self.browser = browser
        self.size = LAPTOP
        self.patient = False  # leave it to the page when it polls

    def run(self, script: str, *arguments: object) -> Any:
        return self.browser.execute_script(script, *arguments)

    def resize(self, size: tuple[int, int]) -> None:
        self.size = size
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})

    def open(self, stage: Stage, address: str = "#/pools/orders") -> None:
        """With the token. The stage starts to listen."""
        stage.listen()
        self.browser.get(f"{stage.url}{address}#token={stage.token}")
        self.find("h1")

    def until(self, holds: Callable[[], object]) -> None:
        """The page polls at once when its tab is shown, which saves waiting out a second."""
        pause, due = 0.1, time.monotonic()

        def look() -> object:
            nonlocal pause, due
            found = holds()
            if not found and not self.patient and time.monotonic() >= due:
                self.run("document.dispatchEvent(new Event('visibilitychange'))")
                pause *= 1.5
                due = time.monotonic() + pause
            return found

        until(look)

    def all(self, selector: str, member: str = "innerText") -> list[Any]:
        return list(self.run("return [...document.querySelectorAll(arguments[0])]"
                             ".map(element => element[arguments[1]])", selector, member))

    def has(self, selector: str) -> bool:
        return bool(self.all(selector, "id"))

    def find(self, selector: str) -> WebElement:
        return until(lambda: self.run("return document.querySelector(arguments[0])", selector))

    def text(self, selector: str) -> str:
        return " ".join(" ".join(self.all(selector)).split())

    def await_text(self, selector: str, part: str) -> None:
        self.until(lambda: part in self.text(selector))

    def await_no(self, selector: str) -> None:
        self.until(lambda: not self.has(selector))

    def is_in_view(self, selector: str) -> bool:
        """On the screen, with nothing over it."""
        return bool(self.run(IS_IN_VIEW, selector))

    def reach(self, selector: str) -> WebElement:
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({ block: 'nearest' })", element)
        return element

    def click(self, selector: str) -> None:
        self.reach(selector).click()

    def point_at(self, selector: str) -> None:
        ActionChains(self.browser, duration=0).move_to_element(self.reach(selector)).perform()

    def drag(self, selector: str, *shares: float, finger: bool = False) -> None:
        """Press at the first of these shares of its width, and let go at the last."""
        box = self.run("arguments[0].scrollIntoView({ block: 'center' });"
                       "return arguments[0].getBoundingClientRect()", self.find(selector))
        places = [{"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
                  for share in shares]
        send = self.browser.execute_cdp_cmd
        for i, place in enumerate(places):
            if finger:
                send("Input.dispatchTouchEvent",
                     {"type": "touchMove" if i else "touchStart", "touchPoints": [place]})
            else:
                send("Input.dispatchMouseEvent", {"type": "mouseMoved" if i else "mousePressed",
                                                  "button": "left", **place})
        if finger:
            send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        else:
            send("Input.dispatchMouseEvent",
                 {"type": "mouseReleased", "button": "left", **places[-1]})

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def value(self, key: str) -> str:
        return str(self.all(f'[name="{key}"]', "value")[0])

    def edit(self, settings: dict[str, object]) -> None:
        for key, value in settings.items():
            field = self.reach(f'[name="{key}"]')
            if field.tag_name == "select":
                Select(field).select_by_visible_text(str(value))
            else:
                field.send_keys(Keys.CONTROL, "a", Keys.NULL, str(value))

    def apply(self, settings: dict[str, object]) -> None:
        """A change that is to be accepted."""
        self.edit(settings)
        self.click("#apply")
        self.await_no("#edits")

    def enter_token(self, token: str) -> None:
        self.find("#token").send_keys(token, Keys.ENTER)

    def skip(self, seconds: int) -> None:
        """Put the page's clock forward."""
        self.run("const now = performance.now.bind(performance), skipped = arguments[0] * 1000;"
                 "performance.now = () => now() + skipped", seconds)

    def stop_clock(self) -> None:
        """From now on, only skip() moves it."""
        self.run("const now = performance.now(); performance.now = () => now")

    def check_layout(self, scene: str) -> None:
        size = self.size
        for width, height in PHONE, LAPTOP:
            self.resize((width, height))
            assert self.run("const page = document.documentElement;"
                            "return page.scrollWidth <= page.clientWidth"), (scene, width)
            if folder := os.environ.get("SCREENSHOTS"):
                self.photograph(Path(folder, f"{scene}-{width}"))
        self.resize(size)

    def photograph(self, stem: Path) -> None:
        self.resize((self.size[0], min(self.run("return document.documentElement.scrollHeight"),
                                       4000)))
        for scheme in "dark", "light":
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            Path(f"{stem}-{scheme}.png").write_bytes(self.browser.get_screenshot_as_png())

    def script_errors(self) -> list[Any]:
        """Since the last call. A request that fails is none."""
        return [entry for entry in self.browser.get_log("browser")
                if entry["source"] in ("javascript", "security") and "CORS" not in entry["message"]]


def field(key: str) -> str:
    return f'.field:has([name="{key}"])'


def legend(chart: str) -> str:
    return f'.chart[aria-label="{chart}"] .legend'
