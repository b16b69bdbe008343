# SPDX-License-Identifier: MIT
"""The project's targets, as ratios of medians in one run."""

from . import cases, findings
from .cases import FORK_PEERS, LOOP_PEERS, POOL_PEERS, RATE_PEERS
from .findings import against, against_own, mean_against, value_in
from .results import Run
from .verdicts import Target, Verdict, needs_of, verdict_on

EVERYDAY = [
    Target("Closures in a group: 1.25x the best peer",
           against(cases.EVERYDAY_PEERS, [cases.CLOSURES]), least=1.25),
    Target("Futures: 1.25x the best peer", against(cases.FUTURE_PEERS, [cases.FUTURES]),
           least=1.25),
    Target("Fan-out: 1.25x ForkJoinPool", against(["forkjoin"], [cases.FAN_OUT]), least=1.25),
    Target("A tree of scopes: level with the best peer",
           against(cases.EVERYDAY_PEERS, [cases.TREE]), least=1),
    Target("A tree of submits: 2x Go", findings.submitted_tree_against_go, least=2),
    Target("Fibonacci of 25 in less time than Rayon",
           against(["rayon"], [cases.FIBONACCI], "call_ns"), most=1),
]
THROUGHPUT = [
    *(Target(f"Empty tasks{where}, best backend: mean 2x the fastest peer",
             mean_against(POOL_PEERS + RATE_PEERS, among), least=2)
      for where, among in [("", cases.EMPTY), (" at capacity 1,024", cases.AT_1024)]),
    Target("Empty tasks on one CPU: level with Go", against(["go"], cases.ONE_CPU), least=1),
    Target("10 us tasks: 0.95x plain threads", against(["plain"], cases.TEN_US), least=0.95),
    Target("10 us tasks: 0.98x with timing on and scraped", value_in([cases.WATCHED], "kept_ratio"),
           least=0.98),
    Target("Keyed tasks, 1,000 keys: 2x Asio's strands", against(["asio"], [cases.KEYED]), least=2),
    Target("Completions through an inbox: 3x libuv", against(["libuv"], [cases.COMPLETIONS]),
           least=3),
]
LOOPS = [
    *(Target(f"{what} within 1.05x the best peer", against(peers, among, "call_ns"), most=1.05)
      for what, peers, among in [("Loops", LOOP_PEERS, cases.LOOPS),
                                 ("A quicksort and a sum", FORK_PEERS, [cases.SORT, cases.REDUCE]),
                                 ("The library's sort", cases.SORT_PEERS, cases.LIBRARY_SORTS)]),
    Target("Loops on crowded CPUs within 1.2x one thread",
           against([cases.NO_POOL], cases.CROWDED_LOOPS, "call_ns"), most=1.2),
]
LATENCY = [
    Target("Wake p50 within 1.1x the best peer", against(POOL_PEERS, [cases.WAKE], "start_ns.p50"),
           most=1.1),
    Target("CPU per task at 1,000/s within 1.25x GLib",
           against(["glib"], [cases.SPARSE_TASKS], "cpu_ns"), most=1.25),
    Target("Idle, after tasks or loops: no wake-up",
           value_in([cases.IDLE, cases.LOOP_IDLE], "wakeups_per_s"), most=0, unit="_per_s"),
]
RESIZING = [
    Target("Blocked submitter through in 2x wake latency",
           against_own(cases.UNBLOCK, cases.WAKE, "unblock_ns.p50", "start_ns.p50"), most=2),
    Target("Resize p99 with a million queued within 3x that with a thousand", findings.deep_resize,
           most=3),
    Target("0.98x throughput at 1,000 resizes/s", value_in(cases.CHURN, "kept_ratio"), least=0.98),
]
MEMORY = [
    Target("Unused pool of a billion under 256 KiB",
           value_in([cases.UNUSED], "resident_bytes", "mapped_bytes"), most=256 << 10,
           unit="_bytes"),
    Target("2 million futures leave under 5% of their peak resident",
           value_in([cases.DRAINED], "drained_ratio", "destroyed_ratio"), most=0.05, unit="_ratio"),
    *(Target(f"{what} allocate nothing", value_in(among, "allocations"), most=0, unit="allocations")
      for what, among in [("Tasks in steady use", cases.STEADY),
                          ("Loops and forks", [cases.FORK_STEADY])]),
]
TENANTS = [
    Target("Beside a flood, 99% of a quiet tenant's answers are in time",
           value_in([cases.TENANT_SERVICE], "quiet_ratio"), least=0.99, unit="_ratio"),
    Target("Under a flood, 90% of capacity goes to answers that are in time",
           value_in([cases.TENANT_SERVICE], "goodput_ratio"), least=0.9, unit="_ratio"),
]
NO_SLOWER = [
    Target("Empty tasks: mean 0.97x the other build", findings.against_other_build, least=0.97),
    Target("Every shape: 0.95x the other build", findings.against_other_build_in_pairs, least=0.95),
]


def applying_to(run: Run) -> list[Target]:
    if run.own_load:
        return []
    return [*EVERYDAY, *THROUGHPUT, *LOOPS, *LATENCY, *RESIZING, *MEMORY, *TENANTS,
            *(NO_SLOWER if run.names("beside") else [])]


def judge(run: Run) -> list[Verdict]:
    """A verdict on each target for which the run has every figure."""
    return list(filter(None, (verdict_on(target, run) for target in applying_to(run))))


def needs(planned: Run) -> set[tuple[str, str]]:
    """The subjects and cases on which some verdict will rest."""
    return {each for target in applying_to(planned) for each in needs_of(target, planned)}
