/* SPDX-License-Identifier: MIT */
/*
 * The pool's torture: what goes into a task. Tasks in the stage never share a key with tasks that
 * come after it, since that could be a cycle.
 */
#include "play.h"

/* SOLE_KEY and the next may be a follower's, and the third a member's of the stage. */
#define FOLLOWERS_KEY (SOLE_KEY + 1)
#define MEMBERS_KEY SHARED_KEYS

const char task_label[] = "torture";

static void roll_groups(struct tide_task *task, struct ticket *ticket)
{
	if (plan.uses[STAGES] && one_in(6)) {
		task->group = plan.stage;
		ticket->group = STAGE_GROUP;
		return;
	}
	if (one_in(3)) {
		task->group = plan.group;
		ticket->group = MAIN_GROUP;
	}
	if (plan.uses[STAGES] && one_in(6)) {
		task->after = plan.stage;
		ticket->after = STAGE_GROUP;
	}
}

static uint64_t roll_key(const struct ticket *ticket)
{
	if (one_in(4))
		return moment() << 32; /* one of its own */
	if (ticket->group == STAGE_GROUP)
		return MEMBERS_KEY;
	return SOLE_KEY + roll(ticket->after ? FOLLOWERS_KEY : MEMBERS_KEY);
}

static void roll_schedule(struct tide_task *task, struct ticket *ticket)
{
	if (plan.uses[DELAYS] && one_in(6)) {
		task->delay = 1 + (int64_t)roll(one_in(2) ? TIDE_MS(0.3) : TIDE_MS(0.01));
		ticket->due = now() + task->delay;
	}
	if (plan.uses[KEYS] && one_in(3)) {
		task->key = ticket->key = roll_key(ticket);
		task->key_limit = (uint32_t)roll(task->key == SOLE_KEY ? 2 : 4);
	}
	if (plan.uses[PRIORITIES])
		task->priority = ticket->priority = TIDE_PRIORITY_LOW + (int)roll(3);
	ticket->key_limit = task->key_limit ? task->key_limit : 1;
	ticket->may_park = task->delay || task->key || task->after;
}

static void roll_tenant(struct tide_task *task, struct ticket *ticket)
{
	if (!plan.uses[TENANTS] || one_in(4))
		return;
	task->tenant = ticket->tenant = one_in(8) ? moment() << 32 : 1 + roll(SHARED_TENANTS);
	if (one_in(8))
		task->weight = one_in(8) ? UINT32_MAX : (uint32_t)roll(10);
}

struct tide_task roll_task(struct ticket *ticket)
{
	struct tide_task task = TIDE_TASK_INIT;

	ticket->has_done = one_in(2);
	ticket->has_inbox = ticket->has_done && plan.uses[INBOX] && one_in(2);
	task.fn = task_main;
	task.arg = ticket;
	if (ticket->has_done)
		task.done = ticket->has_inbox ? dispatched : task_done;
	task.inbox = ticket->has_inbox ? plan.inbox : NULL;
	task.label = one_in(8) ? task_label : NULL;
	task.submit_timeout = one_in(4) ? roll_timeout(false) : 0;
	task.queue_timeout = one_in(4) ? 1 + (int64_t)roll(TIDE_MS(0.2)) : 0;
	roll_groups(&task, ticket);
	roll_schedule(&task, ticket);
	roll_tenant(&task, ticket);
	return task;
}

struct tide_task roll_unrelated_task(struct ticket *ticket)
{
	struct tide_task task = roll_task(ticket);

	task.submit_timeout = roll_timeout(true);
	task.key = ticket->key = 0;
	task.key_limit = 0;
	task.group = task.after = NULL;
	ticket->group = ticket->after = NO_GROUP;
	ticket->may_park = task.delay;
	return task;
}
