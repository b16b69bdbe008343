# SPDX-License-Identifier: MIT
"""Tokens, restarts, and the ways of reaching the server."""

import signal
from contextlib import closing
from urllib.parse import quote

from browser import REMOTE, Page, legend
from proxy import nginx
from stage import TOKEN, Stage


def restart(page: Page, stage: Stage, token: str, host: str = "127.0.0.1") -> None:
    """It comes back with three tasks in its queue."""
    stage.stop()
    page.await_text("#connection", "Disconnected")
    assert "The figures are from" in page.text("#problem") and page.has("main.stale")
    assert not page.has("#firing")
    stage.start()
    stage.do("hold", "orders", 4)
    stage.listen(token, host)


def test_a_restart_with_the_same_token(page: Page, stage: Stage) -> None:
    page.open(stage)
    page.apply({"keep_alive": "7s"})
    page.await_text("#events", "keep_alive 60s → 7s")
    page.edit({"max_threads": 5})
    restart(page, stage, TOKEN)
    page.await_text("#queue", "3 of 10")
    assert page.text("#connection") == "Live" and not page.has("#problem, #unlock, #outcome")
    assert page.value("keep_alive") == "60s" and "keep_alive" not in page.text("#events")
    page.apply({})
    page.await_text("#events", "max_threads 1 → 5")
    page.await_text(legend("Queue"), "queued 3")


def test_a_restart_with_another_token(page: Page, stage: Stage) -> None:
    page.open(stage)
    restart(page, stage, "another")
    page.await_text("#queue", "3 of 10")
    assert page.text("#connection") == "Live" and "was refused" in page.text("#unlock")
    page.check_layout("token")

    page.enter_token("mistyped")
    stage.do("hold", "orders", 1)
    page.await_text("#queue", "4 of 10")
    page.await_text("#unlock", "was refused")
    page.enter_token("another")
    page.apply({"max_threads": 2})
    assert not page.has("#unlock")


def test_a_change_asks_for_the_token(page: Page, stage: Stage) -> None:
    page.open(stage)
    page.click("#access")
    page.edit({"keep_alive": "5s"})
    page.click("#apply")
    page.await_text("#outcome", "needs the token")
    assert page.is_in_view("#token:focus")
    page.enter_token(TOKEN)
    assert not page.has("#outcome") and page.has("#apply:focus")
    page.apply({})
    assert stage.pool()["settings"]["keep_alive"] == "5s"


def test_a_link_works_encoded_or_as_typed(page: Page, stage: Stage) -> None:
    for token in "a%41&b=c+d#e", '%41"<`>', "100%22%":
        stage.stop()
        stage.start()
        stage.listen(token)
        for size, written in enumerate([token, quote(token, safe="")], 2):
            page.browser.get(f"{stage.url}#/pools/orders#token={written}")
            page.await_text("#threads", f"at most {size - 1}")
            page.apply({"max_threads": size})
            assert page.browser.current_url == stage.url + "#/pools/orders"
            page.click("#access")


def test_beyond_loopback_reading_needs_the_token(page: Page, stage: Stage) -> None:
    stage.listen(host="0.0.0.0")
    page.browser.get(f"http://{REMOTE}:{stage.port}/#/pools/orders")
    page.await_text("#connection", "Locked")
    assert page.has("#token:focus") and not page.has("#pool")
    page.check_layout("locked")
    page.enter_token("mistyped")
    page.await_text("#unlock", "was refused")
    page.enter_token(TOKEN)
    page.apply({"max_threads": 2})

    restart(page, stage, "another", "0.0.0.0")
    page.await_text("#connection", "Locked")
    assert "was refused" in page.text("#unlock") and page.has("main.stale")
    assert page.has("#token:focus")
    page.enter_token("another")
    page.await_text("#queue", "3 of 10")


def test_with_no_token_nothing_offers_a_change(page: Page, stage: Stage) -> None:
    stage.listen("")
    page.browser.get(stage.url + "#/pools/orders")
    page.await_text("#access", "Read-only")
    assert not page.has("#settings :is(input, select):enabled, .actions [id]:not([aria-disabled])")
    assert page.has("#settings input") and page.has("#trim")


def test_a_program_that_hangs_is_not_live(page: Page, stage: Stage) -> None:
    page.open(stage)
    stage.process.send_signal(signal.SIGSTOP)
    page.until(lambda: page.skip(5) or page.has("main.stale"))
    assert page.text("#connection") != "Live"
    stage.process.send_signal(signal.SIGCONT)
    page.await_text("#connection", "Live")


def test_behind_a_proxy_under_a_prefix(page: Page, stage: Stage) -> None:
    name = "a/b %2F ü"
    stage.do("add", name)
    stage.listen()
    with nginx(stage.url) as address:
        url = address.replace("127.0.0.1", REMOTE)
        page.browser.get(f"{url}#token={TOKEN}")
        page.click("#pools tbody a")
        page.apply({"max_threads": 2})
        assert stage.pool(name)["settings"]["max_threads"] == 2
        page.browser.refresh()
        page.await_text("#events", "max_threads 1 → 2")
        page.click("nav a[href$=admin]")
        page.find("#webhooks")
        fetched = page.run("return performance.getEntriesByType('resource').map(e => e.name)")
        assert fetched and all(each.startswith(url) for each in fetched), fetched
        stage.stop()
        page.await_text("#connection", "Disconnected")
        stage.start()


def test_another_site_gets_nothing(page: Page, stage: Stage) -> None:
    """Even with the token. The site is a second program, with its own restrictions lifted."""
    stage.listen()
    page.browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})
    try:
        with closing(Stage(stage.program)) as other:
            page.open(other)
            outcomes = page.run("""
                const [url, token] = arguments;
                const headers = { Authorization: `Bearer ${token}` }, body = '{"max_threads": 99}';
                return Promise.allSettled([
                    fetch(url + "overview"),
                    fetch(url + "metrics", { mode: "no-cors" }),
                    fetch(url + "pools/orders", { method: "PATCH", headers, body }),
                    fetch("data:,this shows that the page is free to fetch"),
                ]).then(results => results.map(result => result.status));
            """, stage.url, TOKEN)
    finally:
        page.browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": False})
    assert outcomes == ["rejected"] * 3 + ["fulfilled"], outcomes
    assert stage.pool()["settings"]["max_threads"] == 1
