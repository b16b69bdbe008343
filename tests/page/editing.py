# SPDX-License-Identifier: MIT
"""The form, and the buttons that change a pool."""

from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from browser import LAPTOP, PHONE, Page, field
from programs import until
from stage import Stage

# From Trim's first request with the given method on, no request leaves until proceed() is called.
CLICK_TRIM_AND_DELAY = """
    const send = fetch, method = arguments[0];
    let gate;

    window.proceed = null;
    window.fetch = async (path, options) => {
        if (options.method === method)
            gate ??= new Promise(open => window.proceed = open);
        await gate;
        return send(path, options);
    };
    document.querySelector("#trim").click();
"""


def test_a_field_with_the_cursor_follows_the_file(page: Page, stage: Stage) -> None:
    stage.watch("[pool orders]|max_threads = 4")
    page.open(stage)
    page.click("[name=max_threads]")
    stage.save("[pool orders]|max_threads = 6")
    page.until(lambda: page.value("max_threads") == "6")
    assert page.has("[name=max_threads]:focus") and not page.has("#edits")
    page.apply({"max_threads": 4})
    assert stage.pool()["settings"]["max_threads"] == 4


def test_an_edit_that_the_file_overtakes_is_a_conflict(page: Page, stage: Stage) -> None:
    stage.watch("[pool orders]|max_threads = 4|keep_alive = 1s")
    page.open(stage)
    page.edit({"keep_alive": "9s", "max_threads": 9})
    stage.save("[pool orders]|max_threads = 6|keep_alive = 2s")
    page.await_text(".conflict", "max_threads was changed from 4 to 6 by the file")
    page.press(Keys.ENTER)
    assert page.value("max_threads") == "9" and page.is_in_view(".conflict")
    page.check_layout("conflict")
    assert stage.pool()["settings"]["max_threads"] == 6
    page.click(".conflict .take")
    page.click(".conflict .keep")
    page.apply({})
    assert {"max_threads": 9, "keep_alive": "2s"}.items() <= stage.pool()["settings"].items()


def test_every_wrong_value_is_in_view(page: Page, stage: Stage) -> None:
    page.open(stage)
    for size in LAPTOP, PHONE:
        page.resize(size)
        page.edit({"queue_capacity": "lots", "tune.target_wait": "20"})
        page.press(Keys.ENTER)
        page.await_text("#faults", 'queue_capacity is "lots"')
        assert 'tune.target_wait is "20"' in page.text("#faults")
        until(lambda: all(map(page.is_in_view, [
            "#faults", "#apply", "[name=queue_capacity]:focus", "#fault-queue_capacity"])))
        page.edit({"queue_capacity": 20})
        assert page.all("[aria-invalid=true]", "name") == ["tune.target_wait"]
        page.click("#discard")
        assert not page.has("#edits, [aria-invalid=true]")


def test_a_refusal_goes_with_its_cause(page: Page, stage: Stage) -> None:
    page.open(stage)
    page.edit({"core_threads": 5, "keep_alive": "soon"})
    page.click("#apply")
    page.await_text("#faults", "exceeds max_threads")
    assert "soon" in page.text("#faults")
    stage.set("max_threads = 8")
    page.until(lambda: "exceeds" not in page.text("#faults, #settings"))
    assert "soon" in page.text("#faults")


def test_only_what_is_allowed_is_offered(page: Page, stage: Stage) -> None:
    def offered() -> list[str]:
        return page.all("[name=overflow] option:enabled", "value")

    page.open(stage)
    assert offered() == ["reject", "block", "caller_runs", "discard", "discard_oldest"]
    stage.do("limit", "[pool orders]|overflow = reject, block|max_threads = 1..8|"
                      "stack_size = fixed|paused = fixed")
    page.until(lambda: offered() == ["reject", "block"])
    assert page.has("[name=stack_size]:disabled") and page.has("#pause-pool[aria-disabled=true]")
    assert "1..8" in page.text(field("max_threads"))
    page.edit({"max_threads": 9})
    page.click("#apply")
    page.await_text("#faults", "1..8")


