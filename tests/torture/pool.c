/* SPDX-License-Identifier: MIT */
/*
 * Every call at once. In each round, actors submit, cancel, wait, loop, read and change the settings
 * of one pool, and may pause it or shut it down. They go on using its futures, groups and work items
 * while it is destroyed.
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
	[RAN_DELAYED] = { .name = "ran after a delay" },
	[RAN_KEYED] = { .name = "ran with a key" },
	[RAN_AFTER] = { .name = "ran after a group" },
	[RAN_FOR_TENANT] = { .name = "ran for a tenant" },
	[BATCH_ACCEPTED] = { .name = "batches were accepted" },
	[BATCH_REFUSED] = { .name = "batches were refused" },
	[DISPATCHED] = { .name = "came through the inbox" },
	[STOP_CALLED] = { .name = "had their tide_on_stop() called" },
	[JOINED_QUIESCE] = { .name = "were admitted by a quiescing pool" },
	[PAUSED] = { .name = "pauses came to a standstill" },
	[WORK_RAN] = { .name = "runs of work items" },
	[WORK_WAS_PENDING] = { .name = "work items were pending already" },
	[WORK_FLUSHED] = { .name = "work items were flushed" },
	[WORK_OUTRAN_CANCEL] = { .name = "work items ran on past a cancel" },
	[WORK_TOO_LATE] = { .name = "work items came after the shutdown" },
	[PIECE_HELPED] = { .name = "pieces ran on another thread than their caller's" },
	[PIECE_SUBMITTED] = { .name = "pieces waited for subtasks" },
	[RAN_ON_WAITER] = { .name = "subtasks ran on their waiter" },
	[RAN_ON_ACTOR] = { .name = "subtasks ran on a waiter inside its submit" },
	[RAN_FOR_PIECE] = { .name = "subtasks ran on a worker that waited for their piece" },
	[RAN_ON_FLUSHER] = { .name = "work items ran on their flusher" },
	[OUTSIDER_SUBMITTED] = { .name = "pieces waited for subtasks on an actor" },
	[SUBTASK_RAN_INLINE] = { .name = "subtasks ran inside their submit" },
	[SUBTASK_DISCARDED] = { .name = "subtasks were discarded" },
	[SUBTASK_REFUSED] = { .name = "subtasks were refused" },
	[OUTLASTED_WAITS] = { .name = "tasks kept their worker until others' waits had ended" },
	[MET_LOCK] = { .name = "tasks needed a lock that a waiter held" },
	[BLOCKED] = { .name = "blocking regions" },
};

struct plan plan;
struct latch done_with_pool;

static atomic_bool over;

static bool opens_with_burst;
static struct latch bursts_submitted;

/* Of the tickets, since the pool was made. */
static uint64_t outcomes[OUTCOMES];

/* False if the move that came up is not of this round's features. */
static bool use_a_feature(unsigned int actor)
{
	uint64_t choice = roll(100);

	if (choice < 10 && plan.uses[WORK])
		use_an_item(actor, true);
	else if (choice >= 10 && choice < 14 && plan.uses[BATCHES])
		submit_a_batch(actor);
	else if (choice >= 14 && choice < 16 && plan.uses[STAGES])
		hold_tasks_back(actor);
	else if (choice == 16 && plan.uses[STAGES])
		cancel_a_group();
	else if (choice == 17 && plan.uses[PAUSES])
		pause_for_a_while(actor);
	else if (choice >= 18 && choice < 20 && plan.uses[PIECES])
		make_a_parallel_call(false);
	else
		return false;
	return true;
}

/* The calls that may overlap the pool's destroy, or follow it. */
static void linger(unsigned int actor)
{
	for (int step = 0; step < 20 || (!over && step < 1000); step++) {
		use_a_future();
		if (plan.uses[WORK] && !plan.lasting && one_in(2))
			use_an_item(actor, false);
		if (plan.uses[STAGES] && step < 100 && one_in(32))
			cancel_a_group();
		dawdle();
	}
	CHECK_OK(tide_group_wait(plan.group, TIDE_FOREVER));
	CHECK_OK(tide_group_wait(plan.stage, TIDE_FOREVER));
}

