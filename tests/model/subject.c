/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <unistd.h>

#include "subject.h"

#define NEVER_DUE TIDE_SEC(3600)

int (*subject_cancel)(struct tide_future *future) = tide_future_cancel;

static int submit(void *arg);

/* Each permit sends the task on an errand, or else finishes it. */
static void serve(struct subject_task *task)
{
	latch_add(&task->job.started, 1);
	for (unsigned int permits = 1;; permits++) {
		latch_wait(&task->job.permits, permits);
		if (!task->errand)
			break;
		task->errand->result = submit(task->errand);
		task->errand = NULL;
		latch_add(&task->errands_done, 1);
	}
	task->job.told_to_stop = tide_should_stop();
}

/* On the main thread, which is where TIDE_CALLER_RUNS puts it, nobody could finish it. */
static void latched(void *job)
{
	if (gettid() == getpid())
		run(job);
	else
		serve(job);
}

static void on_drop(void *context, tide_fn *fn, void *job, enum tide_outcome why)
{
	(void)context;
	CHECK(fn == latched);
	report(job, why);
}

static int on_overflow(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK(task->fn == latched);
	return HOOK_RESULT;
}

struct subject *subject_open(const struct tide_config *settings)
{
	struct subject *subject = calloc(1, sizeof(*subject));
	struct tide_config hooked = *settings;

	CHECK(subject != NULL);
	hooked.on_drop = on_drop;
	hooked.on_overflow = on_overflow;
	CHECK_OK(tide_pool_create(&pool, &hooked));
	CHECK_OK(tide_group_create(&subject->group));
	CHECK_OK(tide_group_create(&subject->stage));
	return subject;
}

static struct tide_task describe(struct subject_task *task)
{
	const struct traits *traits = &task->traits;
	struct tide_task tracked = task_for(&task->job);

	tracked.fn = latched;
	tracked.group = traits->tie == TIE_MEMBER ? task->subject->stage : task->subject->group;
	tracked.after = traits->tie == TIE_FOLLOWER ? task->subject->stage : NULL;
	tracked.delay = traits->tie == TIE_DELAYED ? NEVER_DUE : 0;
	tracked.submit_timeout = traits->kind == TASK_NOWAIT ? TIDE_NOWAIT : 0;
	tracked.queue_timeout = traits->kind == TASK_EXPIRING ? 1 : 0;
	tracked.priority = traits->priority;
	tracked.key = traits->key;
	tracked.key_limit = traits->key_limit;
	return tracked;
}

static int submit(void *arg)
{
	struct subject_task *task = arg;
	struct tide_task tracked = describe(task);

	if (task->traits.kind == TASK_BARE)
		return tide_submit(pool, latched, &task->job);
	return tide_submit_task(pool, &tracked, &task->future);
}

static int start_submit(struct subject_task *task, bool may_block)
{
	task->result = may_block ? STILL_BLOCKED : submit(task);
	if (may_block)
		call_start(&task->submitter, submit, task);
	return 0;
}

static int submit_inside(struct subject_task *submitter, struct subject_task *task)
{
	unsigned int done = submitter->errands_done.count;

	submitter->errand = task;
	release(&submitter->job, 1);
	latch_wait(&submitter->errands_done, done + 1);
	return 0;
}

static int submit_batch(struct subject_task *tasks, unsigned int count, bool may_block)
{
	struct tide_task batch[BATCH_MAX];
	int result;

	for (unsigned int i = 0; i < count; i++)
		batch[i] = describe(&tasks[i]);
	batch[0].submit_timeout = may_block ? TIDE_NOWAIT : 0;
	result = tide_submit_all(pool, batch, count);
	for (unsigned int i = 0; i < count; i++)
		tasks[i].result = result;
	return 0;
}

static int use_item(struct subject *subject, enum step_kind kind, unsigned int number)
{
	struct subject_item *item = &subject->items[number];
	struct tide_task task = TIDE_TASK_INIT;
	int error;

	if (kind == STEP_WORK_FINISH) {
		release(&item->job, 1);
		return 0;
	}
	if (kind == STEP_WORK_FLUSH)
		return item->work ? tide_work_flush(item->work, TIDE_NOWAIT) : 0;
	if (kind == STEP_WORK_CANCEL)
		return item->work ? tide_work_cancel(item->work, TIDE_NOWAIT) : 0;
	task.fn = hold;
	task.arg = &item->job;
	task.priority = item_priority(number);
	error = item->work ? 0 : tide_work_create(&item->work, pool, &task);
	if (error)
		return error;
	return kind == STEP_WORK_QUEUE ? tide_work_queue(item->work)
				       : tide_work_schedule(item->work, NEVER_DUE, 0);
}

