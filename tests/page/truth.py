# SPDX-License-Identifier: MIT
"""What the page says is so, is seen, and goes when it is no longer so."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from browser import PHONE, Page, legend
from programs import until
from stage import Stage, reserve_port


def test_the_figures_add_up(page: Page, stage: Stage) -> None:
    stage.set("queue_capacity = 200|overflow = discard|alarm.queue_usage = off")
    stage.do("hold", "orders", 1 + 200 + 7)
    page.open(stage)
    assert "200 of 200 · 100%" in page.text("#queue")
    stage.do("release", "orders", 1)
    page.await_text("#queue", "199 of 200 · 99%")
    page.await_text("#totals", "208 accepted = 1 completed + 7 discarded + 200 in the pool")
    assert "7 dropped" in page.text("#refused")
    page.click("nav a")
    page.await_text("#pools tbody", "199 of 200 · 99%")
    assert page.text("td.refused") == "7"


def test_running_parked_and_blocked_tasks(page: Page, stage: Stage) -> None:
    stage.set("core_threads = 2|max_threads = 2")
    for verb, count in ("hold", 1), ("block", 1), ("park", 3):
        stage.do(verb, "orders", count)
    page.open(stage)
    page.await_text("#threads", "2 busy, 1 blocked")
    assert "3 parked" in page.text("#queue")
    until(lambda: all(worker["label"] for worker in stage.pool()["workers"]))
    for worker in stage.pool()["workers"]:
        page.await_text("#tasks", f"{worker['label']} tid {worker['tid']}")
    stage.do("release", "orders", 2)
    page.await_text("#tasks", "None.")


def test_a_stall_without_timing_is_unknown(page: Page, stage: Stage) -> None:
    stage.set("alarm.queue_age = 10ms")
    stage.do("hold", "orders", 3)
    page.open(stage)
    page.await_text("#concerns", "queue_age is")
    assert "oldest" in page.text("#wait")
    page.apply({"timing": "false"})
    assert "oldest" in page.text("#wait"), "the tasks that were timed keep their age"

    stage.do("hold", "orders", 2)
    stage.do("release", "orders", 2)
    page.await_text("#wait", "unknown timing is off")
    page.await_text("#concerns", "queue_age was at or over 10ms, and is unknown")
    page.await_text(legend("Wait time"), "oldest –")
    assert "recover" not in page.text("#events") and page.text("#firing") != "No alarms"
    page.check_layout("untimed")
    stage.set("timing = true")
    page.await_text("#wait", "unknown the waiting tasks were submitted while timing was off")


def test_a_queue_that_no_alarm_watches(page: Page, stage: Stage) -> None:
    stage.set("queue_capacity = unbounded")
    stage.do("hold", "orders", 1 + 500)
    page.open(stage, "")
    assert page.text("td.state") == "unwatched" and "1 in trouble" in page.text("#tally")
    page.click("#pools tbody a")
    page.await_text("#concerns", "No alarm watches this queue, which holds 500")
    page.apply({"alarm.queue_age": "1h"})
    page.await_no("#concerns li")


def test_messages_are_seen_and_then_go(page: Page, stage: Stage) -> None:
    good = "[pool orders]|tune.target_wait = 20ms|tune.paused = true|keep_alive = "
    stage.watch(good + "1s")
    page.resize(PHONE)
    page.open(stage)
    page.click("#resume-tuner")
    page.run("scrollTo(0, 1500)")
    page.await_text("#outcome", "The tuner is resumed")
    assert page.is_in_view("#outcome")
    stage.set("tune.paused = true")
    page.await_text("#tuner", "Tuner paused")
    assert not page.has("#outcome")

    stage.save(good + "<b>3</b>")
    page.await_text("#file-error", 'keep_alive is "<b>3</b>"')
    assert page.is_in_view("#file-error") and page.run("return scrollY") > 1000
    stage.save(good + "3s")
    page.await_no("#file-error")

    page.apply({"max_threads": 2})
    assert page.text("#outcome") == "Applied max_threads."
    page.skip(7)
    page.await_text("#connection", "Live")
    page.await_no("#outcome")


def test_what_a_restart_would_trip_over_shows(page: Page, stage: Stage) -> None:
    stage.watch("[pool orders]|core_threads = 2|max_threads = 5")
    page.open(stage)
    page.apply({"max_threads": 20})
    stage.save("[pool orders]|core_threads = 10|max_threads = 5")
    page.await_text("#file-warning", "would fail at the next start")

    folder = stage.file.with_name("store")
    folder.mkdir()
    stage.do("persist", folder / "changes.ini")
    shutil.rmtree(folder)
    page.edit({"keep_alive": "1s"})
    page.click("#apply")
    page.await_text("#outcome", "Nothing was changed: cannot ")
    page.await_text("#store-error", "changes.ini")
    folder.mkdir()
    page.apply({})
    page.await_no("#store-error")


@contextmanager
def chat(status: list[int]) -> Iterator[str]:
    """A receiver that answers with whatever status the list holds."""
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(status[0])
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/secret-path"
        finally:
            server.shutdown()


def test_a_failing_webhook_shows(page: Page, stage: Stage) -> None:
    status = [503]
    with chat(status) as url:
        stage.watch(f"[webhook ops]|url = {url}")
        stage.do("hold", "orders", 11)
        page.open(stage, "")
        page.await_text("#webhook-error", "The webhook ops answered HTTP 503.")
        page.click("#webhook-error button")
        assert not page.has("#webhook-error") and page.text("nav") == "Pools Admin 1"
        page.click("nav a[href$=admin]")
        page.await_text("#webhooks", "ops retrying 0 sent")
        assert "503" in page.text("#webhooks") and "503" in page.text("#events")
        assert "secret-path" not in page.text("body")
        page.check_layout("admin")
        status[0] = 204
        page.await_text("#webhooks", "ops ok 1 sent")
        assert page.text("nav") == "Pools Admin"


def test_a_webhook_that_cannot_connect_says_so_once(page: Page, stage: Stage) -> None:
    with reserve_port() as deaf:
        stage.watch(f"[webhook ops]|url = http://127.0.0.1:{deaf.getsockname()[1]}/")
        stage.do("hold", "orders", 11)
        page.open(stage, "")
        page.await_text("#webhook-error", "The webhook ops failed: ")
        assert page.text("#webhook-error p").lower().count("fail") == 1


def test_a_paused_pool_says_whether_it_has_room(page: Page, stage: Stage) -> None:
    stage.set("paused = true")
    page.open(stage)
    assert "New tasks wait in its queue" in page.text("#concerns")
    assert stage.do("hold", "orders", 20) < 20
    page.await_text("#concerns", "until it is resumed. Its queue is full.")


def test_a_list_that_is_cut_says_so(page: Page, stage: Stage) -> None:
    stage.set("core_threads = 52|max_threads = 52|alarm.queue_usage = off")
    page.open(stage)
    assert page.has("#events time") and not page.text("#events-cut, #tasks-cut")
    for seconds in range(100, 220):
        stage.set(f"keep_alive = {seconds}s")
    for _ in range(52):
        until(lambda: stage.do("hold", "orders", 1))
    page.await_text("#tasks-cut", "50 of 52: the longest")
    page.await_text("#events-cut", "100 of 123: the latest of each kind")


def test_the_admins_own_changes_and_waiting_sections_show(page: Page, stage: Stage) -> None:
    text = "[pool late]|max_threads = 2|[admin]|unknown_pools = wait|request_timeout = "
    stage.watch(text + "8s")
    page.open(stage)
    stage.save(text + "9s")
    page.await_text("#outcome", "request_timeout changed from 8s to 9s")
    page.click("nav a[href$=admin]")
    page.await_text("#events", "request_timeout 8s → 9s by the file")
    assert "late in the config file" in page.text("#waiting")
    stage.do("add", "late")
    page.await_text("#waiting", "None.")


def test_a_thread_that_fails_to_start_shows(page: Page, stage: Stage) -> None:
    stage.do("fail-starts", "orders")
    stage.do("hold", "orders", 1)
    page.open(stage, "")
    page.await_text("td.state", "starts fail")
    page.click("#pools tbody a")
    page.await_text("#concerns", "to start a worker failed")
    assert "failed start" in page.text("#totals")
