/* SPDX-License-Identifier: MIT */
/*
 * Every call at once. In each round, actors submit, cancel, wait, read and change the settings of
 * one pool, and may shut it down. They go on using its futures and its group while it is destroyed.
 */
#include "play.h"

#define STEPS_MAX 600

struct path pool_paths[PATHS + 1] = {
	[TIDE_COMPLETED] = { .name = "completed" },
	[TIDE_DISCARDED] = { .name = "discarded" },
	[TIDE_CANCELLED] = { .name = "cancelled" },
	[TIDE_EXPIRED] = { .name = "expired" },
	[TIDE_ABANDONED] = { .name = "abandoned" },
	[REFUSED] = { .name = "refused" },
	[TIMED_OUT] = { .name = "timed out waiting for room" },
	[WOULD_DEADLOCK] = { .name = "would have waited for their own pool" },
	[TOO_LATE] = { .name = "came after the shutdown" },
	[HANDED_OVER] = { .name = "went to on_overflow" },
	[RAN_INLINE] = { .name = "ran on an actor" },
	[CANCELLED_RUNNING] = { .name = "were running when cancelled" },
	[CANCELLED_IN_DESTROY] = { .name = "were cancelled as the pool was ended" },
	[WORKER_EXITED] = { .name = "ended their worker" },
	[HOOK_FAILED] = { .name = "start hooks failed" },
	[NO_MEMORY] = { .name = "were refused for lack of memory" },
	[TOLD_TO_STOP] = { .name = "were told to stop" },
	[SEEN_RUNNING] = { .name = "were seen on their worker" },
};

struct plan plan;
struct latch done_with_pool;

static atomic_bool over;

/* Of the tickets, since the pool was made. */
static uint64_t outcomes[OUTCOMES];

static void act(unsigned int actor)
{
	for (unsigned int step = 0; step < plan.steps; step++) {
		uint64_t choice = roll(100);

		if (one_in(4000))
			submit_and_cancel_a_burst(actor);
		else if (choice < 73)
			submit(actor);
		else if (choice < 89)
			use_a_future();
		else if (choice < 94)
			reconfigure();
		else
			make_a_rare_call();
	}
	latch_add(&done_with_pool, 1);
	latch_wait(&done_with_pool, ACTORS);
	for (int step = 0; step < 20 || (!over && step < 1000); step++) {
		use_a_future();
		dawdle();
	}
	CHECK_OK(tide_group_wait(plan.group, TIDE_FOREVER));
}

static void open_pool(void)
{
	plan.serial = !plan.lasting && one_in(4);
	for (int outcome = 0; outcome < OUTCOMES; outcome++)
		outcomes[outcome] = 0;
	config = roll_config();
	pool_open(config.core_threads, config.max_threads, config.queue_capacity);
}

static void audit(const struct tide_stats *last)
{
	uint64_t counted[OUTCOMES] = { 0 };

	ledger_audit(counted);
	for (int outcome = 0; outcome < OUTCOMES; outcome++) {
		outcomes[outcome] += counted[outcome];
		pool_paths[outcome].hits += counted[outcome];
	}
	if (!last)
		return;
	CHECK_EQ(last->completed, outcomes[TIDE_COMPLETED]);
	CHECK_EQ(last->discarded, outcomes[TIDE_DISCARDED]);
	CHECK_EQ(last->cancelled, outcomes[TIDE_CANCELLED]);
	CHECK_EQ(last->expired, outcomes[TIDE_EXPIRED]);
	CHECK_EQ(last->abandoned, outcomes[TIDE_ABANDONED]);
}

/* @finish brings every task to its end, and says whether it has read the statistics after that. */
static void play(bool (*finish)(struct tide_stats *last))
{
	struct actor actors[ACTORS];
	struct tide_stats last;
	bool watched;

	plan.began = now();
	plan.steps = 1 + (unsigned int)roll(one_in(2) ? STEPS_MAX : STEPS_MAX / 20);
	CHECK_OK(tide_group_create(&plan.group));
	done_with_pool.count = 0;
	over = false;
	if (plan.scarce && one_in(2))
		fault_arm_at_random(&thread_fault, 2 + roll(8));
	if (plan.scarce)
		fault_arm_at_random(&memory_fault, 2 + roll(30));

	actors_start(actors, ACTORS, act);
	latch_wait(&done_with_pool, ACTORS);
	if (one_in(4))
		AWAIT(ledger_is_settled()); /* with no call that could mend a lost wake-up */
	watched = finish(&last);
	over = true;
	actors_join(actors, ACTORS);

	fault_disarm(&memory_fault);
	fault_disarm(&thread_fault);
	clear_tasks();
	tide_group_release(plan.group);
	audit(watched ? &last : NULL);
}

static bool end_pool(struct tide_stats *last)
{
	bool watched = one_in(2);

	if (watched || one_in(2))
		shut_down();
	if (watched) {
		CHECK_OK(wait_terminated(NULL));
		*last = stats();
		pool_close();
	} else {
		pool_destroy();
	}
	CHECK_EQ(live_workers, 0);
	return watched;
}

static void play_with_a_new_pool(void)
{
	plan.flaky_hooks = one_in(8);
	plan.scarce = one_in(6);
	open_pool();
	play(end_pool);
}

TEST(every_task_has_exactly_one_outcome)
{
	torture(&(struct ordeal){
		.round = play_with_a_new_pool, .paths = pool_paths, .meets_every_race = true });
}

static bool let_pool_rest(struct tide_stats *last)
{
	struct tide_timing timing = TIDE_TIMING_INIT;

	pool_wait_idle();
	*last = stats();
	CHECK_EQ(last->active + last->queued + last->blocked_submitters, 0);
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_EQ(timing.oldest_queued + timing.longest_running, 0);
	return true;
}

static void play_with_the_same_pool(void)
{
	play(let_pool_rest);
}

/* What only a destroy would give back piles up here, and shows in the resident memory. */
TEST(one_pool_lasts_in_flat_memory)
{
	plan.lasting = plan.flaky_hooks = plan.scarce = true;
	pool_paths[TIDE_ABANDONED].optional = pool_paths[TOO_LATE].optional = true;
	torture(&(struct ordeal){ .round = play_with_the_same_pool,
				  .paths = pool_paths,
				  .open = open_pool,
				  .close = pool_close });
}
