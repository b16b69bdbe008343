# SPDX-License-Identifier: MIT
"""What the charts draw, and the address of a stretch and a moment in them."""

import re
import signal
import time
from urllib.parse import parse_qsl

from selenium.webdriver import Keys

from browser import LAPTOP, PHONE, Page, legend
from programs import until
from stage import Stage

QUEUE = '.chart[aria-label="Queue"]'


def shape(page: Page, kind: str, chart: str = QUEUE) -> str:
    return str(page.find(f"{chart} {kind}").get_attribute("d"))


def query(page: Page) -> dict[str, float]:
    return {key: float(value)
            for key, value in parse_qsl(page.browser.current_url.partition("?")[2])}


def points(stage: Stage, series: str) -> list[float]:
    return list(stage.get("pools/orders/history")["points"][series])


def test_charts_are_full_on_arrival(page: Page, stage: Stage) -> None:
    stage.set("alarm.queue_age = 1h|tune.target_wait = 20ms|tune.paused = true")
    stage.do("hold", "orders", 1 + 5)
    stage.listen()
    until(lambda: stage.get("pools/orders/history")["points"]["queued"].count(5) >= 2)
    page.browser.get(f"{stage.url}#/pools/orders#token={stage.token}")
    assert shape(page, ".line.first").count(" 50.0") >= 2, "5 on a scale of 10, at two times"
    assert shape(page, ".level").endswith(" 20.0") and "alarm at 8" in page.text(legend("Queue"))
    assert "alarm at 60 min ↑ target 20 ms" in page.text(legend("Wait time"))

    marks = shape(page, ".mark.change").count("M")
    page.apply({"queue_capacity": 20, "alarm.queue_usage": "90%"})
    page.await_text(legend("Queue"), "capacity 20 ↑ alarm at 18 ↑")
    assert shape(page, ".mark.change").count("M") == marks + 2
    page.find(".charts").send_keys(Keys.SHIFT, *[Keys.LEFT] * 20)
    assert "capacity 10 alarm at 8" in page.text(legend("Queue"))
    assert "alarm.queue_age off → 3600s" in page.text("#reading")


def test_a_link_carries_the_stretch_and_the_moment(page: Page, stage: Stage) -> None:
    stage.do("hold", "orders", 1 + 5)
    page.open(stage)
    page.await_text(legend("Queue"), "queued 5")
    stage.do("hold", "orders", 2)
    page.await_text(legend("Queue"), "queued 7")
    first = points(stage, "time")[points(stage, "queued").index(5)]

    for size, finger in (PHONE, True), (LAPTOP, False):
        page.resize(size)
        page.browser.get(f"{stage.url}#/pools/orders?from={first - 50}&to={first + 50}")
        page.await_text("#range", "The history starts at")
        page.drag(QUEUE + " svg", 0.25, 0.5, 0.75, finger=finger)
        zoomed = until(lambda: query(page)["from"] > first - 50 and query(page))
        assert abs(zoomed["from"] - (first - 25)) < 2 and abs(zoomed["to"] - (first + 25)) < 2
        page.drag(QUEUE + " svg", (first - zoomed["from"]) / (zoomed["to"] - zoomed["from"]),
                  finger=finger)
        assert abs(until(lambda: query(page).get("at")) - first) < 0.1

    page.point_at("h1")
    shown = page.text(".times, #reading"), shape(page, ".cursor")
    page.browser.refresh()
    page.await_text(legend("Queue"), "queued 5")
    assert (page.text(".times, #reading"), shape(page, ".cursor")) == shown
    page.check_layout("zoomed")

    page.find(".charts").send_keys(Keys.RIGHT, Keys.ENTER, "+")
    assert query(page)["at"] > first + 0.5 and query(page)["to"] - query(page)["from"] < 30
    page.click("#unpin")
    page.click("#show-minute")
    assert query(page) == {"minute": 1}
    page.click("#show-all")
    assert page.browser.current_url == stage.url + "#/pools/orders"


