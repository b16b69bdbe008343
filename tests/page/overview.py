# SPDX-License-Identifier: MIT
"""Finding one pool among many, and each pool's address."""

from urllib.parse import parse_qs, quote, urlsplit

from selenium.webdriver import Keys

from browser import PHONE, Page
from stage import Stage

MARKUP = '<img src=x onerror="document.title=1"> &amp; \'a/b\' #token=%41?'
ODD = [MARKUP, "w" * 128, "订单处理队列", "Заказы", "طلبات", "Café"]


def names(page: Page) -> list[str]:
    return page.all("#pools tbody a", "textContent")


def row(name: str) -> str:
    return f'#pools tr:has(a[href="#/pools/{quote(name, safe="")}"])'


def add_pools(stage: Stage, count: int) -> None:
    for name in ODD + [f"pool-{n}" for n in range(1, count - len(ODD))]:
        stage.do("add", name)


def set_filter(page: Page, text: str) -> None:
    page.find("#filter").send_keys(Keys.CONTROL, "a", Keys.NULL, text or Keys.DELETE)


def test_trouble_comes_first_among_forty(page: Page, stage: Stage) -> None:
    add_pools(stage, 40)
    stage.do("hold", "pool-31", 1 + 10 + 3)
    stage.do("hold", "pool-2", 1 + 4)
    stage.set("paused = true", "Заказы")
    page.open(stage, "")
    page.await_text(row("pool-31"),
                    "pool-31 queue_usage refusing now off 1 of 1 · 1 busy 10 of 10")
    assert page.text(row("pool-31") + " .refused") == "3"
    assert page.text(row("pool-2") + " .state") == "ok"
    assert names(page)[:2] == ["pool-31", "Заказы"] and set(ODD) < set(names(page))
    assert page.text("#tally") == "40 pools · 2 in trouble"
    assert page.text("#firing") == "Alarms in 1 pool"
    assert page.run("return document.documentElement.scrollHeight") < 2000
    assert not page.has("img")
    page.until(lambda: page.has(row("pool-31") + " svg[aria-label$='to 10']"))
    page.check_layout("overview")

    page.click("th.queue button")
    assert names(page)[:2] == ["pool-31", "pool-2"]
    page.click("th.queue button")
    assert names(page)[-2:] == ["pool-2", "pool-31"]
    page.click("th.name button")
    set_filter(page, "POOL-3")
    assert names(page) == ["pool-3", "pool-30", "pool-31", "pool-32", "pool-33"]
    for text, found in ("заказ", ["Заказы"]), ("cafe", ["Café"]), ("refusing", ["pool-31"]):
        set_filter(page, text)
        assert names(page) == found
    set_filter(page, "pool-3 ok")
    assert names(page) == ["pool-3", "pool-30", "pool-32", "pool-33"]
    set_filter(page, "nothing like it")
    assert "No pool matches" in page.text("#pools")
    set_filter(page, "")
    page.click("#only-trouble")
    assert sorted(names(page)) == ["pool-31", "Заказы"]


def test_rows_stay_under_the_pointer(page: Page, stage: Stage) -> None:
    add_pools(stage, 12)
    page.open(stage, "")
    page.stop_clock()
    page.point_at(row("pool-3"))
    before, place = names(page), page.find(row("pool-3")).rect
    stage.do("hold", "pool-5", 12)
    stage.do("remove", "orders")
    stage.do("add", "a newcomer")
    page.await_text(row("pool-5"), "queue_usage")
    page.await_text("#pools", "a newcomer")
    assert names(page) == before + ["a newcomer"] and page.find(row("pool-3")).rect == place
    assert "removed" in page.text(row("orders")) and "order held" in page.text("#tally")
    page.point_at("h1")
    page.until(lambda: names(page)[0] == "pool-5")
    assert "orders" not in names(page)