def test_a_change_has_a_note_a_source_and_an_undo(page: Page, stage: Stage) -> None:
    note = "<i>sale</i> & 100% + 促销"
    stage.watch("[pool orders]|max_threads = 4")
    stage.do("persist", Path(stage.folder.name, "changes.ini"))
    page.open(stage)
    assert page.text(field("max_threads") + " .source") == "file" and not page.has(".undo")
    assert page.text(field("core_threads") + " .source") == "program"
    page.edit({"max_threads": 7})
    page.find("#note").send_keys("of an edit that is abandoned")
    page.edit({"max_threads": 4})
    page.edit({"core_threads": 8})
    assert page.all("#note", "value") == [""]
    page.find("#note").send_keys(note)
    page.edit({"max_threads": 8})
    page.press(Keys.ENTER)
    page.await_text("#events", f"max_threads 4 → 8 over HTTP from 127.0.0.1 {note}")
    assert page.text(field("max_threads") + " .source") == "http"

    for key in "core_threads", "max_threads":
        page.click(field(key) + " .undo")
    assert page.value("max_threads") == "4" and page.all("#note", "value") == [""]
    page.apply({})
    page.await_text("#events", "max_threads 8 → 4 undone")
    assert page.text(field("max_threads") + " .source") == "file" and not page.has(".undo")


def test_a_note_is_measured_in_bytes(page: Page, stage: Stage) -> None:
    page.open(stage)
    page.edit({"max_threads": 2})
    page.find("#note").send_keys("促" * 66 + "abc", Keys.ENTER)
    assert "1 byte too long" in page.text("#long-note:focus")
    assert page.has("#apply[aria-disabled=true]") and not page.has("#outcome")
    page.find("#note").send_keys(Keys.BACKSPACE, Keys.ENTER)
    page.await_text("#events", "促" * 66 + "ab")


def test_leaving_with_edits_is_questioned(page: Page, stage: Stage) -> None:
    def is_questioned() -> bool:
        # The driver answers the browser's own dialog before a test can see it.
        return not page.run("return dispatchEvent(new Event('beforeunload', { cancelable: true }))")

    page.open(stage)
    assert not is_questioned()
    page.edit({"max_threads": 2})
    assert is_questioned()
    page.click("nav a")
    page.find("#elsewhere")
    assert is_questioned()
    page.click("#elsewhere button")
    assert not is_questioned()


def test_help_names_only_what_the_limits_allow(page: Page, stage: Stage) -> None:
    stage.do("limit", "[pool orders]|max_threads = 1..8|queue_capacity = 5..50|"
                      "keep_alive = 45s..90s")
    page.open(stage)
    for key, words in {
        "max_threads": "The most workers. The program allows 1..8.",
        "queue_capacity": "Tasks that may wait. The program allows 5..50.",
        "keep_alive": "may be idle. The program allows 45s..90s.",
        "core_threads": "A count; or auto.",
    }.items():
        page.click(f"[name={key}]")
        assert page.text("#help").endswith(words)


def test_controls_are_told_apart_and_fit_a_finger(page: Page, stage: Stage) -> None:
    def too_small() -> object:
        return page.run("""
            return [...document.querySelectorAll("button, input, select, nav a")].filter(control =>
                control.offsetWidth && Math.min(control.offsetWidth, control.offsetHeight) < 44)
                .map(control => control.outerHTML)""")

    stage.set("tune.target_wait = 20ms")
    page.resize(PHONE)
    page.open(stage)
    assert page.text("#pause-pool, #pause-tuner") == "Pause pool Pause tuner"
    assert len({page.find(f"#pause-{what}").value_of_css_property("background-color")
                for what in ("pool", "tuner")}) == 2
    page.apply({"keep_alive": "1s"})
    page.edit({"keep_alive": "2s"})
    assert page.has(".undo") and not too_small(), too_small()
    page.click("nav a")
    page.find("#pools")
    assert not too_small(), too_small()


def test_edits_wait_while_another_view_is_shown(page: Page, stage: Stage) -> None:
    stage.do("add", "mail")
    page.open(stage)
    page.edit({"max_threads": 7})
    page.browser.get(stage.url + "#/pools/mail")
    page.await_text("#pool h1", "mail")
    assert page.value("max_threads") == "1" and not page.has("#edits")
    page.click("#elsewhere a")
    page.await_text("#pool h1", "orders")
    assert page.value("max_threads") == "7"


