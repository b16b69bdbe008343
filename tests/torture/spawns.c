/* SPDX-License-Identifier: MIT */
/*
 * Actors grow random trees of spawns with copied arguments, while they shrink, grow and pause the
 * pool, cancel groups, and at last shut it down. Every task must end once, with its own bytes.
 */
#include <string.h>
#include <unistd.h>

#include "futures.h"
#include "torture.h"

#define ACTORS 3
#define THREADS_MAX 5
#define CHILDREN 3
#define NODES 4096

enum {
	STOLEN = OUTCOMES,
	RAN_ON_WAITER,
	STOOD_STUCK,
	LARGE_COPY,
	RETIRED,
	EXITED,
	NO_MEMORY,
	TOO_LATE,
	PATHS
};

static struct path paths[PATHS + 1] = {
	[TIDE_COMPLETED] = { .name = "completed" },
	[TIDE_DISCARDED] = { .name = "discarded", .optional = true },
	[TIDE_CANCELLED] = { .name = "cancelled" },
	[TIDE_EXPIRED] = { .name = "expired" },
	[TIDE_ABANDONED] = { .name = "abandoned" },
	[STOLEN] = { .name = "ran on another worker than their spawner" },
	[RAN_ON_WAITER] = { .name = "ran on their waiter" },
	[STOOD_STUCK] = { .name = "were taken from a worker that was stuck" },
	[LARGE_COPY] = { .name = "had a large argument" },
	[RETIRED] = { .name = "workers retired" },
	[EXITED] = { .name = "ended their worker" },
	[NO_MEMORY] = { .name = "were refused for lack of memory" },
	[TOO_LATE] = { .name = "came after the shutdown" },
};

/* Plain, so that a missing order in the pool is a race. */
static struct record {
	bool accepted;
	unsigned int runs, reports;
	enum tide_outcome outcome;
} records[NODES];

/* The argument. Only the first @length of the bytes are copied. */
struct node {
	struct record *record;
	struct tide_group *group; /* its own, if nobody on a worker waits for that */
	struct latch *ended;
	const void *family;
	unsigned int levels;
	pid_t spawner; /* 0: an actor */
	size_t length;
	unsigned char bytes[300];
};

/* Set before the actors start. */
static struct {
	bool scarce, scheduled;
	unsigned int least_threads;
	struct tide_group *group;
} plan;

static _Atomic uint64_t issued, stuck;
static _Thread_local const void *awaited;

static void node_main(void *arg);

static void check_bytes(const struct node *node)
{
	for (size_t i = 0; i < node->length; i++)
		CHECK_EQ(node->bytes[i], (unsigned char)(node->record - records + i));
}

static void node_done(void *arg, enum tide_outcome outcome)
{
	struct node *node = arg;

	check_bytes(node);
	CHECK_EQ(node->record->runs, outcome == TIDE_COMPLETED);
	CHECK_EQ(node->record->reports++, 0);
	node->record->outcome = outcome;
	if (node->ended)
		latch_add(node->ended, 1);
}

static void roll_schedule(struct tide_task *task)
{
	if (one_in(4))
		task->priority = TIDE_PRIORITY_LOW + (int)roll(3);
	if (one_in(16))
		task->delay = (int64_t)roll(TIDE_MS(0.05));
	if (one_in(16))
		task->queue_timeout = 1 + (int64_t)roll(TIDE_MS(0.05));
}

/* NULL if it was not accepted. */
static struct record *spawn(struct node node, struct tide_group *group, struct tide_future **future)
{
	struct tide_task task = TIDE_TASK_INIT;
	uint64_t number = tally(&issued, 1) - 1;
	int error;

