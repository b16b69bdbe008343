# SPDX-License-Identifier: MIT
"""Which values of which workloads are shown, under what titles."""

from dataclasses import dataclass

from .results import arguments_of
from .units import spell


@dataclass(frozen=True)
class Section:
    title: str
    workload: str
    rows: dict[str, str]  # the value's name, and its label
    note: str = ""


def tail(value: str, label: str = "") -> dict[str, str]:
    return {f"{value}.{rank}": f"{label} {rank}".strip() for rank in ("p50", "p99", "max")}


RATE = {"tasks_per_s": ""}
CALLS = tail("up_ns", "up") | tail("down_ns", "down")
CHURN = {"steady_per_s": "none", "tasks_per_s": "resized", "kept_ratio": "kept"}
ROUND = tail("round_ns") | {"tasks_per_s": "tasks a second", "allocations": "allocations"}
BACKLOG = {"submit_ns": "submit", "drain_ns": "drain", "task_bytes": "memory"}
IDLE = {"wakeups_per_s": "wake-ups", "cpu_ratio": "CPU"}
CALL = {"call_ns": ""}
OURS_ONLY = "Measured for tidepool only."

SECTIONS = [
    Section("Tasks a second, at producers x workers", "throughput", RATE),
    Section("Tasks a second, submitted by tasks", "nested", RATE),
    Section("Wake latency: submit to start on an idle pool", "wake", tail("start_ns")),
    Section("Fixed arrival rates: due to start, and CPU time per task", "arrival",
            {"start_ns.p50": "p50", "start_ns.p99": "p99", "start_ns.p99.9": "p99.9",
             "cpu_ns": "CPU"}),
    Section("While idle: wake-ups a second, and the share of a CPU", "idle", IDLE),
    Section("By the setting spin: a task each millisecond, due to start", "spin_arrival",
            {"start_ns.p50": "p50", "start_ns.p99": "p99", "cpu_ns": "CPU"}, OURS_ONLY),
    Section("By the setting spin: submit and wait for a future", "spin_future",
            {"round_ns.p50": "p50", "tasks_per_s": "a second", "cpu_ns": "CPU"}, OURS_ONLY),
    Section("A submit beside producers that are being preempted", "preempted", tail("submit_ns"),
            OURS_ONLY),
    Section("Resize: the call", "resize_call", CALLS),
    Section("Capacity up: until a blocked submitter is through", "unblock", tail("unblock_ns")),
    Section("Threads up: until a new worker runs. Down: until one is gone", "resize_threads",
            tail("started_ns", "up") | tail("gone_ns", "down")),
    Section("Tasks a second with no resizes, and with a thousand a second", "churn", CHURN),
    Section("Submits while storage grows", "grow_stall", tail("submit_ns")),
    Section("Submits while storage shrinks, and the call that shrinks it", "shrink_stall",
            tail("submit_ns") | {"call_ns": "call"}),
    Section("Cost per task of a backlog", "backlog", BACKLOG),
    Section("Cost per task of a backlog with timing on", "timed_backlog", BACKLOG, OURS_ONLY),
    Section("Resident memory of tasks with futures, and the share of it that stays", "drained",
            {"peak_bytes": "peak", "drained_ratio": "drained", "destroyed_ratio": "destroyed"},
            OURS_ONLY),
    Section("Cancelling a future at random in a backlog that is refilled", "cancel_stall",
            {"cancel_ns": "mean", "cancel_ns.max": "max"}, OURS_ONLY),
    Section("Memory of an unused pool", "unused",
            {"resident_bytes": "resident", "mapped_bytes": "mapped"}),
    Section("Threads at a peak, and after 2.5 keep-alives of light load", "peak",
            {"peak_threads": "peak", "final_threads": "after"}),
    Section("Tasks a second with timing off, and with it on and a scrape every second", "watched",
            {"steady_per_s": "off", "tasks_per_s": "on", "kept_ratio": "kept"}, OURS_ONLY),
    Section("Empty tasks a second with timing on", "timed", RATE, OURS_ONLY),
    Section("Empty tasks a second, by tide_submit() and as C++ lambdas", "post",
            {"steady_per_s": "C", "tasks_per_s": "C++", "kept_ratio": "kept"}, OURS_ONLY),
    Section("A future: submit, wait and release", "future", ROUND, OURS_ONLY),
    Section("A group: submit its tasks and wait for all", "group", ROUND, OURS_ONLY),
    Section("Requests that wait for subtasks: latency, and time to recover from a burst", "burst",
            {"before_ns": "before", "worst_ns": "worst", "recovery_ns": "recovery"}, OURS_ONLY),
    Section("A service that one tenant floods: the other's answers in time, and capacity well used",
            "tenant_service", {"quiet_ratio": "in time", "goodput_ratio": "goodput"}, OURS_ONLY),
    Section("Tasks a second with no tenant, and with several", "tenant_cost",
            {"steady_per_s": "none", "tasks_per_s": "tenants", "kept_ratio": "kept"}, OURS_ONLY),
    Section("Waits and cancels on one worker: time per task, and growth at ten times the size",
            "wait_cost", {"task_ns": "per task", "growth": "growth"}, OURS_ONLY),
    Section("Tasks a second, in order for each key", "keyed", RATE),
    Section("Arming a timer, and cancelling the newest or the oldest", "timer_cancel",
            {"newest_ns": "newest", "oldest_ns": "oldest"}),
    Section("Lateness of a timer: due to start on an idle pool", "timer_late", tail("late_ns")),
    Section("A high task behind a backlog: submit to start", "priority", tail("start_ns"),
            OURS_ONLY),
    Section("The submitter's CPU time per task, singly and by tide_submit_all()", "submit_all",
            {"single_ns": "singly", "together_ns": "together", "spent_ratio": "spent"}, OURS_ONLY),
    Section("Completions a second on an event loop", "completions", RATE),
    Section("Allocations in steady use", "steady", {"allocations": ""}, OURS_ONLY),
    Section("A parallel loop, back to back", "loop", CALL),
    Section("A parallel loop with twice as many threads as CPUs, or beside a busy process",
            "loop_crowded", CALL),
    Section("CPU time for a parallel loop once in a while", "loop_sparse", {"cpu_ns": ""}),
    Section("While idle after loops: wake-ups a second, and the share of a CPU", "loop_idle", IDLE),
    Section("Fibonacci with a fork at every call", "fork_fibonacci", CALL),
    Section("A quicksort that forks", "fork_sort", CALL),
    Section("A sum of doubles by the library's reduce", "fork_reduce", CALL),
    Section("The library's own sort", "fork_library_sort", CALL),
    Section("Allocations of loops and forks", "fork_steady", {"allocations": ""}, OURS_ONLY),
    Section("Tasks a second in a tree, where each starts two and waits", "tree", RATE),
    Section("Tasks a second in that tree, by submit and not by spawn", "submitted_tree", RATE,
            OURS_ONLY),
    Section("Tasks a second in that tree, by C++ scopes", "scope_tree", RATE, OURS_ONLY),
    Section("Queue alone: items a second, at producers x consumers", "queue_throughput", RATE),
    Section("Queue alone: the resize call", "queue_resize_call", CALLS),
    Section("Queue alone: capacity up until a blocked put is through", "queue_unblock",
            tail("unblock_ns")),
    Section("Queue alone: items a second with no resizes, and with a thousand a second",
            "queue_churn", CHURN),
]

