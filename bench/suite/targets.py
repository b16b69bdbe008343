# SPDX-License-Identifier: MIT
"""The project's targets, worked out from a run as ratios of medians."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from statistics import StatisticsError, geometric_mean

from .figures import Figure
from .results import BESIDE, RATE, Run
from .sections import label_of
from .units import spell, three_digits

SHAPES = [f"producers:{p}/workers:{w}" for p, w in [(1, 1), (1, 4), (4, 4), (16, 16)]]
EMPTY = [f"throughput/task_ns:0/{shape}" for shape in SHAPES]
TEN_US = [f"throughput/task_ns:10000/{shape}" for shape in SHAPES]
QUEUE = [f"queue_throughput/{shape}" for shape in SHAPES]
CHURN = [f"churn/of:capacity/{shape}" for shape in (SHAPES[0], SHAPES[2])]
WAKE = "wake/workers:4"
WATCHED = "watched/task_ns:10000/producers:4/workers:4"
AWAITED = ["future/workers:4", "group/tasks:16/workers:4", "group/tasks:1000/workers:4"]
ONE_KEY, SOME_KEYS, MANY_KEYS = (f"keyed/keys:{keys}/workers:4" for keys in (1, 1000, 1000000))
SOME_TIMERS, MANY_TIMERS = (f"timer_cancel/pending:{n}/workers:4" for n in (100000, 1000000))
CANCELLED = ["newest", "oldest"]
LATE = "timer_late/delay_us:1000/workers:4"
HIGH = "priority/task_ns:10000/backlog:100000/workers:4"
SUBMIT_ALL = "submit_all/at_once:64/workers:4"
COMPLETIONS = "completions/in_flight:1000/workers:4"
STEADY = [f"steady/of:{use}/workers:4"
          for use in ("keys", "delays", "cancelled_delays", "priorities", "after", "batches",
                      "inbox", "queued_items", "timed_items")]
NATIVE_PEERS = ["glib", "apr", "asio", "cthreadpool", "libuv", "tbb"]
PEERS = ["java", *NATIVE_PEERS]

# A figure, and the backend and case that it is of.
Findings = Iterator[tuple[float, str]]


class NotMeasured(Exception):
    pass


class Medians:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.backends = run.names("backend")
        if not self.backends:
            raise NotMeasured

    def __call__(self, subject: str, case: str, value: str = RATE) -> float:
        figure = self.run.figure(subject, case, value)
        if not figure:
            raise NotMeasured
        return figure.median

    def mean(self, subject: str, cases: list[str]) -> float:
        return geometric_mean(self(subject, case) for case in cases)

    def fastest(self, subjects: list[str], cases: list[str]) -> str:
        return max(subjects, key=lambda subject: self.mean(subject, cases))


def against(rivals: list[str], cases: list[str], best_only: bool = False
            ) -> Callable[[Medians], Findings]:
    """Throughput in each case, over that of the rival that is fastest in it."""
    def findings(median: Medians) -> Findings:
        ours = [median.fastest(median.backends, cases)] if best_only else median.backends
        for backend, case in product(ours, cases):
            rival = median.fastest(rivals, [case])
            yield (median(backend, case) / median(rival, case),
                   f"{backend}, {label_of(case)}, to {rival}")
    return findings


def mean_against(rivals: list[str]) -> Callable[[Medians], Findings]:
    def findings(median: Medians) -> Findings:
        best, rival = median.fastest(median.backends, EMPTY), median.fastest(rivals, EMPTY)
        yield median.mean(best, EMPTY) / median.mean(rival, EMPTY), f"{best} to {rival}"
    return findings


def against_own_best(median: Medians) -> Findings:
    for backend, case in product(median.backends, EMPTY):
        best = max(median(backend, each) for each in EMPTY)
        yield median(backend, case) / best, f"{backend}, {label_of(case)}"


def against_wake(case: str, *values: str) -> Callable[[Medians], Findings]:
    def findings(median: Medians) -> Findings:
        for backend, value in product(median.backends, values):
            yield median(backend, case, value) / median(backend, WAKE, "start_ns.p50"), backend
    return findings


def cost_against(rivals: list[str], case: str, value: str) -> Callable[[Medians], Findings]:
    def findings(median: Medians) -> Findings:
        least, rival = min((median(rival, case, value), rival) for rival in rivals)
        for backend in median.backends:
            yield median(backend, case, value) / least, f"{backend} to {rival}"
    return findings


def unused_memory(median: Medians) -> Findings:
    for backend, kind in product(median.backends, ("resident", "mapped")):
        yield median(backend, "unused/capacity:1000000000", f"{kind}_bytes"), f"{backend}, {kind}"


def value_in(cases: list[str], value: str) -> Callable[[Medians], Findings]:
    def findings(median: Medians) -> Findings:
        for backend, case in product(median.backends, cases):
            yield median(backend, case, value), f"{backend}, {label_of(case)}"
    return findings


def against_other_build(median: Medians) -> Findings:
    for other in median.run.names("beside"):
        backend = other.removesuffix(BESIDE)
        yield median.mean(backend, EMPTY) / median.mean(other, EMPTY), backend


def against_other_build_in_pairs(median: Medians) -> Findings:
    """Each repetition has the two back to back, so its ratio is free of the machine's drift."""
    run = median.run
    for other, case in product(run.names("beside"), run.cases("throughput")):
        backend = other.removesuffix(BESIDE)
        ours, theirs = run.figure(backend, case), run.figure(other, case)
        if ours and theirs:
            ratios = [new / old for new, old in zip(ours.values, theirs.values)]
            yield Figure(ratios).median, f"{backend}, {label_of(case)}"