	if (number >= NODES)
		return NULL;
	node.record = &records[number];
	node.length = roll(one_in(8) ? sizeof(node.bytes) : 40);
	for (size_t i = 0; i < node.length; i++)
		node.bytes[i] = (unsigned char)(number + i);
	task.fn = node_main;
	task.arg = &node;
	task.arg_size = offsetof(struct node, bytes) + node.length;
	task.done = node_done;
	task.group = group;
	if (plan.scheduled)
		roll_schedule(&task);
	/* A leaf waits for nothing, so its key closes no cycle. */
	if (plan.scheduled && !node.levels && !node.ended && one_in(4))
		task.key = (uintptr_t)node.family;
	error = tide_spawn(pool, &task, future);
	memset(node.bytes, 0, sizeof(node.bytes));
	CHECK(!error || (error == -ENOMEM && plan.scarce) ||
	      (error == -ESHUTDOWN && !node.spawner));
	if (error)
		hit(&paths[error == -ENOMEM ? NO_MEMORY : TOO_LATE]);
	node.record->accepted = !error;
	return error ? NULL : node.record;
}

static struct node child_of(const struct node *parent)
{
	return (struct node){ .levels = (unsigned int)roll(parent->levels),
			      .family = parent->record,
			      .spawner = gettid() };
}

static void await_child(struct tide_future *future, const struct record *record)
{
	enum tide_outcome outcome;

	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, &outcome));
	CHECK_EQ(record->reports, 1);
	CHECK_EQ(record->outcome, outcome);
	check_bytes(tide_future_arg(future));
	tide_future_release(future);
}

static void spawn_and_wait(const struct node *parent)
{
	struct tide_future *futures[CHILDREN] = { 0 };
	struct record *children[CHILDREN];
	struct tide_group *group = NULL;

	if (one_in(2) && tide_group_create(&group))
		CHECK(plan.scarce);
	for (int i = 0; i < CHILDREN; i++) {
		children[i] =
			spawn(child_of(parent), group, !group || one_in(4) ? &futures[i] : NULL);
		dawdle();
	}
	if (futures[1] && one_in(8))
		tide_future_cancel(futures[1]);
	if (group && one_in(16))
		CHECK_OK(tide_group_cancel(group));
	awaited = parent->record;
	if (group)
		CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	tide_group_release(group);
	for (int i = 0; i < CHILDREN; i++) {
		if (futures[i])
			await_child(futures[i], children[i]);
		CHECK(!children[i] || children[i]->reports == 1);
	}
	awaited = NULL;
}

static void spawn_and_go(const struct node *parent)
{
	for (int i = 0; i < CHILDREN; i++) {
		struct node child = child_of(parent);

		child.group = parent->group;
		spawn(child, child.group, NULL);
	}
}

/* The pool is not told of this wait, so only a thief can end it. */
static void spawn_and_stick(const struct node *parent)
{
	static struct latch ended;
	struct node child = { .ended = &ended, .family = parent->record, .spawner = gettid() };
	unsigned int before = ended.count;

	if (spawn(child, NULL, NULL)) {
		latch_wait(&ended, before + 1);
		hit(&paths[STOOD_STUCK]);
	}
}

/* One at a time, and only if no other worker can be waiting for it. */
static void try_to_stick(const struct node *node)
{
	if (tally(&stuck, 1) == 1)
		spawn_and_stick(node);
	tally(&stuck, -1);
}

static void node_main(void *arg)
{
	struct node *node = arg;
	const void *outer = awaited;
	bool is_free = node->group; /* no worker waits for it */

	check_bytes(node);
	CHECK_EQ(node->record->runs++, 0);
	CHECK(!outer || outer == node->family);
	awaited = NULL;
	if (outer)
		hit(&paths[RAN_ON_WAITER]);
	if (node->spawner && node->spawner != gettid())
		hit(&paths[STOLEN]);
	if (node->length > 200)
		hit(&paths[LARGE_COPY]);
	if (node->levels)
		(is_free && one_in(2) ? spawn_and_go : spawn_and_wait)(node);
	if (is_free && plan.least_threads > 1 && one_in(4))
		try_to_stick(node);
	if (is_free && !plan.scarce && one_in(64)) {
		hit(&paths[EXITED]);
		pthread_exit(NULL);
	}
	awaited = outer;
}

