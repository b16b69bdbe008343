/* SPDX-License-Identifier: MIT */
/*
 * Every call at once. In each round, actors submit, cancel, wait and change the settings of one
 * pool, and may shut it down. They go on using its futures and its group while it is destroyed.
 */
#include <string.h>

#include "ledger.h"
#include "torture.h"

#define ACTORS 4
#define THREADS_MAX 6
#define STEPS_MAX 600

enum {
	REFUSED = OUTCOMES,
	TIMED_OUT,
	WOULD_DEADLOCK,
	TOO_LATE,
	HANDED_OVER,
	RAN_INLINE,
	CANCELLED_RUNNING,
	CANCELLED_IN_DESTROY,
	WORKER_EXITED,
	HOOK_FAILED,
	PATHS
};

static struct path paths[PATHS + 1] = {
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
};

/* Set before the actors start. */
static struct {
	unsigned int steps;
	bool serial; /* one worker at most, so that the order shows */
	bool flaky_hooks;
	struct tide_group *group;
} plan;

/* Tickets with a future, for anyone to take. */
static struct ticket *_Atomic shelf[8];

static struct latch done_with_pool;
static atomic_bool destroyed;
static atomic_int live_workers;
static _Atomic size_t order_floors[ACTORS];

static void submit(bool nested, unsigned int actor);

static void shelve(struct ticket *ticket, size_t slot)
{
	struct ticket *displaced = atomic_exchange(&shelf[slot], ticket);

	if (displaced)
		tide_future_release(displaced->future);
}

static void cancel(struct ticket *ticket)
{
	int error = tide_future_cancel(ticket->future);

	if (!error) {
		CHECK(!ticket->cancelled);
		ticket->cancelled = true;
		if (done_with_pool.count == ACTORS)
			hit(&paths[CANCELLED_IN_DESTROY]);
	} else if (error == -EBUSY) {
		ticket->found_running = true;
		hit(&paths[CANCELLED_RUNNING]);
	} else {
		CHECK_EQ(error, -EALREADY);
	}
}

static void await(struct ticket *ticket, int64_t timeout)
{
	enum tide_outcome outcome;
	int error = tide_future_wait(ticket->future, timeout, &outcome);

	if (error) {
		CHECK(error == -ETIMEDOUT && timeout != TIDE_FOREVER);
		return;
	}
	CHECK_EQ(ticket_outcome(ticket), outcome);
	ticket->outcomes_seen |= 1u << outcome;
}

static void use_a_future(bool in_task)
{
	size_t slot = roll(ARRAY_SIZE(shelf));
	struct ticket *ticket = atomic_exchange(&shelf[slot], NULL);

	if (!ticket)
		return;
	if (in_task || one_in(2))
		cancel(ticket);
	else
		await(ticket, roll_timeout(!one_in(8)));
	shelve(ticket, slot);
}

static void check_order(const struct ticket *ticket)
{
	size_t number = ticket_number(ticket);

	CHECK_GE(number, atomic_exchange_explicit(&order_floors[ticket->actor], number,
						  memory_order_relaxed));
}

static void task_main(void *arg)
{
	struct ticket *ticket = arg;
	bool was_queued = !ticket->nested && tide_worker_data();

	if (!tide_worker_data())
		hit(&paths[RAN_INLINE]);
	if (was_queued && plan.serial)
		check_order(ticket);
	dawdle();
	if (one_in(8))
		submit(true, 0);
	if (one_in(16))
		use_a_future(true);
	ticket_run(ticket);
	if (was_queued && one_in(200)) {
		hit(&paths[WORKER_EXITED]);
		pthread_exit(NULL);
	}
}

static void note_refusal(int error, bool nested)
{
	if (error == -EAGAIN)
		hit(&paths[REFUSED]);
	else if (error == -ETIMEDOUT)
		hit(&paths[TIMED_OUT]);
	else if (error == -ESHUTDOWN)
		hit(&paths[TOO_LATE]);
	else if (error == -EDEADLK && nested)
		hit(&paths[WOULD_DEADLOCK]);
	else
		CHECK_EQ(error, -EXFULL); /* from on_overflow() */
}

