# SPDX-License-Identifier: MIT
"""The names of the cases and subjects that the targets and the shorter reports single out."""

DEFAULT_BACKEND = "mutex"
NO_POOL = "serial"

# The peers that run every workload of a pool, and those that are there for their speed alone.
POOL_PEERS = ["java", "glib", "apr", "asio", "cthreadpool", "libuv", "tbb"]
RATE_PEERS = ["forkjoin", "go", "rayon", "tokio"]
EVERYDAY_PEERS = ["forkjoin", "go", "rayon", "taskflow", "tbb", "tokio"]
FUTURE_PEERS = ["forkjoin", "go", "taskflow", "tokio"]
FORK_PEERS = ["openmp", "rayon", "tbb"]
SORT_PEERS = ["rayon", "tbb"]
LOOP_PEERS = [*FORK_PEERS, "openmp_passive", "pthreadpool"]
# Debian lacks these, so a target is judged without them if it must be.
OPTIONAL_PEERS = ["taskflow"]

CLOSURES, FUTURES = "closures/tasks:1000", "futures/tasks:1000"
FAN_OUT, TREE = "fan_out/tasks:8/callers:4", "task_tree/levels:16"
EVERYDAY = {"closures": CLOSURES, "futures": FUTURES, "fan-out": FAN_OUT, "tree": TREE}
OTHER_TREES = {way: f"other_tree/of:{way}/levels:16" for way in ("spawns", "submits", "forks")}
SCOPED_CLOSURES = "scoped_closures/tasks:1000"
SKYNET, QUEENS = "skynet/leaves:1000000", "queens/n:11"

SHAPES = [f"producers:{p}/workers:{w}" for p, w in [(1, 1), (1, 4), (4, 4), (16, 16)]]
EMPTY = [f"throughput/task_ns:0/{shape}" for shape in SHAPES]
AT_1024 = [f"{case}/capacity:1024" for case in EMPTY]
ONE_CPU = [f"{case}/cpus:1" for case in (EMPTY[0], AT_1024[0])]
TEN_US = [f"throughput/task_ns:10000/{shape}" for shape in SHAPES]
CHURN = [f"churn/of:{what}/{SHAPES[2]}" for what in ("capacity", "threads")]
LOADED_RESIZE = "resize_call/of:capacity/pool:loaded"
SHALLOW_RESIZE, DEEP_RESIZE = (f"resize_call/of:capacity/backlog:{n}" for n in (1000, 1000000))
UNBLOCK = "unblock/pool:idle"

WAKE = "wake/workers:4"
SPARSE_TASKS = "arrival/per_s:1000/workers:4"
IDLE, LOOP_IDLE = "idle/workers:4", "loop_idle/items:16"
PREEMPTED = "preempted/per_cpu:2/workers:4"
WATCHED = "watched/task_ns:10000/producers:4/workers:4"
SPINS = ["never", "default", "2ms"]
SPIN_FUTURE = {spin: f"spin_future/of:{spin}/workers:4" for spin in SPINS}
SPIN_ARRIVAL = {spin: f"spin_arrival/of:{spin}/per_s:1000/workers:4" for spin in SPINS}

GROW_STALL = "grow_stall/tasks:1000000"
UNUSED = "unused/capacity:1000000000"
DRAINED = "drained/tasks:2000000"
STEADY = ["future/workers:4", "group/tasks:1000/workers:4",
          *(f"steady/of:{use}/workers:4"
            for use in ("keys", "delays", "cancelled_delays", "priorities", "after", "batches",
                        "inbox", "queued_items", "timed_items"))]
FORK_STEADY = "fork_steady/outer:16/items:16"

TENANT_SERVICE = "tenant_service/workers:32"
KEYED = "keyed/keys:1000/workers:4"
COMPLETIONS = "completions/in_flight:1000/workers:4"

LOOPS = ["loop/items:16", "loop/items:256", "loop/items:256/of:uneven", "loop/outer:16/items:64",
         "loop/items:256/callers:4"]
CROWDED_LOOPS = [f"loop_crowded/pool:{how}/items:16" for how in ("doubled", "beside_busy")]
SPARSE_LOOP = "loop_sparse/items:16/per_s:1000"
FIBONACCI = "fork_fibonacci/n:25"
SORT = "fork_sort/items:10000000"
REDUCE = "fork_reduce/items:1000000"
LIBRARY_SORTS = [f"fork_library_sort/of:{keys}/items:1000000"
                 for keys in ("random", "sorted", "reversed", "equal")]
