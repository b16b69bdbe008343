# SPDX-License-Identifier: MIT
"""The demo's story, as the manual tells it."""

import shutil

from browser import Page, field, legend
from programs import ROOT, WATCHDOG, Served, demo_in_a_peak, serving
from stage import Stage

DEMO = ""  # the program


def an_operator_raises_the_limits(page: Page, demo: Served) -> None:
    page.patient = True
    page.browser.get(demo.link)
    page.await_text("#pools tbody tr:first-child", "orders queue_usage")
    page.patient = False
    assert page.browser.current_url == demo.url, "the token is still in the address bar"
    page.click("#pools tbody a")
    page.await_text("#concerns", "queue_usage is")
    assert page.text(".chart figcaption") == "Threads Queue Wait time Throughput Refusals Run time"
    page.await_text("#tasks", "charge the card")
    page.await_text("#labels", "reserve the stock")
    page.await_text("#tenants", "1001")
    assert "1..64" in page.text(field("max_threads"))

    page.edit({"core_threads": 10, "queue_capacity": 1000})
    page.click("#apply")
    page.await_text(field("core_threads"), "exceeds max_threads")
    assert "of 200" in page.text("#queue")
    page.check_layout("alarm")

    page.apply({"max_threads": 10})
    page.await_text("#events", "queue_usage has recovered")
    page.await_text("#firing", "No alarms")
    for change in "core_threads 4 → 10", "max_threads 4 → 10", "queue_capacity 200 → 1000":
        assert f"{change} over HTTP" in page.text("#events")
    page.await_text(legend("Threads"), "threads 10")
    page.until(lambda: len(page.all(".chart:has(.line[d*=L])")) == 6)


def the_tuner_yields_to_the_operator(page: Page) -> None:
    assert not page.has("#tuner")
    page.apply({"tune.target_wait": "20ms", "tune.min_threads": 12, "tune.max_threads": 12})
    page.await_text("#events", "the tuner moved core_threads from 10 to 12: ")
    page.await_text("#tuner", "12 threads")
    page.edit({"core_threads": 11})
    assert "pauses the tuner" in page.text("#edits")
    page.apply({})
    page.await_text("#events", "tune.paused false → true by the tuner")
    assert "Tuner paused" in page.text("#tuner")
    page.check_layout("tuner")
    page.click("#resume-tuner")
    page.await_text("#events", "the tuner moved core_threads from 11 to 12: ")


def the_rest_is_shown(page: Page) -> None:
    page.click("nav a[href$=admin]")
    page.await_text("#webhooks", "chat")
    assert "night-batch" in page.text("#waiting")
    assert "pools.ini.changes" in page.text("#files")


def test_the_demo(page: Page, _: Stage) -> None:
    with demo_in_a_peak(DEMO) as (demo, _):
        an_operator_raises_the_limits(page, demo)
        the_tuner_yields_to_the_operator(page)
        the_rest_is_shown(page)
        demo.process.terminate()
        assert demo.process.wait(WATCHDOG) == 0
        page.await_text("#connection", "Disconnected")


def test_the_demo_with_many_pools(page: Page, stage: Stage) -> None:
    shutil.copy(ROOT / "docs/demo/pools.ini", stage.file)
    with serving(DEMO, "-n", "40", str(stage.file), "127.0.0.1:0") as demo:
        page.browser.get(demo.link)
        page.await_text("#tally", "40 pools")