def test_a_tuner_that_would_shrink_the_pool_says_so_first(page: Page, stage: Stage) -> None:
    stage.set("core_threads = 4|max_threads = 4|tune.target_wait = 20ms|tune.min_threads = 22")
    stage.listen()
    stage.await_stats(core_threads=22)
    page.browser.get(f"{stage.url}#/pools/orders#token={stage.token}")
    page.await_text(field("core_threads") + " .source", "tuner")
    page.edit({"tune.advise_only": "true"})
    page.click("#apply")
    assert "from 22 back to 4" in page.text("#shrink") and page.is_in_view("#shrink")
    page.check_layout("shrink")
    page.click("#shrink .primary")
    page.await_text("#tuner", "Tuner paused")
    settings = stage.pool()["settings"]
    assert (settings["core_threads"], settings["tune.advise_only"]) == (22, False)

    page.await_no("#edits")
    page.edit({"tune.target_wait": "off"})
    page.press(Keys.ENTER)
    assert "from 22 back to 4" in page.text("#shrink:focus")
    page.click("#shrink .anyway")
    stage.await_stats(core_threads=4)


def test_resuming_into_advice_says_so_too(page: Page, stage: Stage) -> None:
    stage.set("tune.target_wait = 20ms|tune.min_threads = 22")
    page.open(stage)
    stage.await_stats(core_threads=22)
    stage.set("tune.paused = true|tune.advise_only = true")
    page.await_text("#tuner", "Tuner paused")
    page.click("#resume-tuner")
    assert "from 22 back to 1" in page.text("#shrink")
    assert stage.pool()["stats"]["core_threads"] == 22
    page.click("#shrink .anyway")
    page.await_text("#tuner", "Tuner advises")


def test_a_double_click_on_resume_resumes(page: Page, stage: Stage) -> None:
    stage.set("tune.target_wait = 20ms|tune.paused = true|paused = true")
    page.open(stage)
    assert page.text("#state") == "paused"
    for what, key in ("pool", "paused"), ("tuner", "tune.paused"):
        # The second click comes after the page has shown the effect of the first.
        page.click(f"#resume-{what}")
        page.await_text("#outcome", f"The {what} is resumed")
        ActionChains(page.browser).click().double_click().perform()
        page.await_text("#events", f"{key} true → false")
    page.apply({"keep_alive": "1s"})
    settings = stage.pool()["settings"]
    assert not settings["paused"] and not settings["tune.paused"]
    page.click("#pause-pool")
    page.await_text("#state", "paused")


def test_trim_says_what_will_leave(page: Page, stage: Stage) -> None:
    def trim(outcome: str) -> None:
        page.click("#trim")
        page.await_text("#outcome", outcome)

    stage.set("core_threads = 4|max_threads = 4|queue_capacity = 0")
    stage.do("hold", "orders", 4)
    page.open(stage)
    trim("Nothing was trimmed: core_threads is 4, and the pool has 4 workers")
    stage.set("growth = threads_first|core_threads = 1")
    trim("Nothing was trimmed: the tasks in the pool need its 4 workers")

    stage.do("release", "orders", 1)
    stage.await_stats(active=3, threads=4)
    stage.set("growth = queue_first|queue_capacity = 10")
    trim("Trimmed 3 of 4 workers: 1 at once, and 2 after their tasks")
    stage.await_stats(threads=3)
    stage.do("release", "orders", 3)
    stage.await_stats(threads=1)


def test_trim_answers_as_workers_turn_busy(page: Page, stage: Stage) -> None:
    stage.set("growth = threads_first|max_threads = 4")
    page.open(stage)
    for method in "GET", "POST":
        stage.do("hold", "orders", 4)
        stage.await_stats(active=4)
        stage.do("release", "orders", 4)
        page.await_text("#threads", "4 of at most 4 0 busy")
        page.run(CLICK_TRIM_AND_DELAY, method)
        until(lambda: page.run("return Boolean(window.proceed)"))
        stage.do("hold", "orders", 4)
        stage.await_stats(active=4)
        page.run("proceed()")
        page.await_text("#outcome", "Nothing was trimmed: the tasks in the pool need its 4 workers")
        stage.do("release", "orders", 4)
        stage.await_stats(active=0)
