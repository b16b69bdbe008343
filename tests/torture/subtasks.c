/* SPDX-License-Identifier: MIT */
/* The pool's torture: tasks that block, that wait for subtasks, and that are in the way of those. */
#include "play.h"

#define CHILDREN 6

struct family {
	struct ticket *children[CHILDREN];
	size_t count;
	const struct node *call; /* if a piece submitted them */
	bool in_task;
	struct tide_group *group; /* NULL for lack of memory */
	uint64_t name;		  /* of that group; its key follows from it */
};

_Thread_local struct wait waiting;

/* The child that this thread is submitting. */
static _Thread_local const struct ticket *offered;

static struct wait leave_wait(void)
{
	struct wait outer = waiting;

	CHECK(!outer.runs_nothing);
	waiting = (struct wait){ 0 };
	return outer;
}

struct wait enter_task(const struct ticket *ticket)
{
	const struct family *family = ticket->family;
	struct wait outer = leave_wait();

	if (outer.awaited) {
		CHECK(family == outer.awaited);
		hit(&pool_paths[tide_worker_data() ? RAN_ON_WAITER : RAN_ON_ACTOR]);
	} else if (ticket == offered) {
		CHECK(!ticket->may_park);
		hit(&pool_paths[SUBTASK_RAN_INLINE]);
	} else if (outer.call) {
		CHECK(family && is_inside(family->call, outer.call));
		hit(&pool_paths[RAN_FOR_PIECE]);
	} else {
		CHECK(tide_worker_data() || !ticket->may_park);
	}
	return outer;
}

struct wait enter_item(const void *item)
{
	struct wait outer = leave_wait();

	CHECK(!outer.call);
	if (outer.awaited) {
		CHECK(item == outer.awaited);
		hit(&pool_paths[RAN_ON_FLUSHER]);
	}
	return outer;
}

/* Members come first, so that no member is behind a follower of its group by their key. */
static void submit_child(struct family *family, struct ticket *ticket, bool is_member)
{
	struct tide_task task = roll_unrelated_task(ticket);
	int error;

	ticket->family = family;
	ticket->from_outside = !family->in_task;
	if (family->in_task && one_in(2))
		task.submit_timeout = 0; /* the pool's policy */
	if (family->group && is_member) {
		task.group = family->group;
		ticket->group = family->name;
	} else if (family->group && plan.uses[STAGES] && one_in(2)) {
		task.after = family->group;
		ticket->after = family->name;
	}
	if (plan.uses[KEYS] && one_in(2)) {
		task.key = ticket->key = family->name << 32;
		ticket->key_limit = 1;
	}
	ticket->may_park = task.delay || task.key || task.after;
	offered = ticket;
	error = tide_submit_task(pool, &task, &ticket->future);
	offered = NULL;
	if (was_accepted(ticket, error))
		family->children[family->count++] = ticket;
	else
		hit(&pool_paths[SUBTASK_REFUSED]);
}

/* The youngest first, since it depends on the most others. */
static void await_family(struct family *family)
{
	struct wait outer = waiting;

	waiting.runs_nothing = true;
	if (family->count && one_in(8))
		await_task(family->children[roll(family->count)], roll_timeout(true));
	waiting.runs_nothing = !family->in_task && !tide_worker_data();
	waiting.awaited = family;
	if (family->group && one_in(2))
		CHECK_OK(tide_group_wait(family->group, TIDE_FOREVER));
	for (size_t i = family->count; i--;) {
		await_task(family->children[i], TIDE_FOREVER);
		if (family->children[i]->outcomes_seen & 1u << TIDE_DISCARDED)
			hit(&pool_paths[SUBTASK_DISCARDED]);
	}
	waiting = outer;
}

void wait_for_subtasks(const struct node *call, bool in_task)
{
	size_t wanted = 1 + roll(one_in(4) ? CHILDREN : 2), members = roll(wanted + 1);
	struct family family = { .name = moment(), .call = call, .in_task = in_task };
	struct ticket *ticket;

	if (members && tide_group_create(&family.group))
		CHECK(plan.scarce);
	for (size_t i = 0; i < wanted && (ticket = issue(0, true)); i++)
		submit_child(&family, ticket, i < members);
	if (family.count && one_in(8))
		cancel_task(family.children[roll(family.count)]);
	await_family(&family);
	for (size_t i = 0; i < family.count; i++)
		tide_future_release(family.children[i]->future);
	tide_group_release(family.group);
}

static void wait_for_something(void)
{
	if (plan.uses[WORK] && one_in(3))
		flush_an_item();
	else
		wait_for_subtasks(NULL, true);
}

/* Of workers, in tasks that no other waits for. None needs another worker to come free. */
static _Atomic uint64_t waits;

static void outlast_waits(void)
{
	sleep_for((int64_t)roll(TIDE_MS(0.1)));
	if (peek(&waits))
		hit(&pool_paths[OUTLASTED_WAITS]);
	AWAIT(!peek(&waits));
}

static void wait_among_hogs(void)
{
	tally(&waits, 1);
	wait_for_something();
	tally(&waits, -1);
}

static void wait_under_lock(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	if (pthread_mutex_trylock(&mutex)) {
		hit(&pool_paths[MET_LOCK]);
		CHECK_OK(pthread_mutex_lock(&mutex));
	}
	wait_among_hogs();
	CHECK_OK(pthread_mutex_unlock(&mutex));
}

void wait_or_hog(void)
{
	if (!plan.uses[HOGS] || !tide_worker_data())
		wait_for_something();
	else if (one_in(4))
		outlast_waits();
	else if (one_in(2))
		wait_under_lock();
	else
		wait_among_hogs();
}

void block_for_a_while(void)
{
	hit(&pool_paths[BLOCKED]);
	tide_blocking_begin();
	sleep_for((int64_t)roll(TIDE_MS(0.1)));
	if (!one_in(8))
		tide_blocking_end();
}
