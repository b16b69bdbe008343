# SPDX-License-Identifier: MIT
"""Finding the label that is to blame, once the trouble is over."""

from browser import Page
from programs import until
from stage import Stage

GUILTY = "<b>held</b>"
FIRST_ROW = "#labels tbody tr:first-child"


def slowest(stage: Stage) -> list[list[tuple[str, float]]]:
    return [[(each["label"], each["run"]) for each in point]
            for point in stage.get("pools/orders/history")["points"]["slowest"]]


def test_the_guilty_label_is_found_after_the_event(page: Page, stage: Stage) -> None:
    stage.listen()
    stage.do("block", "orders", 1)
    stage.do("release", "orders", 1)
    stage.await_stats(completed=1)
    innocent = stage.pool()["labels"][0]["longest_run"]

    assert stage.do("hold", "orders", 11 + 7) == 11
    until(lambda: any(run > innocent + 0.5 for point in slowest(stage) for _, run in point))
    stage.do("release", "orders", 11)
    stage.await_stats(completed=12)
    until(lambda: not slowest(stage)[-1])

    page.browser.get(f"{stage.url}#/pools/orders#token={stage.token}")
    page.await_text(FIRST_ROW, GUILTY)
    assert page.text("#tasks") == "None." and "No alarms" in page.text("#firing")
    assert page.all("#labels tbody th") == [GUILTY, "blocked"]
    assert page.all(f"{FIRST_ROW} td")[-3:] == ["11", "0", "7"]
    page.click(f"{FIRST_ROW} button")
    page.await_text("#reading", f"slowest: {GUILTY}, ")
    page.check_layout("blame")

    # The blame goes with the stretch that the charts show.
    now = stage.get("overview")["time"]
    page.browser.get(f"{stage.url}#/pools/orders?from={now + 1:.0f}&to={now + 61:.0f}")
    page.await_no("#labels button")
    page.click("#show-all")
    page.find(f"{FIRST_ROW} button")
    assert page.text(f"{FIRST_ROW} th") == GUILTY