def deep_resize(median: Medians) -> Findings:
    stall, staller = max((median(backend, f"{workload}/tasks:1000000", "submit_ns.max"), backend)
                         for backend in median.backends
                         for workload in ("grow_stall", "shrink_stall"))
    for backend, way in product(median.backends, ("up", "down")):
        deep, shallow = (median(backend, f"resize_call/of:capacity/backlog:{backlog}",
                                f"{way}_ns.p99") for backlog in (1000000, 10))
        yield deep / shallow, f"{backend}, {way}; worst stall {spell('_ns', stall)} in {staller}"


def cost_by_keys(median: Medians) -> Findings:
    for backend, case in product(median.backends, (ONE_KEY, MANY_KEYS)):
        yield median(backend, SOME_KEYS) / median(backend, case), f"{backend}, {label_of(case)}"


def timers_against_java(median: Medians) -> Findings:
    for backend, which in product(median.backends, CANCELLED):
        ours, theirs = (median(each, MANY_TIMERS, f"{which}_ns") for each in (backend, "java"))
        yield theirs / ours, f"{backend}, {which}"


def cost_by_timers(median: Medians) -> Findings:
    for backend, which in product(median.backends, CANCELLED):
        many, some = (median(backend, case, f"{which}_ns") for case in (MANY_TIMERS, SOME_TIMERS))
        yield many / some, f"{backend}, {which}"


@dataclass(frozen=True)
class Target:
    text: str
    findings: Callable[[Medians], Findings]
    least: float | None = None
    most: float | None = None
    unit: str = "x"


