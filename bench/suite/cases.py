# SPDX-License-Identifier: MIT
"""The names of the cases and subjects that the targets and the shorter reports single out."""

DEFAULT_BACKEND = "mutex"

C_PEERS = ["glib", "apr", "asio", "cthreadpool", "libuv", "tbb"]
# The peers that run every workload of a pool, and those that are there for their speed alone.
POOL_PEERS = ["java", *C_PEERS]
RATE_PEERS = ["forkjoin", "go", "rayon", "tokio"]
FORK_PEERS = ["openmp", "rayon", "tbb"]
TREE_PEERS = ["forkjoin", "go", "tbb"]
SORT_PEERS = ["rayon", "tbb"]
LOOP_PEERS = [*FORK_PEERS, "openmp_passive", "pthreadpool"]

SHAPES = [f"producers:{p}/workers:{w}" for p, w in [(1, 1), (1, 4), (4, 4), (16, 16)]]
EMPTY = [f"throughput/task_ns:0/{shape}" for shape in SHAPES]
AT_1024 = [f"{case}/capacity:1024" for case in EMPTY]
AT_16 = [f"{case}/capacity:16" for case in (EMPTY[0], EMPTY[2])]
ONE_CPU = [f"{case}/pin:one_core" for case in (EMPTY[0], EMPTY[2], AT_1024[0])]
TIMED = [f"timed/{shape}" for shape in SHAPES]
TEN_US = [f"throughput/task_ns:10000/{shape}" for shape in SHAPES]
QUEUE = [f"queue_throughput/{shape}" for shape in SHAPES]
CHURN = [f"churn/of:capacity/{shape}" for shape in (SHAPES[0], SHAPES[2])]
THREAD_CHURN = f"churn/of:threads/{SHAPES[2]}"
LOADED_RESIZE = "resize_call/of:capacity/pool:loaded"
NEW_WORKER = "resize_threads/pool:loaded"

WAKE, WAKE_AMONG_MANY = "wake/workers:4", "wake/workers:1000"
SPARSE_TASKS = "arrival/per_s:1000/workers:4"
IDLE, LOOP_IDLE = "idle/workers:4", "loop_idle/items:16"
PREEMPTED = "preempted/per_cpu:2/workers:4"
WATCHED = "watched/task_ns:10000/producers:4/workers:4"
WATCHED_LABELS = f"{WATCHED}/of:labelled"

GROW_STALL, SHRINK_STALL = "grow_stall/tasks:1000000", "shrink_stall/tasks:1000000"
DRAINED = "drained/tasks:2000000"
SHALLOW_CANCELS, DEEP_CANCELS = (f"cancel_stall/backlog:{backlog}/cancels:2200000"
                                 for backlog in (20000, 2000000))

FUTURE = "future/workers:4"
AWAITED = [FUTURE, "group/tasks:16/workers:4", "group/tasks:1000/workers:4"]
BURST = "burst/requests:60/workers:32"
TENANT_SERVICE = "tenant_service/workers:32"
TENANT_COST = "tenant_cost/task_ns:10000/tenants:8/producers:4/workers:4"
WAIT_COSTS = [f"wait_cost/of:{shape}/tasks:1000"
              for shape in ("requests", "chain", "key", "cancels", "nesting")]
SPINS = ["never", "default", "2ms"]
SPIN_FUTURE = {spin: f"spin_future/of:{spin}/workers:4" for spin in SPINS}
SPIN_ARRIVAL = {spin: f"spin_arrival/of:{spin}/per_s:1000/workers:4" for spin in SPINS}

ONE_KEY, SOME_KEYS, MANY_KEYS = (f"keyed/keys:{keys}/workers:4" for keys in (1, 1000, 1000000))
SOME_TIMERS, MANY_TIMERS = (f"timer_cancel/pending:{n}/workers:4" for n in (100000, 1000000))
LATE = "timer_late/delay_us:1000/workers:4"
HIGH = "priority/task_ns:10000/backlog:100000/workers:4"
SUBMIT_ALL = "submit_all/at_once:64/workers:4"
POSTS = {captures: [f"post/of:{captures}/producers:{n}/workers:{n}" for n in (1, 4)]
         for captures in ("one_word", "three_words")}
COMPLETIONS = "completions/in_flight:1000/workers:4"
STEADY = [f"steady/of:{use}/workers:4"
          for use in ("keys", "delays", "cancelled_delays", "priorities", "after", "batches",
                      "inbox", "queued_items", "timed_items")]

EVEN_LOOPS = [f"loop/items:{items}" for items in (16, 256, 1024)]
UNEVEN_LOOP = "loop/items:256/of:uneven"
NESTED_LOOP = "loop/outer:16/items:64"
SHARED_LOOPS = "loop/items:256/callers:4"
LOOPS = [*EVEN_LOOPS, UNEVEN_LOOP, NESTED_LOOP, SHARED_LOOPS]
DOUBLED, BESIDE_BUSY = ([case.replace("loop/", f"loop_crowded/pool:{how}/") for case in LOOPS]
                        for how in ("doubled", "beside_busy"))
SPARSE_LOOP = "loop_sparse/items:16/per_s:1000"
FIBONACCI = "fork_fibonacci/n:25"
SORT = "fork_sort/items:10000000"
REDUCES = [f"fork_reduce/items:{items}" for items in (100000, 1000000)]
LIBRARY_SORTS = [f"fork_library_sort/of:{keys}/items:1000000"
                 for keys in ("random", "sorted", "reversed", "equal")]
FORK_STEADY = "fork_steady/outer:16/items:16"
TREE, SUBMITTED_TREE = "tree/levels:16", "submitted_tree/levels:16"
SCOPE_TREE = "scope_tree/levels:16"