static int submit_in_full(struct ticket *ticket)
{
	struct tide_task task = TIDE_TASK_INIT;

	ticket->has_done = one_in(2);
	task.fn = task_main;
	task.arg = ticket;
	task.done = ticket->has_done ? ticket_report : NULL;
	task.group = one_in(3) ? plan.group : NULL;
	task.submit_timeout = one_in(4) ? roll_timeout(false) : 0;
	task.queue_timeout = one_in(4) ? 1 + (int64_t)roll(TIDE_MS(0.2)) : 0;
	return tide_submit_task(pool, &task, one_in(4) ? NULL : &ticket->future);
}

static void submit(bool nested, unsigned int actor)
{
	struct ticket *ticket = ticket_issue();
	int error;

	if (!ticket)
		return;
	ticket->nested = nested;
	ticket->actor = actor;
	error = one_in(3) ? tide_submit(pool, task_main, ticket) : submit_in_full(ticket);
	if (error) {
		CHECK(!ticket->future);
		note_refusal(error, nested);
		return;
	}
	ticket_accept(ticket);
	if (ticket->future)
		shelve(ticket, roll(ARRAY_SIZE(shelf)));
}

static int on_thread_start(void *context, void **worker_data)
{
	(void)context;
	if (plan.flaky_hooks && one_in(4)) {
		hit(&paths[HOOK_FAILED]);
		return -EIO;
	}
	*worker_data = &plan;
	live_workers++;
	return 0;
}

static void on_thread_stop(void *context, void *worker_data)
{
	(void)context;
	CHECK(worker_data == &plan);
	dawdle();
	live_workers--;
}

static void on_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	CHECK(fn == task_main && !((struct ticket *)arg)->has_done);
	dawdle();
	ticket_report(arg, why);
}

static int on_overflow(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK(task->fn == task_main);
	hit(&paths[HANDED_OVER]);
	return -EXFULL;
}

static struct tide_config roll_config(void)
{
	static const size_t capacities[] = { 0, 1, 2, 7, 64, 1000, TIDE_UNBOUNDED };
	static const int64_t keep_alives[] = { 0, TIDE_MS(0.05), TIDE_MS(1), TIDE_FOREVER };
	struct tide_config rolled = TIDE_CONFIG_INIT;

	rolled.max_threads = plan.serial ? 1 : 1 + (unsigned int)roll(THREADS_MAX);
	rolled.core_threads = (unsigned int)roll(rolled.max_threads + 1);
	rolled.queue_capacity = PICK(capacities);
	rolled.keep_alive = PICK(keep_alives);
	rolled.core_timeout = one_in(3);
	rolled.growth = (uint32_t)roll(TIDE_THREADS_FIRST + 1);
	rolled.overflow = (uint32_t)roll(TIDE_CUSTOM + 1);
	rolled.block_timeout = roll_timeout(false);
	rolled.queue_timeout = one_in(5) ? TIDE_MS(0.1) : TIDE_FOREVER;
	rolled.on_thread_start = on_thread_start;
	rolled.on_thread_stop = on_thread_stop;
	rolled.on_drop = on_drop;
	rolled.on_overflow = on_overflow;
	return rolled;
}

static void reconfigure(void)
{
	struct tide_config rolled = roll_config();
	uint64_t fields = roll(TIDE_SET_THREAD_HOOKS << 1);

	if (fields & (TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS))
		fields |= TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS;
	CHECK_OK(tide_pool_configure(pool, &rolled, fields));
}

static void check_wait(int error)
{
	CHECK(error == 0 || error == -ETIMEDOUT);
}