def test_a_bad_or_old_link_gives_a_working_page(page: Page, stage: Stage) -> None:
    page.open(stage, "#/pools/orders?from=1000&to=2000&at=1500")
    page.await_text("#reading", "Nothing is recorded")
    assert "queued –" in page.text(legend("Queue"))
    for bad in "from=9&to=1&at=<b>", "from=-1&to=Infinity&at=1e300", "from=5&to=5&at=%":
        page.browser.get(f"{stage.url}#/pools/orders?{bad}")
        page.find("#show-all[aria-pressed=true]")
        assert not page.has("#unpin")


def test_run_times_are_true_and_fill_their_chart(page: Page, stage: Stage) -> None:
    stage.set("alarm.run_time = 1h")
    stage.do("nap", "orders", 3)
    page.open(stage)
    stage.await_stats(completed=3)
    ended = until(lambda: [end for p95, end in zip(points(stage, "run_p95"), points(stage, "time"))
                           if p95])
    page.browser.get(f"{stage.url}#/pools/orders?at={ended[0]}")
    page.await_text("#reading", "At ")
    p95, longest = (float(number) * (1 if unit == "ms" else 1000) for number, unit in
                    map(str.split, page.all(legend("Run time") + " b")[:2]))
    assert 100 <= p95 <= longest
    # However late the machine ran them, two of the three tasks took at least 100 ms each.
    assert p95 <= 1.01 * (1000 * stage.pool()["timing"]["run"]["sum"] - 2 * 100)
    assert "alarm at 60 min ↑" in page.text(legend("Run time"))
    assert "min" not in page.text('.chart[aria-label="Run time"] .scale')


def test_a_change_of_many_settings_is_read_in_full(page: Page, stage: Stage) -> None:
    stage.set("core_threads = 2|max_threads = 3|queue_capacity = 40|keep_alive = 5s|"
              "alarm.queue_age = 1h|tune.target_wait = 20ms|tune.min_threads = 6")
    page.open(stage)
    page.until(lambda: shape(page, ".mark.tuner") and shape(page, ".line.first"))
    events = stage.get("pools/orders/events")["events"]
    for kind, words in (("decision", "the tuner moved core_threads from 2 to 6"),
                        ("change", "core_threads 1 → 2")):
        moment = next(event["time"] for event in events if event["kind"] == kind)
        page.browser.get(f"{stage.url}#/pools/orders?at={moment}")
        page.await_text("#reading", words)
    assert page.text("#reading").count("→") == 7
    for size in PHONE, LAPTOP:
        page.resize(size)
        page.reach(QUEUE)
        assert page.is_in_view("#unpin") and page.run("""
            const text = document.querySelector("#reading"), box = text.getBoundingClientRect();
            return text.scrollHeight <= text.clientHeight &&
                box.top > 0 && box.bottom <= innerHeight
        """)


def test_a_gap_is_left_blank(page: Page, stage: Stage) -> None:
    page.open(stage)
    page.until(lambda: shape(page, ".line.first"))
    stage.process.send_signal(signal.SIGSTOP)
    time.sleep(1.2)  # the gap itself
    stage.process.send_signal(signal.SIGCONT)
    page.until(lambda: shape(page, ".line.first").count("M") > 1)


def test_an_alarm_shows_while_its_reports_are_held_back(page: Page, stage: Stage) -> None:
    stage.set("alarm.quiet = 1h")
    stage.do("hold", "orders", 1 + 10)
    page.open(stage)
    page.await_text("#firing", "Alarms in 1 pool")
    stage.do("release", "orders", 10)
    page.await_text("#firing", "No alarms")
    stage.do("hold", "orders", 10)
    page.await_text("#firing", "Alarms in 1 pool")
    # The next point to close may also hold the first firing. The one after it cannot.
    later = len(points(stage, "time")) + 1
    end = until(lambda: points(stage, "time")[later:])[0]
    page.browser.get(f"{stage.url}#/pools/orders?from={end - 5}&to={end + 5}&at={end}")
    page.await_text("#reading", "firing: queue_usage")

    # The page may have yet to fetch that point, which is in the middle, or may have later ones too.
    def covers_the_middle() -> bool:
        path = page.run("return document.querySelector(arguments[0])?.getAttribute('d') ?? ''",
                        f"{QUEUE} .band.alarm")
        return any(float(left) < 50 <= float(right)
                   for left, right in re.findall(r"M(\S+) [^H]+H([^V]+)V", path))
    until(covers_the_middle)
