/* SPDX-License-Identifier: MIT */
/* Spawns, through the public API. No wait has a timeout, which could hide a lost wake-up. */
#include <errno.h>
#include <tidepool.h>

#include "scenario.h"

struct scene {
	struct tide_pool *pool;
	struct tide_group *group;
	struct tide_queue *signal; /* a wait that runs nothing */
	int runs[4];
};

static void open_scene(struct scene *scene, unsigned int threads)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.core_threads = config.max_threads = threads;
	config.keep_alive = TIDE_FOREVER;
	config.spin = choose(2) ? 0 : TIDE_NOWAIT;
	config.timing = !choose(4);
	*scene = (struct scene){ 0 };
	CHECK(!tide_pool_create(&scene->pool, &config));
	CHECK(!tide_group_create(&scene->group));
	CHECK(!tide_queue_create(&scene->signal, 4));
	if (choose(2))
		CHECK(tide_pool_prestart(scene->pool) >= 0);
}

static void close_scene(struct scene *scene)
{
	CHECK(!tide_pool_destroy(scene->pool));
	tide_group_release(scene->group);
	tide_queue_destroy(scene->signal);
}

static void dawdle(void)
{
	for (unsigned int turns = choose(2) ? choose(40) : 0; turns; turns--)
		sched_yield();
}

static void spawn(struct scene *scene, tide_fn *fn, void *arg, struct tide_group *group,
		  struct tide_future **future)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = fn;
	task.arg = arg;
	task.group = group;
	CHECK(!tide_spawn(scene->pool, &task, future));
}

static void await(struct tide_future *future)
{
	CHECK(!tide_future_wait(future, TIDE_FOREVER, NULL));
	tide_future_release(future);
}

static void play(unsigned int threads, tide_fn *first)
{
	struct tide_future *future;
	struct scene scene;

	open_scene(&scene, threads);
	spawn(&scene, first, &scene, NULL, &future);
	await(future);
	close_scene(&scene);
}

static void count_run(void *runs)
{
	++*(int *)runs;
}

static void signal_parent(void *shared)
{
	struct scene *scene = shared;

	count_run(scene->runs);
	CHECK(!tide_queue_put(scene->signal, scene, TIDE_FOREVER));
}

static void stick(void *shared)
{
	struct scene *scene = shared;
	void *item;

	for (int round = 0; round < 2; round++) {
		dawdle();
		scene->runs[0] = 0;
		spawn(scene, signal_parent, scene, NULL, NULL);
		CHECK(!tide_queue_take(scene->signal, &item, TIDE_FOREVER));
		CHECK(scene->runs[0] == 1);
	}
}

SCENARIO(spawn_wakes_a_thief, .executions = 400)
{
	play(2, stick);
}

/* The thief is spare whenever the spawner is not blocked. */
SCENARIO(spawn_recalls_a_spare_worker, .executions = 400)
{
	struct tide_future *future;
	struct scene scene;

	open_scene(&scene, 2);
	CHECK(!tide_pool_resize(scene.pool, 1, 2, 4));
	spawn(&scene, stick, &scene, NULL, &future);
	await(future);
	close_scene(&scene);
}

SCENARIO(spawn_from_outside_wakes_a_worker, .executions = 300)
{
	struct scene scene;

	open_scene(&scene, 1);
	stick(&scene);
	close_scene(&scene);
}

static void wait_for_own_group(void *shared)
{
	struct scene *scene = shared;

	for (int round = 1; round <= 2; round++) {
		struct tide_group *group;

		CHECK(!tide_group_create(&group));
		spawn(scene, count_run, &scene->runs[0], group, NULL);
		spawn(scene, count_run, &scene->runs[1], group, NULL);
		dawdle();
		CHECK(!tide_group_wait(group, TIDE_FOREVER));
		tide_group_release(group);
		CHECK(scene->runs[0] == round && scene->runs[1] == round);
	}
}

SCENARIO(spawn_goes_to_its_waiter_or_a_thief, .executions = 400)
{
	play(2 + choose(2), wait_for_own_group);
}

static void wait_for_copy(void *shared)
{
	struct scene *scene = shared;
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *future;
	int number = 5;

	task.fn = count_run;
	task.arg = &number;
	task.arg_size = sizeof(number);
	CHECK(!tide_spawn(scene->pool, &task, &future));
	number = 0;
	dawdle();
	CHECK(!tide_future_wait(future, TIDE_FOREVER, NULL));
	CHECK(*(int *)tide_future_arg(future) == 6 + number);
	tide_future_release(future);
}

