# SPDX-License-Identifier: MIT
"""Use the page in headless Chromium, as an operator would: story.py DEMO NAMED.

If SCREENSHOTS names a folder, pictures of the page are left there.
"""

import os
import re
import shutil
import sys
from pathlib import Path

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

from programs import WATCHDOG, Served, demo_in_a_peak, serving, until

WIDE, NARROW = 1400, 360
ORDERS = '[aria-label="Pool orders"]'
MARKUP = '<img src=x onerror="document.title=1"> &amp; \'a/b\' ' + "w" * 70


class Page:
    def __init__(self, browser: WebDriver) -> None:
        self.browser = browser

    def run(self, script: str, *arguments: object) -> object:
        return self.browser.execute_script(script, *arguments)  # type: ignore[no-untyped-call]

    def find(self, selector: str) -> WebElement:
        return until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def text(self, selector: str) -> str:
        return " ".join(str(self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join(' ')",
            selector)).split())

    def await_text(self, selector: str, part: str) -> None:
        print(f"waiting for {part!r} in {selector}", flush=True)
        until(lambda: part in self.text(selector))

    def apply(self, **settings: object) -> None:
        for key, value in settings.items():
            field = self.find(f'{ORDERS} [name="{key}"]')
            field.clear()
            field.send_keys(str(value))
        self.find(f"{ORDERS} .apply").click()

    def totals(self) -> list[int]:
        """The orders that were completed, and those rejected."""
        return [int(n) for n in re.findall(r"\d+", self.text(f"{ORDERS} .totals").replace(",", ""))]

    def resize(self, width: int, height: object = 900) -> None:
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def check_layout(self, scene: str) -> None:
        for width in NARROW, WIDE:
            self.resize(width)
            assert self.run("const page = document.documentElement;"
                            "return page.scrollWidth <= page.clientWidth"), (scene, width)
            if folder := os.environ.get("SCREENSHOTS"):
                self.resize(width, self.run("return document.documentElement.scrollHeight"))
                Path(folder, f"{scene}-{width}.png").write_bytes(
                    self.browser.get_screenshot_as_png())
        self.resize(WIDE)


def an_operator_raises_the_limits(page: Page, demo: Served) -> None:
    page.browser.get(demo.link)
    page.await_text(f"{ORDERS} .alarms", "queue_usage is")
    assert page.browser.current_url == demo.url, "the token is still in the address bar"
    assert page.text("h2") == "orders mail"
    assert page.text(f"{ORDERS} .chart h3") == \
        "Threads Activity Queue usage Throughput Wait time Rejections"

    page.apply(core_threads=10, queue_capacity=1000)
    page.await_text(f"{ORDERS} .field:has([name=core_threads]) .note", "exceeds max_threads")
    assert "of 200" in page.text(f"{ORDERS} .chart .detail")
    page.check_layout("alarm")

    page.apply(max_threads=10)
    page.await_text(f"{ORDERS} .history", "queue_usage has recovered")
    page.await_text("#firing", "No alarms")
    for change in "core_threads 4 → 10", "max_threads 4 → 10", "queue_capacity 200 → 1000":
        assert f"{change} over HTTP" in page.text(f"{ORDERS} .history")

    completed, rejected = page.totals()
    page.await_text(f"{ORDERS} .legend", "threads 10")
    until(lambda: page.totals()[0] > completed + 50)
    assert page.totals()[1] == rejected
    until(lambda: page.run("return [...document.querySelectorAll(arguments[0])]"
                           ".every(chart => chart.querySelector('g [d*=L]'))", f"{ORDERS} .chart"))
    page.find(f"{ORDERS} .trim").click()
    page.await_text(f"{ORDERS} .outcome", "Trimmed")
    page.check_layout("recovered")


def a_change_needs_the_token(page: Page, demo: Served) -> None:
    page.find("#lock").click()
    page.apply(keep_alive="5s")
    page.await_text(f"{ORDERS} .outcome", "enter the right token")
    page.await_text("#access", "need the token")
    page.find("#token").send_keys(demo.link.partition("=")[2] + "\n")
    page.apply()
    page.await_text(f"{ORDERS} .history", "keep_alive 60s → 5s")