static void make_a_rare_call(void)
{
	int error;

	switch (roll(6)) {
	case 0:
		CHECK_OK(tide_pool_trim(pool));
		break;
	case 1:
		error = tide_pool_prestart(pool);
		CHECK(!error || error == -ESHUTDOWN || (error == -EIO && plan.flaky_hooks));
		break;
	case 2:
		check_wait(tide_pool_wait_idle(pool, roll_timeout(false)));
		break;
	case 3:
		check_wait(tide_group_wait(plan.group, roll_timeout(false)));
		break;
	case 4:
		CHECK_LE(stats().peak_threads, plan.serial ? 1 : THREADS_MAX);
		break;
	default:
		if (one_in(1 + plan.steps / 16))
			CHECK_OK(tide_pool_shutdown(pool, one_in(2) ? TIDE_DRAIN : TIDE_ABANDON));
	}
}

static void act(unsigned int actor)
{
	for (unsigned int step = 0; step < plan.steps; step++) {
		uint64_t choice = roll(100);

		if (choice < 76)
			submit(false, actor);
		else if (choice < 92)
			use_a_future(false);
		else if (choice < 97)
			reconfigure();
		else
			make_a_rare_call();
	}
	latch_add(&done_with_pool, 1);
	latch_wait(&done_with_pool, ACTORS);
	for (int step = 0; step < 20 || (!destroyed && step < 1000); step++) {
		use_a_future(false);
		dawdle();
	}
	CHECK_OK(tide_group_wait(plan.group, TIDE_FOREVER));
}

/* Returns whether the pool was seen to terminate, and then *@last has its statistics. */
static bool end_pool(struct tide_stats *last)
{
	bool watched = one_in(2);

	if (one_in(4))
		AWAIT(ledger_is_settled()); /* with no call that could mend a lost wake-up */
	if (watched || one_in(2))
		CHECK_OK(tide_pool_shutdown(pool, one_in(2) ? TIDE_DRAIN : TIDE_ABANDON));
	if (watched) {
		CHECK_OK(wait_terminated(NULL));
		*last = stats();
		pool_close();
	} else {
		pool_destroy();
	}
	CHECK_EQ(live_workers, 0);
	destroyed = true;
	return watched;
}

static void audit(const struct tide_stats *last)
{
	uint64_t outcomes[OUTCOMES] = { 0 };

	ledger_audit(outcomes);
	for (int outcome = 0; outcome < OUTCOMES; outcome++)
		paths[outcome].hits += outcomes[outcome];
	if (!last)
		return;
	CHECK_EQ(last->completed, outcomes[TIDE_COMPLETED]);
	CHECK_EQ(last->discarded, outcomes[TIDE_DISCARDED]);
	CHECK_EQ(last->cancelled, outcomes[TIDE_CANCELLED]);
	CHECK_EQ(last->expired, outcomes[TIDE_EXPIRED]);
	CHECK_EQ(last->abandoned, outcomes[TIDE_ABANDONED]);
}

static void open_round(void)
{
	plan.steps = 1 + (unsigned int)roll(one_in(2) ? STEPS_MAX : STEPS_MAX / 20);
	plan.serial = one_in(4);
	plan.flaky_hooks = one_in(8);
	CHECK_OK(tide_group_create(&plan.group));
	done_with_pool.count = 0;
	destroyed = false;
	memset(order_floors, 0, sizeof(order_floors));
	config = roll_config();
	pool_open(config.core_threads, config.max_threads, config.queue_capacity);
}

static void play_round(void)
{
	struct actor actors[ACTORS];
	struct tide_stats last;
	bool watched;

	open_round();
	actors_start(actors, ACTORS, act);
	latch_wait(&done_with_pool, ACTORS);
	watched = end_pool(&last);
	actors_join(actors, ACTORS);
	for (size_t slot = 0; slot < ARRAY_SIZE(shelf); slot++)
		shelve(NULL, slot);
	tide_group_release(plan.group);
	audit(watched ? &last : NULL);
}

TEST(every_task_has_exactly_one_outcome)
{
	torture(play_round, paths);
}