SCENARIO(spawn_carries_a_copy_and_its_result, .executions = 200)
{
	play(2, wait_for_copy);
}

static void fan_out(void *shared)
{
	struct scene *scene = shared;

	for (int i = 0; i < 4; i++)
		spawn(scene, count_run, &scene->runs[i], scene->group, NULL);
}

static void fan_out_and_rest(void *shared)
{
	struct scene *scene = shared;

	spawn(scene, fan_out, scene, scene->group, NULL);
	if (choose(2))
		CHECK(!tide_pool_wait_idle(scene->pool, TIDE_FOREVER));
	else
		CHECK(!tide_group_wait(scene->group, TIDE_FOREVER));
	for (int i = 0; i < 4; i++)
		CHECK(scene->runs[i] == 1);
}

static void shrink_and_watch(void *shared)
{
	struct tide_timing timing = { .size = sizeof(timing) };
	struct tide_stats stats = { .size = sizeof(stats) };
	struct scene *scene = shared;

	dawdle();
	CHECK(!tide_pool_resize(scene->pool, 1, 1, 0));
	CHECK(!tide_pool_timing(scene->pool, &timing));
	CHECK(!tide_pool_stats(scene->pool, &stats));
	CHECK(stats.completed <= 5);
}

SCENARIO(spawns_outlast_a_shrink, .executions = 300)
{
	struct scene scene;

	open_scene(&scene, 2);
	TOGETHER(&scene, fan_out_and_rest, shrink_and_watch);
	close_scene(&scene);
}

SCENARIO(spawns_meet_a_cancel_or_a_shutdown, .executions = 300)
{
	struct scene scene;
	uint64_t ended;

	open_scene(&scene, 1 + choose(2));
	spawn(&scene, fan_out, &scene, scene.group, NULL);
	dawdle();
	if (choose(2))
		CHECK(!tide_group_cancel(scene.group));
	else
		CHECK(!tide_pool_shutdown(scene.pool, choose(2) ? TIDE_DRAIN : TIDE_ABANDON));
	CHECK(!tide_group_wait(scene.group, TIDE_FOREVER));
	ended = tide_group_dropped(scene.group);
	for (int i = 0; i < 4; i++)
		ended += scene.runs[i];
	CHECK(ended == 4 || (ended == 1 && tide_group_dropped(scene.group) == 1));
	close_scene(&scene);
}

/* A worker that finds the pool paused moves its spawns to the shared queue. */
static void fan_out_and_pause(void *shared)
{
	struct tide_config paused = TIDE_CONFIG_INIT;
	struct scene *scene = shared;

	paused.paused = true;
	fan_out(scene);
	CHECK(!tide_pool_configure(scene->pool, &paused, TIDE_SET_PAUSED));
	CHECK(!tide_queue_put(scene->signal, scene, TIDE_FOREVER));
}

SCENARIO(spawns_are_cancelled_as_they_are_handed_on, .executions = 600)
{
	struct scene scene;
	void *item;

	open_scene(&scene, 1);
	spawn(&scene, fan_out_and_pause, &scene, NULL, NULL);
	CHECK(!tide_queue_take(scene.signal, &item, TIDE_FOREVER));
	dawdle();
	CHECK(!tide_group_cancel(scene.group));
	CHECK(!tide_group_wait(scene.group, TIDE_FOREVER));
	CHECK(tide_group_dropped(scene.group) == 4);
	close_scene(&scene);
}

#define SIBLINGS 8

static void give_signal(void *shared)
{
	struct scene *scene = shared;

	CHECK(!tide_queue_put(scene->signal, scene, TIDE_FOREVER));
}

static void wait_for_signal(void *shared)
{
	struct scene *scene = shared;
	void *item;

	CHECK(!tide_queue_take(scene->signal, &item, TIDE_FOREVER));
}

/* The thief of the first is stuck in it, with a sibling that only another worker can run. */
SCENARIO(siblings_of_a_stuck_thief_are_stolen_in_turn, .executions = 200)
{
	int runs[SIBLINGS] = { 0 };
	struct scene scene;

	open_scene(&scene, 2);
	spawn(&scene, wait_for_signal, &scene, scene.group, NULL);
	spawn(&scene, give_signal, &scene, scene.group, NULL);
	for (int i = 0; i < SIBLINGS; i++)
		spawn(&scene, count_run, &runs[i], scene.group, NULL);
	CHECK(!tide_group_wait(scene.group, TIDE_FOREVER));
	for (int i = 0; i < SIBLINGS; i++)
		CHECK(runs[i] == 1);
	close_scene(&scene);
}