def the_tuner_yields_to_the_operator(page: Page) -> None:
    tuner = f"{ORDERS} .tuner"
    assert not page.find(tuner).is_displayed()
    page.apply(**{"tune.target_wait": "20ms", "tune.min_threads": 12, "tune.max_threads": 12})
    page.await_text(f"{ORDERS} .history", "the tuner moved core_threads from 10 to 12: ")
    page.await_text(tuner, "12 threads")
    page.apply(core_threads=11)
    page.await_text(f"{ORDERS} .outcome", "Applied core_threads")
    page.await_text(tuner, "Tuner paused")
    page.await_text(f"{ORDERS} .history", "tune.paused false → true by the tuner")
    page.check_layout("paused")
    page.find(f"{tuner} button").click()
    page.await_text(f"{ORDERS} .history", "the tuner moved core_threads from 11 to 12: ")


def an_operator_pauses_the_pool(page: Page) -> None:
    paused = Select(page.find(f'{ORDERS} [name="paused"]'))
    paused.select_by_visible_text("true")
    page.apply(high_reserve=2)
    page.await_text(f"{ORDERS} .history", "high_reserve 0 → 2 over HTTP")
    until(lambda: page.text(f"{ORDERS} .state").lower() == "paused")
    page.await_text(f"{ORDERS} .tuner", "Waiting while the pool is paused")
    page.check_layout("maintenance")
    paused.select_by_visible_text("false")
    page.apply()
    until(lambda: not page.text(f"{ORDERS} .state"))
    page.await_text(f"{ORDERS} .tuner", "12 threads")


def trouble_is_shown(page: Page, demo: Served, ini: Path) -> None:
    ini.write_text(ini.read_text().replace("keep_alive = 3s", "keep_alive = <b>3</b>"))
    page.await_text("#file-error", 'keep_alive is "<b>3</b>"')
    demo.process.terminate()
    assert demo.process.wait(WATCHDOG) == 0
    page.await_text("#connection", "Disconnected")
    page.check_layout("trouble")


def names_stay_text(page: Page, named: Served) -> None:
    page.browser.get(named.url)
    for place in "h2", "#firing":
        page.await_text(place, MARKUP)
    assert not page.browser.find_elements(By.CSS_SELECTOR, "img")
    assert "Read-only" in page.text("#access") and not page.find(".apply").is_enabled()
    assert page.run("return performance.getEntriesByType('resource')"
                    ".every(({ name }) => name.startsWith(arguments[0]))", named.url)
    page.check_layout("names")


def another_site_gets_nothing(page: Page, demo: Served, other: Served) -> None:
    """Even with the token. The site is the other program, with its own restrictions lifted."""
    page.browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})
    page.browser.get(other.url)
    outcomes = page.run("""
        const [url, token] = arguments;
        const headers = { Authorization: `Bearer ${token}` };
        return Promise.allSettled([
            fetch(url + "pools"),
            fetch(url + "metrics", { mode: "no-cors" }),
            fetch(url + "pools/orders", { method: "PATCH", headers, body: '{"max_threads": 99}' }),
            fetch("data:,this shows that the page is free to fetch"),
        ]).then(results => results.map(result => result.status));
    """, demo.url, demo.link.partition("=")[2])
    assert outcomes == ["rejected"] * 3 + ["fulfilled"], outcomes
    page.browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": False})
    page.browser.get(demo.url)
    page.await_text(f"{ORDERS} .legend", "max 10")


def open_browser() -> WebDriver:
    options = Options()
    # Chromium's sandbox does not start as root, as in a container. No name is to be looked up.
    for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument(flag)  # type: ignore[no-untyped-call]
    return WebDriver(options=options, service=Service(str(shutil.which("chromedriver"))))


def main() -> None:
    with open_browser() as browser, demo_in_a_peak(sys.argv[1]) as (demo, ini), \
            serving(sys.argv[2], MARKUP) as named:
        page = Page(browser)
        page.resize(WIDE)
        an_operator_raises_the_limits(page, demo)
        a_change_needs_the_token(page, demo)
        names_stay_text(page, named)
        another_site_gets_nothing(page, demo, named)
        the_tuner_yields_to_the_operator(page)
        an_operator_pauses_the_pool(page)
        trouble_is_shown(page, demo, ini)
        errors = [entry for entry in browser.get_log("browser")
                  if entry["source"] == "javascript" and "CORS" not in entry["message"]]
        assert not errors, errors


if __name__ == "__main__":
    main()