static int call(struct subject *subject, const struct step *step, const struct prediction *names,
		const struct tide_config *settings)
{
	static const uint64_t fields[STEP_KINDS] = {
		[STEP_OVERFLOW] = TIDE_SET_OVERFLOW,
		[STEP_GROWTH] = TIDE_SET_GROWTH,
		[STEP_KEEP_ALIVE] = TIDE_SET_KEEP_ALIVE,
		[STEP_CORE_TIMEOUT] = TIDE_SET_CORE_TIMEOUT,
		[STEP_RESERVE] = TIDE_SET_HIGH_RESERVE,
		[STEP_PAUSE] = TIDE_SET_PAUSED,
	};
	struct subject_task *task = &subject->tasks[names->task];
	const unsigned int *args = step->args;

	for (unsigned int i = 0; i < step_task_count(step); i++) {
		task[i].subject = subject;
		task[i].traits = step_traits(step, i);
	}
	switch (step->kind) {
	case STEP_SUBMIT:
	case STEP_SCHEDULE:
		return start_submit(task, settings->overflow == TIDE_BLOCK);
	case STEP_SUBMIT_INSIDE:
		return submit_inside(&subject->tasks[names->submitter], task);
	case STEP_BATCH:
		return submit_batch(task, step_task_count(step), settings->overflow == TIDE_BLOCK);
	case STEP_FINISH:
		release(&task->job, 1);
		return 0;
	case STEP_CANCEL_QUEUED:
	case STEP_CANCEL_ANY:
		return subject_cancel(task->future);
	case STEP_RESIZE:
		return tide_pool_resize(pool, args[0], args[1], step_capacity(step));
	case STEP_PRESTART:
		return tide_pool_prestart(pool);
	case STEP_TRIM:
		return tide_pool_trim(pool);
	case STEP_SHUTDOWN:
		return tide_pool_shutdown(pool, (enum tide_shutdown)args[0]);
	case STEP_QUIESCE:
		return tide_pool_shutdown(pool, TIDE_QUIESCE);
	case STEP_ENTER:
		return tide_group_enter(subject->stage);
	case STEP_LEAVE:
		return tide_group_leave(subject->stage);
	case STEP_CANCEL_STAGE:
		return tide_group_cancel(subject->stage);
	default:
		return fields[step->kind] ? tide_pool_configure(pool, settings, fields[step->kind])
					  : use_item(subject, step->kind, args[0]);
	}
}

/* False if a submitter is still blocked. */
static bool come_to_rest(struct subject *subject)
{
	bool all_returned = true;

	await_quiet();
	for (struct subject_task *task = subject->tasks; task < subject->tasks + TASKS_MAX;
	     task++) {
		if (task->result == STILL_BLOCKED && task->submitter.returned)
			task->result = call_join(&task->submitter);
		all_returned &= task->result != STILL_BLOCKED;
	}
	return all_returned;
}

int subject_apply(struct subject *subject, const struct step *step, const struct prediction *names,
		  const struct tide_config *settings)
{
	int result = call(subject, step, names, settings);

	come_to_rest(subject);
	return result;
}

bool subject_close(struct subject *subject)
{
	for (unsigned int i = 0; i < TASKS_MAX; i++)
		release_all(&subject->tasks[i].job);
	for (unsigned int i = 0; i < ITEMS; i++)
		release_all(&subject->items[i].job);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	while (!tide_group_leave(subject->stage))
		;
	CHECK_OK(tide_group_cancel(subject->stage)); /* a key may have closed a cycle */
	if (!come_to_rest(subject) || tide_pool_wait_terminated(pool, TIDE_NOWAIT))
		return false;

	CHECK_OK(tide_pool_destroy(pool));
	for (unsigned int i = 0; i < TASKS_MAX; i++)
		tide_future_release(subject->tasks[i].future);
	for (unsigned int i = 0; i < ITEMS; i++)
		tide_work_release(subject->items[i].work);
	tide_group_release(subject->stage);
	tide_group_release(subject->group);
	free(subject);
	return true;
}