def test_a_tap_or_the_focus_holds_the_order_only_for_a_while(page: Page, stage: Stage) -> None:
    for name in "a", "b":
        stage.do("add", name)
    page.resize(PHONE)
    page.open(stage, "")
    page.stop_clock()
    page.drag(row("a"), 0.5, finger=True)
    page.await_text("#pool h1", "a")
    page.browser.back()
    page.find("#pools")
    stage.do("hold", "orders", 12)
    page.await_text(row("orders"), "refusing")
    assert names(page) == ["a", "b", "orders"]
    page.skip(11)
    page.until(lambda: names(page) == ["orders", "a", "b"])

    page.press("/", Keys.DOWN, Keys.DOWN, Keys.DOWN)
    stage.set("paused = true", "b")
    page.await_text("#tally", "order held")
    page.skip(11)
    page.until(lambda: names(page) == ["orders", "b", "a"])
    assert page.text("#pools a:focus") == "b"


def test_a_missed_target_shows_and_is_remembered(page: Page, stage: Stage) -> None:
    modes = {"orders": "tune.paused = true", "mail": "tune.advise_only = true", "idle": ""}
    for name in "mail", "idle", "plain":
        stage.do("add", name)
    for name, mode in modes.items():
        stage.set(f"tune.target_wait = 50ms|{mode}", name)
    for name in "orders", "mail":
        stage.do("hold", name, 2)
    page.open(stage, "#/?sort=name")
    for name in "orders", "mail":
        page.await_text(row(name) + " .state", "over target")
    assert page.text("td.tuner") == "steering 50 ms advising 50 ms paused 50 ms off"
    assert page.text("td.troubled") == "– now now –"
    assert "The tuner is paused" in page.all(row("orders") + " .state", "title")[0]
    page.check_layout("tuners")

    stage.do("release", "orders", 2)
    page.await_text(row("orders") + " .state", "ok")
    page.browser.refresh()
    page.await_text(row("orders") + " .troubled", "s ago")
    page.click("th.troubled button")
    assert names(page) == ["mail", "orders", "idle", "plain"]
    set_filter(page, "tuner paused")
    assert names(page) == ["orders"]
    page.click("#pools tbody a")
    page.await_text("#troubled", "Last in trouble at")


def test_an_address_survives_a_reload_and_back(page: Page, stage: Stage) -> None:
    add_pools(stage, 40)
    page.open(stage, "")
    set_filter(page, "img")
    page.click("#pools tbody a")
    page.await_text("#pool h1", MARKUP)
    page.browser.refresh()
    page.await_text("#pool h1", MARKUP)
    page.apply({"max_threads": 3})
    assert stage.pool(MARKUP)["settings"]["max_threads"] == 3 and not page.has("img")
    page.browser.back()
    page.until(lambda: names(page) == [MARKUP])

    set_filter(page, "")
    page.reach(row("w" * 128))
    top = page.run("return scrollY")
    page.click(row("w" * 128) + " a")
    page.await_text("#pool h1", "w" * 128)
    page.check_layout("long-name")
    page.browser.back()
    page.find("#pools")
    assert page.run("return scrollY") == top > 0

    page.browser.get(stage.url + "#/pools/late")
    page.await_text("#missing", "no pool of this name")
    stage.do("add", "late")
    page.await_text("#pool h1", "late")


def test_four_hundred_by_keyboard_on_a_phone(page: Page, stage: Stage) -> None:
    add_pools(stage, 400)
    stage.do("hold", "pool-377", 12)
    page.resize(PHONE)
    page.open(stage, "")
    page.until(lambda: names(page)[0] == "pool-377" and page.has("tbody tr:first-child svg"))
    assert len(names(page)) == 400 and page.is_in_view(row("pool-377"))
    page.run("scrollTo(0, document.body.scrollHeight)")
    page.until(lambda: page.has("tbody tr:last-child svg"))

    fetched = page.run("return performance.getEntriesByType('resource')"
                       ".filter(entry => entry.initiatorType === 'fetch')"
                       ".map(entry => [entry.name, entry.decodedBodySize])")
    for url, size in fetched:
        trends = parse_qs(urlsplit(url).query).get("trends", [""])[0].split(",")
        assert urlsplit(url).path == "/overview" and len(trends) < 30 and size < 400 * 300, url

    page.press("/", "pool-37", Keys.DOWN, Keys.DOWN, Keys.ENTER)
    page.await_text("#pool h1", "pool-37")
    assert page.text("h1:focus") == "pool-37"
    page.browser.back()
    page.until(lambda: page.text("#pools a:focus") == "pool-37")
    page.press(Keys.UP, Keys.ENTER)
    page.await_text("#pool h1", "pool-377")
