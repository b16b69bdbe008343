# SPDX-License-Identifier: MIT
"""The project's targets, as ratios of medians in one run."""

from . import cases, findings
from .cases import C_PEERS, EMPTY, FORK_PEERS, LOOP_PEERS, POOL_PEERS, RATE_PEERS
from .findings import (against, against_own, against_wake, ahead_of, between, mean_against,
                       timed_against, value_in)
from .results import Run
from .verdicts import Target, Verdict, needs_of, verdict_on

PEERS = POOL_PEERS + RATE_PEERS

THROUGHPUT = [
    Target("Empty tasks, best backend: mean 2x the fastest peer", mean_against(PEERS, EMPTY),
           least=2),
    Target("Empty tasks at capacity 1,024, best backend: mean 2x the fastest peer",
           mean_against(PEERS, cases.AT_1024), least=2),
    Target("Empty tasks: ahead of every peer in every shape",
           ahead_of(PEERS, EMPTY + cases.AT_1024), least=1),
    Target("Empty tasks on one CPU: ahead of every peer", ahead_of(PEERS, cases.ONE_CPU), least=1),
    Target("Empty tasks at capacity 16: ahead of Go and Java", against(["go", "java"], cases.AT_16),
           least=1),
    Target("Empty tasks, best backend: mean 2.5x ThreadPoolExecutor",
           mean_against(["java"], EMPTY), least=2.5),
    Target("Empty tasks, best backend: mean 6x any C or C++ peer", mean_against(C_PEERS, EMPTY),
           least=6),
    Target("Empty tasks: 2x any C or C++ peer in every shape", against(C_PEERS, EMPTY), least=2),
    Target("Empty tasks: 2x GLib in every shape", against(["glib"], EMPTY), least=2),
    Target("No shape under 0.25x the backend's best", findings.against_own_best, least=0.25),
    Target("10 us tasks: 0.95x plain threads", against(["plain"], cases.TEN_US), least=0.95),
    Target("Queue, best backend: 2x oneTBB in every shape", findings.queue_against_tbb, least=2),
    *(Target(f"Posting a lambda of {captures.replace('_', ' ')}: 0.8x tide_submit()",
             value_in(among, "kept_ratio"), least=0.8) for captures, among in cases.POSTS.items()),
]
TIMING = [
    Target("Empty tasks with timing on: mean 1.5x ThreadPoolExecutor untimed",
           timed_against("java"), least=1.5),
    Target("10 us tasks: 0.98x with timing on and scraped", value_in([cases.WATCHED], "kept_ratio"),
           least=0.98),
    Target("10 us tasks with labels: 0.98x with timing on and scraped",
           value_in([cases.WATCHED_LABELS], "kept_ratio"), least=0.98),
]
TENANTS = [
    Target("Beside a flood, 99% of a quiet tenant's answers are in time",
           value_in([cases.TENANT_SERVICE], "quiet_ratio"), least=0.99, unit="_ratio"),
    Target("Under a flood, 90% of capacity goes to answers that are in time",
           value_in([cases.TENANT_SERVICE], "goodput_ratio"), least=0.9, unit="_ratio"),
    Target("10 us tasks: 0.95x with tenants", value_in([cases.TENANT_COST], "kept_ratio"),
           least=0.95),
]
LATENCY = [
    Target("Wake p50 within 1.1x the best peer", against(POOL_PEERS, [cases.WAKE], "start_ns.p50"),
           most=1.1),
    Target("Wake p99 within 1.1x the best peer", against(POOL_PEERS, [cases.WAKE], "start_ns.p99"),
           most=1.1),
    Target("CPU per task at 1,000/s within 1.25x GLib",
           against(["glib"], [cases.SPARSE_TASKS], "cpu_ns"), most=1.25),
    Target("Idle, after tasks or loops: no wake-up",
           value_in([cases.IDLE, cases.LOOP_IDLE], "wakeups_per_s"), most=0, unit="_per_s"),
    # Not 0, since the clocks of the process and of the reading thread are not read at one moment.
    Target("Idle, after tasks or loops: no CPU, to within 0.05%",
           value_in([cases.IDLE, cases.LOOP_IDLE], "cpu_ratio"), most=0.0005, unit="_ratio"),
    Target("Submit and wait for a future: 5x as fast as with no spin",
           findings.futures_against_sleeping, least=5),
    Target("Submit beside preempted producers: p99 of wfcq under that of mutex",
           between("wfcq", "mutex", cases.PREEMPTED, "submit_ns.p99"), most=1),
    Target("Worst cancel with 2 million queued under 3x that with 20,000",
           against_own(cases.DEEP_CANCELS, cases.SHALLOW_CANCELS, "cancel_ns.max"), most=3),
]
RESIZING = [
    Target("Idle capacity change under 0.1x wake latency",
           against_wake("resize_call/of:capacity/backlog:0", "up_ns.p50", "down_ns.p50"), most=0.1),
    Target("Blocked submitter through in 2x wake latency",
           against_wake("unblock/pool:idle", "unblock_ns.p50"), most=2),
    Target("New worker under load: p99 within 2x GLib",
           against(["glib"], [cases.NEW_WORKER], "started_ns.p99"), most=2),
    Target("0.98x throughput at 1,000 capacity changes/s", value_in(cases.CHURN, "kept_ratio"),
           least=0.98),
    Target("0.98x throughput at 1,000 thread changes/s",
           value_in([cases.THREAD_CHURN], "kept_ratio"), least=0.98),
    Target("Resize p99 with a million queued within 3x that with ten", findings.deep_resize,
           most=3),
    Target("Worst submit while ck_ring grows within 3x that of mutex",
           between("ck_ring", "mutex", cases.GROW_STALL, "submit_ns.max"), most=3),
]
MEMORY = [
    Target("Unused pool of a billion under 256 KiB",
           value_in(["unused/capacity:1000000000"], "resident_bytes", "mapped_bytes"),
           most=256 << 10, unit="_bytes"),
    Target("2 million futures leave under 5% of their peak resident",
           value_in([cases.DRAINED], "drained_ratio", "destroyed_ratio"), most=0.05, unit="_ratio"),
    *(Target(text, value_in(among, "allocations"), most=0, unit="allocations") for text, among in [
        ("Futures and groups allocate nothing", cases.AWAITED),
        ("Steady scheduling allocates nothing", cases.STEADY),
        ("Loops and forks allocate nothing", [cases.FORK_STEADY])]),
]
SCHEDULING = [
    Target("Keyed tasks, 1,000 keys: 2x Asio's strands", against(["asio"], [cases.SOME_KEYS]),
           least=2),
    Target("One key and a million within 3x the cost of 1,000", findings.cost_by_keys, most=3),
    Target("Arm and cancel, a million pending: 2x Java", findings.timers_against_java, least=2),
    Target("Arm and cancel, a million pending: within 2x the cost at 100,000",
           findings.cost_by_timers, most=2),
    *(Target(f"1 ms timer: {rank} no later than Java or Asio",
             against(["java", "asio"], [cases.LATE], f"late_ns.{rank}"), most=1)
      for rank in ("p50", "p99")),
    Target("High task behind 100,000 starts in 2x wake latency",
           against_wake(cases.HIGH, "start_ns.p50"), most=2),
    Target("Latency is back within 2 s of a burst", value_in([cases.BURST], "recovery_ns"),
           most=2e9, unit="_ns"),
    Target("Waits and cancels: ten times the size within 20x the time",
           value_in(cases.WAIT_COSTS, "growth"), most=20),
    Target("64 at once: a third of the submitter's time",
           value_in([cases.SUBMIT_ALL], "spent_ratio"), most=1 / 3),
    Target("Completions through an inbox: 3x libuv", against(["libuv"], [cases.COMPLETIONS]),
           least=3),
]
LOOPS = [
    *(Target(f"{what} within 1.05x the best peer", against(peers, among, "call_ns"), most=1.05)
      for what, peers, among in [("Loops of 16, 256 and 1,024 items", LOOP_PEERS, cases.EVEN_LOOPS),
                                 ("An uneven loop", LOOP_PEERS, [cases.UNEVEN_LOOP]),
                                 ("A loop in a loop", LOOP_PEERS, [cases.NESTED_LOOP]),
                                 ("Loops from four threads", LOOP_PEERS, [cases.SHARED_LOOPS]),
                                 ("A quicksort of 10 million", FORK_PEERS, [cases.SORT]),
                                 ("A sum by reduce", FORK_PEERS, cases.REDUCES),
                                 ("Sorts of four shapes of keys", cases.SORT_PEERS,
                                  cases.LIBRARY_SORTS)]),
    Target("Fibonacci of 25 in less time than Rayon",
           against(["rayon"], [cases.FIBONACCI], "call_ns"), most=1),
    Target("Loops with twice as many threads as CPUs within 1.2x one thread",
           against(["serial"], cases.DOUBLED, "call_ns"), most=1.2),
    Target("Loops beside a busy process within 1.2x one thread",
           against(["serial"], cases.BESIDE_BUSY, "call_ns"), most=1.2),
    Target("CPU for a small loop each millisecond under every peer's",
           against(LOOP_PEERS, [cases.SPARSE_LOOP], "cpu_ns"), most=1),
]
TREES = [
    Target("A tree of spawns: level with oneTBB, Go and ForkJoinPool",
           against(cases.TREE_PEERS, [cases.TREE]), least=1),
    # Apart, since a run may lack Taskflow.
    Target("A tree of spawns: level with Taskflow", against(["taskflow"], [cases.TREE]), least=1),
    Target("A tree of submits: 2x Go", findings.submitted_tree_against_go, least=2),
    Target("A tree of scopes: 0.8x the tree in C", findings.scope_tree_against_c, least=0.8),
]
NO_SLOWER = [
    Target("Empty tasks: mean 0.97x the other build", findings.against_other_build, least=0.97),
    Target("Every shape: 0.95x the other build", findings.against_other_build_in_pairs, least=0.95),
]


def applying_to(run: Run) -> list[Target]:
    if run.own_load:
        return []
    return [*THROUGHPUT, *TIMING, *LATENCY, *RESIZING, *MEMORY, *SCHEDULING, *LOOPS, *TREES,
            *TENANTS, *(NO_SLOWER if run.names("beside") else [])]


def judge(run: Run) -> list[Verdict]:
    """A verdict on each target for which the run has every figure."""
    return list(filter(None, (verdict_on(target, run) for target in applying_to(run))))


def needs(planned: Run) -> set[tuple[str, str]]:
    """The subjects and cases on which some verdict will rest."""
    return {each for target in applying_to(planned) for each in needs_of(target, planned)}