WORDING = {"backlog": "{} queued", "tasks": "{} tasks", "capacity": "capacity {}", "per_s": "{}/s",
           "workers": "{} workers", "core": "{}", "max": "to {}", "keep_alive_ms": "",
           "keys": "{} keys", "pending": "{} pending", "at_once": "{} at once",
           "in_flight": "{} in flight", "items": "{} items", "outer": "{} times",
           "callers": "from {} threads", "per_cpu": "{} for each CPU", "cancels": "", "n": "of {}",
           "requests": "{} at once", "levels": "{} levels", "tenants": "{} tenants"}


def label_of(case: str) -> str:
    """A case's arguments in few words, such as "1us 4x4 apart"."""
    arguments = arguments_of(case)
    if {"producers", "workers"} <= arguments.keys():
        arguments["producers"] += "x" + arguments.pop("workers")
    words = []
    for key, text in arguments.items():
        if key == "task_ns":
            text = spell(key, int(text)) if int(text) else "empty"
        elif key == "delay_us":
            text = spell("_ns", 1000 * int(text))
        elif text.isdecimal() and int(text) % 1000 == 0:
            text = spell("_per_s", int(text))
        wording = "{} key" if (key, text) == ("keys", "1") else WORDING.get(key, "{}")
        words.append(wording.format(text.replace("_", " ")))
    return " ".join(filter(None, words))