TARGETS = [
    Target("Empty tasks: 2x GLib in every shape", against(["glib"], EMPTY), least=2),
    Target("No shape under 0.25x the backend's best", against_own_best, least=0.25),
    Target("Idle capacity change under 0.1x wake latency",
           against_wake("resize_call/of:capacity/backlog:0", "up_ns.p50", "down_ns.p50"), most=0.1),
    Target("Blocked submitter through in 2x wake latency",
           against_wake("unblock/pool:idle", "unblock_ns.p50"), most=2),
    Target("Unused pool of a billion under 256 KiB", unused_memory, most=256 << 10, unit="_bytes"),
    Target("Empty tasks, best backend: mean 2.5x Java", mean_against(["java"]), least=2.5),
    Target("Empty tasks, best backend: mean 6x any native peer", mean_against(NATIVE_PEERS),
           least=6),
    Target("Empty tasks, best backend: ahead of all in every shape",
           against(PEERS, EMPTY, best_only=True), least=1),
    Target("Empty tasks: 2x any native peer in every shape", against(NATIVE_PEERS, EMPTY), least=2),
    Target("10 us tasks: 0.95x plain threads", against(["plain"], TEN_US), least=0.95),
    Target("Wake p50 within 1.1x the best peer", cost_against(PEERS, WAKE, "start_ns.p50"),
           most=1.1),
    Target("Wake p99 within 1.1x the best peer", cost_against(PEERS, WAKE, "start_ns.p99"),
           most=1.1),
    Target("CPU per task at 1,000/s within 1.25x GLib",
           cost_against(["glib"], "arrival/per_s:1000/workers:4", "cpu_ns"), most=1.25),
    Target("New worker under load: p99 within 2x GLib",
           cost_against(["glib"], "resize_threads/pool:loaded", "started_ns.p99"), most=2),
    Target("0.9x throughput at 1,000 capacity changes/s", value_in(CHURN, "kept_ratio"),
           least=0.9),
    Target("Resize p99 with a million queued within 3x that with ten", deep_resize, most=3),
    Target("Queue, best backend: 2x oneTBB in every shape",
           against(["tbb"], QUEUE, best_only=True), least=2),
    Target("Futures and groups allocate nothing", value_in(AWAITED, "allocations"), most=0,
           unit="allocations"),
    Target("10 us tasks: 0.98x with timing on and scraped", value_in([WATCHED], "kept_ratio"),
           least=0.98),
    Target("Keyed tasks, 1,000 keys: 2x Asio's strands", against(["asio"], [SOME_KEYS]), least=2),
    Target("One key and a million within 3x the cost of 1,000", cost_by_keys, most=3),
    Target("Arm and cancel, a million pending: 2x Java", timers_against_java, least=2),
    Target("Arm and cancel, a million pending: within 2x the cost at 100,000", cost_by_timers,
           most=2),
    Target("1 ms timer: p50 no later than Java or Asio",
           cost_against(["java", "asio"], LATE, "late_ns.p50"), most=1),
    Target("1 ms timer: p99 no later than Java or Asio",
           cost_against(["java", "asio"], LATE, "late_ns.p99"), most=1),
    Target("High task behind 100,000 starts in 2x wake latency",
           against_wake(HIGH, "start_ns.p50"), most=2),
    Target("64 at once: a third of the submitter's time", value_in([SUBMIT_ALL], "spent_ratio"),
           most=1 / 3),
    Target("Completions through an inbox: 3x libuv", against(["libuv"], [COMPLETIONS]), least=3),
    Target("Steady scheduling allocates nothing", value_in(STEADY, "allocations"), most=0,
           unit="allocations"),
]
NO_SLOWER = [
    Target("Empty tasks: mean 0.95x the other build", against_other_build, least=0.95),
    Target("Every shape: 0.95x the other build", against_other_build_in_pairs, least=0.95),
]


def applying_to(run: Run) -> list[Target]:
    return TARGETS + NO_SLOWER if run.names("beside") else TARGETS


@dataclass(frozen=True)
class Verdict:
    target: str
    met: bool
    measured: str
    where: str


def verdict_on(target: Target, run: Run) -> Verdict | None:
    try:
        findings = list(target.findings(Medians(run)))
        if not findings:
            return None
        worst, where = min(findings) if target.most is None else max(findings)
    except (NotMeasured, StatisticsError, ZeroDivisionError):
        return None
    met = (target.least is None or worst >= target.least) and \
        (target.most is None or worst <= target.most)
    measured = three_digits(worst) + "x" if target.unit == "x" else spell(target.unit, worst)
    return Verdict(target.text, met, measured, where)


def judge(run: Run) -> list[Verdict]:
    """A verdict on each target for which the run has every figure."""
    return list(filter(None, (verdict_on(target, run) for target in applying_to(run))))