static void resize(void)
{
	unsigned int max =
		plan.least_threads + (one_in(2) ? 0 : (unsigned int)roll(THREADS_MAX - 1));
	unsigned int core = plan.least_threads > 1 ? max : (unsigned int)roll(max + 1);

	CHECK_OK(tide_pool_resize(pool, core, max, roll(3)));
}

static void pause_briefly(void)
{
	struct tide_config change = TIDE_CONFIG_INIT;

	change.paused = true;
	CHECK_OK(tide_pool_configure(pool, &change, TIDE_SET_PAUSED));
	dawdle();
	change.paused = false;
	CHECK_OK(tide_pool_configure(pool, &change, TIDE_SET_PAUSED));
}

static void act(unsigned int actor)
{
	for (uint64_t steps = 1 + roll(30); steps; steps--) {
		struct node root = { .group = plan.group, .levels = (unsigned int)roll(7) };
		struct tide_future *future = NULL;
		struct record *record = spawn(root, plan.group, one_in(2) ? &future : NULL);

		if (one_in(2))
			resize();
		if (one_in(16))
			CHECK_OK(tide_pool_trim(pool));
		if (one_in(16))
			pause_briefly();
		if (one_in(32))
			CHECK_OK(tide_group_cancel(plan.group));
		if (future)
			await_child(future, record);
		dawdle();
	}
	if (!actor && one_in(3))
		CHECK_OK(tide_pool_shutdown(pool, (enum tide_shutdown[]){ TIDE_QUIESCE, TIDE_DRAIN,
									  TIDE_ABANDON }[roll(3)]));
}

static void audit(void)
{
	uint64_t outcomes[OUTCOMES] = { 0 };
	struct tide_stats last = stats();

	for (size_t i = 0; i < NODES; i++) {
		CHECK_EQ(records[i].reports, records[i].accepted);
		outcomes[records[i].outcome] += records[i].accepted;
	}
	CHECK_EQ(last.completed, outcomes[TIDE_COMPLETED]);
	CHECK_EQ(last.cancelled, outcomes[TIDE_CANCELLED]);
	CHECK_EQ(last.expired, outcomes[TIDE_EXPIRED]);
	CHECK_EQ(last.abandoned, outcomes[TIDE_ABANDONED]);
	CHECK_EQ(last.discarded + last.overflowed + last.queued + last.parked, 0);
	for (int outcome = 0; outcome < OUTCOMES; outcome++)
		paths[outcome].hits += outcomes[outcome];
	paths[RETIRED].hits += last.threads_retired;
	memset(records, 0, sizeof(records));
	issued = 0;
}

static void play_round(void)
{
	struct actor actors[ACTORS];

	plan.scarce = one_in(6);
	plan.scheduled = one_in(3);
	plan.least_threads = !plan.scarce && one_in(3) ? 2 : 1;
	config.growth = (uint32_t)roll(TIDE_THREADS_FIRST + 1);
	config.keep_alive = (int64_t)roll(3) * TIDE_MS(0.05);
	config.spin = one_in(2) ? TIDE_NOWAIT : 0;
	config.timing = one_in(4);
	config.expire_on_time = one_in(4);
	CHECK_OK(tide_group_create(&plan.group));
	pool_open(2, 2, 0);
	if (plan.scarce)
		fault_arm_at_random(&memory_fault, 2 + roll(30));
	actors_start(actors, ACTORS, act);
	actors_join(actors, ACTORS);
	CHECK_OK(tide_group_wait(plan.group, TIDE_FOREVER));
	pool_wait_idle();
	fault_disarm(&memory_fault);
	audit();
	pool_close();
	tide_group_release(plan.group);
}

TEST(trees_are_stolen_while_the_pool_shrinks)
{
	torture(&(struct ordeal){ .round = play_round, .paths = paths, .meets_races_of = "spawn" });
}
