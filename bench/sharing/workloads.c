// SPDX-License-Identifier: MIT
/*
 * workloads CASE [sites]: print how many operations were counted, and then the counts.
 *
 * This file is built with no instrumentation, so only the library's writes are counted. Most cases
 * give up the CPU often, so that all threads take part however few CPUs there are.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <tidepool.h>
#include <time.h>

#include "counter.h"

#define WORKERS 64
#define PRODUCERS 8
#define TASKS_EACH 16384
#define TURN 64 /* operations for which a thread keeps the CPU */
#define LEAST_BACKLOG 256
#define MOST_BACKLOG 768
#define TREE_LEVELS 19
#define FIBONACCI 34
#define LOOPS 20
#define INDICES (1 << 17)

static struct tide_pool *pool;
static struct tide_group *common_group;
static bool has_keys;
static atomic_long operations, backlog, producing;

static void check(int error)
{
	if (error)
		die(strerror(error < 0 ? -error : error));
}

static void count_operation(void)
{
	static _Thread_local unsigned int done;

	atomic_fetch_add(&operations, 1);
	counter_step();
	if (++done % TURN == 0)
		sched_yield();
}

/*
 * Tasks and producers wait for each other here, so that the queue is neither empty nor full. That
 * is a pool at its ceiling. Otherwise the kernel's scheduling would decide how many wake-ups count.
 */
static void consume(void *unused)
{
	(void)unused;
	count_operation();
	while (atomic_load(&backlog) < LEAST_BACKLOG && atomic_load(&producing))
		sched_yield();
	atomic_fetch_sub(&backlog, 1);
}

static void *produce(void *number)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = consume;
	task.group = common_group;
	for (uint64_t i = 1; i <= TASKS_EACH; i++) {
		while (atomic_load(&backlog) > MOST_BACKLOG)
			sched_yield();
		atomic_fetch_add(&backlog, 1);
		counter_step();
		task.key = has_keys ? (uintptr_t)number * TASKS_EACH + i : 0;
		check(task.key || task.group ? tide_submit_task(pool, &task, NULL)
					     : tide_submit(pool, consume, NULL));
		if (i % TURN == 0)
			sched_yield();
	}
	atomic_fetch_sub(&producing, 1);
	return NULL;
}

static void submit(void)
{
	pthread_t producers[PRODUCERS];

	atomic_store(&producing, PRODUCERS);
	for (uintptr_t i = 0; i < PRODUCERS; i++)
		check(pthread_create(&producers[i], NULL, produce, (void *)i));
	for (int i = 0; i < PRODUCERS; i++)
		check(pthread_join(producers[i], NULL));
	check(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

static void group(void)
{
	check(tide_group_create(&common_group));
	submit();
	check(tide_group_wait(common_group, TIDE_FOREVER));
	tide_group_release(common_group);
}

static void keyed(void)
{
	has_keys = true;
	submit();
}

static void grow(void *levels)
{
	struct tide_task task = TIDE_TASK_INIT;

	count_operation();
	if ((uintptr_t)levels == 1)
		return;
	task.fn = grow;
	task.arg = (void *)((uintptr_t)levels - 1);
	check(tide_group_create(&task.group));
	for (int i = 0; i < 2; i++) {
		check(tide_spawn(pool, &task, NULL));
		counter_step();
	}
	check(tide_group_wait(task.group, TIDE_FOREVER));
	tide_group_release(task.group);
}

static void spawn(void)
{
	check(tide_submit(pool, grow, (void *)TREE_LEVELS));
	check(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

/*
 * Only the calls matter, so it adds nothing up. It keeps the CPU, or thieves would strip each thread
 * that gave way, and steal far more often than they do when all have a core.
 */
static void fibonacci(void *arg)
{
	uintptr_t n = (uintptr_t)arg;

	if (n >= 2) {
		atomic_fetch_add(&operations, 1);
		check(tide_parallel_invoke(pool, fibonacci, (void *)(n - 1), fibonacci,
					   (void *)(n - 2)));
	}
	counter_step();
}

static void forks(void)
{
	fibonacci((void *)FIBONACCI);
}

/* It sleeps, so that every worker has come before the loop is over. */
static void slow_piece(void *unused, size_t begin, size_t end)
{
	(void)unused, (void)begin, (void)end;
	counter_step();
	nanosleep(&(struct timespec){ .tv_nsec = TIDE_MS(2) }, NULL);
}

static void loop(void)
{
	for (int i = 0; i < LOOPS; i++) {
		count_operation();
		check(tide_parallel_for(pool, 0, INDICES, 0, slow_piece, NULL));
	}
}

static void counted_piece(void *unused, size_t begin, size_t end)
{
	(void)unused, (void)begin, (void)end;
	count_operation();
}

static void pieces(void)
{
	check(tide_parallel_for(pool, 0, INDICES, 1, counted_piece, NULL));
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "submit", submit }, { "group", group }, { "keyed", keyed },  { "spawn", spawn },
	{ "fork", forks },    { "loop", loop },	  { "piece", pieces },
};

int main(int argc, char **argv)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	size_t chosen = 0;

	while (argc < 2 || strcmp(argv[1], cases[chosen].name) != 0) {
		if (++chosen == sizeof(cases) / sizeof(cases[0]))
			die("no such case");
	}
	config.core_threads = config.max_threads = WORKERS;
	config.stack_size = 1 << 20;
	check(tide_pool_create(&pool, &config));
	check(tide_pool_prestart(pool));
	cases[chosen].run();

	atomic_store(&operations, 0);
	counter_start();
	cases[chosen].run();
	counter_stop();

	check(tide_pool_destroy(pool));
	printf("%ld\n", atomic_load(&operations));
	counter_print(argc > 2);
	return 0;
}
