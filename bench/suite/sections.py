# SPDX-License-Identifier: MIT
"""Which values of which workloads are shown, under what titles."""

from dataclasses import dataclass

from .results import Run, arguments_of, workload_of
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
    Section("Closures a second, posted in a group and waited for", "closures", RATE),
    Section("Those closures, spawned in a scope", "scoped_closures", RATE),
    Section("Tasks a second that return a value, each got from its future", "futures", RATE),
    Section("Tasks a second from threads that each fan out and wait", "fan_out", RATE),
    Section("Tasks a second in a tree, where each starts two and waits", "task_tree", RATE),
    Section("That tree by tidepool's other ways than scopes", "other_tree", RATE),
    Section("Skynet: a tree in which each task has ten children", "skynet", CALL),
    Section("N-queens, with a task for each queen that is placed", "queens", CALL),
    Section("Tasks a second, at producers x workers", "throughput", RATE),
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
    Section("Cost per task of a backlog", "backlog", BACKLOG),
    Section("Resident memory of tasks with futures, and the share of it that stays", "drained",
            {"peak_bytes": "peak", "drained_ratio": "drained", "destroyed_ratio": "destroyed"},
            OURS_ONLY),
    Section("Memory of an unused pool", "unused",
            {"resident_bytes": "resident", "mapped_bytes": "mapped"}),
    Section("Tasks a second with timing off, and with it on and a scrape every second", "watched",
            {"steady_per_s": "off", "tasks_per_s": "on", "kept_ratio": "kept"}, OURS_ONLY),
    Section("A future: submit, wait and release", "future", ROUND, OURS_ONLY),
    Section("A group: submit its tasks and wait for all", "group", ROUND, OURS_ONLY),
    Section("A service that one tenant floods: the other's answers in time, and capacity well used",
            "tenant_service", {"quiet_ratio": "in time", "goodput_ratio": "goodput"}, OURS_ONLY),
    Section("Tasks a second, in order for each key", "keyed", RATE),
    Section("Lateness of a timer: due to start on an idle pool", "timer_late", tail("late_ns")),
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
]

WORDING = {"backlog": "{} queued", "tasks": "{} tasks", "capacity": "capacity {}", "per_s": "{}/s",
           "workers": "{} workers", "core": "{}", "max": "to {}", "keep_alive_ms": "",
           "keys": "{} keys", "pending": "{} pending", "at_once": "{} at once",
           "in_flight": "{} in flight", "items": "{} items", "outer": "{} times",
           "callers": "from {} threads", "per_cpu": "{} for each CPU", "cancels": "", "n": "of {}",
           "requests": "{} at once", "levels": "{} levels", "tenants": "{} tenants",
           "leaves": "{} leaves", "cpus": "on {} CPUs"}
SINGULAR = {"keys": "{} key", "cpus": "on {} CPU"}


def sections_of(run: Run) -> list[Section]:
    """A saved run may have workloads that are no longer measured. Those show every value."""
    known = {section.workload for section in SECTIONS}
    retired: dict[str, dict[str, str]] = {}
    for each in run.measurements:
        if workload_of(each.case) not in known:
            retired.setdefault(workload_of(each.case), {}).update(
                (value, value) for repetition in each.repetitions for value in repetition.values)
    return SECTIONS + [Section(f"No longer measured: {workload}", workload, rows)
                       for workload, rows in retired.items()]


def label_of(case: str) -> str:
    """A case's arguments in few words, such as "10us 4x4"."""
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
        wording = SINGULAR[key] if text == "1" and key in SINGULAR else WORDING.get(key, "{}")
        words.append(wording.format(text.replace("_", " ")))
    return " ".join(filter(None, words))
