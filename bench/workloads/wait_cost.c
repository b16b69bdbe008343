// SPDX-License-Identifier: MIT
/* How the cost of tidepool's waits and cancels grows with the number of tasks, on one worker. */
#include <stdlib.h>
#include <tidepool.h>

#include "harness/clock.h"
#include "harness/shim.h"

#define FACTOR 10
#define TRIES 5
#define STACK_PER_TASK 8192

/* Only the one worker uses these while a shape runs. */
static struct tide_pool *pool;
static size_t size, ended;

static void count(void *unused)
{
	(void)unused;
	ended++;
}

static struct tide_group *new_group(void)
{
	struct tide_group *group;

	bench_check(tide_group_create(&group), "tide_group_create");
	return group;
}

static void submit(struct tide_task task)
{
	task.size = sizeof(task);
	bench_check(tide_submit_task(pool, &task, NULL), "tide_submit_task");
}

static void join(struct tide_group *group)
{
	bench_check(tide_group_wait(group, TIDE_FOREVER), "tide_group_wait");
	tide_group_release(group);
}

static void submit_and_join(tide_fn *fn)
{
	struct tide_group *group = new_group();

	submit((struct tide_task){ .fn = fn, .group = group });
	join(group);
}

static void serve(void *unused)
{
	(void)unused;
	submit_and_join(count);
}

static void requests(void *unused)
{
	for (size_t i = 0; i < size; i++)
		submit((struct tide_task){ .fn = serve, .arg = unused });
}

static void chain(void *unused)
{
	struct tide_group *last = NULL;

	(void)unused;
	for (size_t i = 0; i < size; i++) {
		struct tide_group *group = new_group();

		submit((struct tide_task){ .fn = count, .group = group, .after = last });
		tide_group_release(last);
		last = group;
	}
	join(last);
}

static void key(void *unused)
{
	struct tide_group *middle = new_group();

	(void)unused;
	for (size_t i = 0; i < size; i++)
		submit((struct tide_task){
			.fn = count, .key = 1, .group = i == size / 2 ? middle : NULL });
	join(middle);
}

static void count_cancel(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	ended += outcome == TIDE_CANCELLED;
}

struct queued {
	struct tide_group *group;
};

static void cancels(void *unused)
{
	struct queued *tasks = bench_alloc(size, sizeof(*tasks));

	(void)unused;
	for (size_t i = 0; i < size; i++) {
		tasks[i].group = new_group();
		submit((struct tide_task){
			.fn = count, .done = count_cancel, .group = tasks[i].group });
	}
	for (size_t i = 0; i < size; i++) {
		bench_check(tide_group_cancel(tasks[i].group), "tide_group_cancel");
		tide_group_release(tasks[i].group);
	}
	free(tasks);
}

static void nesting(void *unused)
{
	(void)unused;
	if (++ended < size)
		submit_and_join(nesting);
}

static int64_t best_time(tide_fn *shape, size_t tasks)
{
	int64_t best = INT64_MAX;

	size = tasks;
	for (int try = 0; try < TRIES; try++) {
		int64_t start = now(), took;

		ended = 0;
		submit((struct tide_task){ .fn = shape });
		bench_check(tide_pool_wait_idle(pool, WATCHDOG), "tide_pool_wait_idle");
		took = now() - start;
		if (ended != size)
			bench_fail("%zu of %zu tasks have ended as they should", ended, size);
		if (took < best)
			best = took;
	}
	return best;
}

static void wait_cost(void)
{
	static const char *const names[] = {
		"requests", "chain", "key", "cancels", "nesting", NULL
	};
	static tide_fn *const shapes[] = { requests, chain, key, cancels, nesting };
	tide_fn *shape = shapes[bench_choice("of", names)];
	size_t tasks = bench_sized(bench_arg("tasks", 1));
	struct tide_config config = TIDE_CONFIG_INIT;
	int64_t small, large;

	config.core_threads = config.max_threads = 1;
	config.queue_capacity = TIDE_UNBOUNDED;
	config.stack_size = (1 << 20) + FACTOR * tasks * STACK_PER_TASK;
	bench_check(tide_pool_create(&pool, &config), "tide_pool_create");
	small = best_time(shape, tasks);
	large = best_time(shape, FACTOR * tasks);
	bench_check(tide_pool_destroy(pool), "tide_pool_destroy");
	bench_report((double)large / (double)(FACTOR * tasks), "task_ns");
	bench_report((double)large / (double)small, "growth");
}

BENCH_CASES static void cases(void)
{
	bench_case(wait_cost, "wait_cost/of:requests/tasks:1000");
	bench_case(wait_cost, "wait_cost/of:chain/tasks:1000");
	bench_case(wait_cost, "wait_cost/of:key/tasks:1000");
	bench_case(wait_cost, "wait_cost/of:cancels/tasks:1000");
	bench_case(wait_cost, "wait_cost/of:nesting/tasks:1000");
}