static void act(unsigned int actor)
{
	if (plan.flooded && actor == 0)
		submit_a_flood(actor);
	/* Others would resize the pool, and too few dead tasks would pile up for a sweep. */
	if (opens_with_burst && actor == 0)
		submit_and_cancel_a_burst(actor, &bursts_submitted);
	else if (opens_with_burst)
		latch_wait(&bursts_submitted, 1);
	for (unsigned int step = 0; step < plan.steps; step++) {
		uint64_t choice = roll(100);

		if (use_a_feature(actor))
			continue;
		if (one_in(4000))
			submit_and_cancel_a_burst(actor, &bursts_submitted);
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
	linger(actor);
}

static void roll_features(void)
{
	static unsigned int rounds;
	uint64_t quarters = roll(5);

	opens_with_burst = rounds % 4 == 1;
	plan.flooded = rounds++ % 8 == 0;
	for (int feature = 0; feature < FEATURES; feature++)
		plan.uses[feature] = roll(4) < quarters;
}

static void open_pool(void)
{
	plan.serial = !plan.lasting && one_in(4);
	for (int outcome = 0; outcome < OUTCOMES; outcome++)
		outcomes[outcome] = 0;
	omens.quiesce = omens.closure = 0;
	config = roll_config();
	pool_open(config.core_threads, config.max_threads, config.queue_capacity);
}

static void audit(const struct tide_stats *last)
{
	uint64_t counted[OUTCOMES] = { [TIDE_COMPLETED] = items_close() };

	CHECK_EQ(tide_group_dropped(plan.group), ledger_dropped(MAIN_GROUP));
	CHECK_EQ(tide_group_dropped(plan.stage), ledger_dropped(STAGE_GROUP));
	ledger_audit(counted, plan.serial);
	for (int outcome = 0; outcome < OUTCOMES; outcome++) {
		outcomes[outcome] += counted[outcome];
		pool_paths[outcome].hits += counted[outcome];
	}
	if (!last)
		return;
	CHECK_EQ(last->parked + last->blocked_workers, 0);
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
	CHECK_OK(tide_group_create(&plan.stage));
	dispatcher_start();
	items_open();
	done_with_pool.count = bursts_submitted.count = 0;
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
	dispatcher_stop();
	audit(watched ? &last : NULL);
	tide_group_release(plan.group);
	tide_group_release(plan.stage);
}

static bool end_pool(struct tide_stats *last)
{
	bool watched = one_in(2);

	if (plan.uses[PAUSES] && one_in(4))
		set_paused(true);
	if (watched || one_in(2))
		shut_down();
	if (!peek(&omens.quiesce))
		tally(&omens.closure, 1); /* the destroy drains it */
	if (watched) {
		CHECK_OK(wait_terminated(NULL));
		*last = stats();
		check_tenants_at_rest();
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
	roll_features();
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

	/* A task that was still queued may have set an item going again. */
	for (int pass = 0; pass < 2; pass++) {
		items_cancel();
		pool_wait_idle();
	}
	*last = stats();
	CHECK_EQ(last->active + last->queued + last->blocked_submitters, 0);
	check_tenants_at_rest();
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_EQ(timing.oldest_queued + timing.longest_running, 0);
	return true;
}

static void play_with_the_same_pool(void)
{
	roll_features();
	play(let_pool_rest);
}

/* What only a destroy would give back piles up here, and shows in the resident memory. */
TEST(one_pool_lasts_in_flat_memory)
{
	plan.lasting = plan.flaky_hooks = plan.scarce = true;
	pool_paths[TIDE_ABANDONED].optional = pool_paths[TOO_LATE].optional = true;
	pool_paths[JOINED_QUIESCE].optional = pool_paths[WORK_TOO_LATE].optional = true;
	torture(&(struct ordeal){ .round = play_with_the_same_pool,
				  .paths = pool_paths,
				  .open = open_pool,
				  .close = pool_close });
}
