/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <unistd.h>

#include "subject.h"

int (*subject_cancel)(struct tide_future *future) = tide_future_cancel;

/* On the main thread, which is where TIDE_CALLER_RUNS puts it, nobody could finish it. */
static void latched(void *job)
{
	if (gettid() == getpid())
		run(job);
	else
		hold(job);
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
	return subject;
}

static int submit(void *arg)
{
	struct subject_task *task = arg;
	struct tide_task tracked = task_for(&task->job);

	if (task->kind == TASK_BARE)
		return tide_submit(pool, latched, &task->job);
	tracked.fn = latched;
	tracked.group = task->subject->group;
	tracked.submit_timeout = task->kind == TASK_NOWAIT ? TIDE_NOWAIT : 0;
	tracked.queue_timeout = task->kind == TASK_EXPIRING ? 1 : 0;
	return tide_submit_task(pool, &tracked, &task->future);
}

static int start_submit(struct subject *subject, struct subject_task *task, enum task_kind kind,
			bool may_block)
{
	task->subject = subject;
	task->kind = kind;
	task->result = may_block ? STILL_BLOCKED : submit(task);
	if (may_block)
		call_start(&task->submitter, submit, task);
	return 0;
}

static int call(struct subject *subject, const struct step *step, struct subject_task *task,
		const struct tide_config *settings)
{
	static const uint64_t fields[STEP_KINDS] = {
		[STEP_OVERFLOW] = TIDE_SET_OVERFLOW,
		[STEP_GROWTH] = TIDE_SET_GROWTH,
		[STEP_KEEP_ALIVE] = TIDE_SET_KEEP_ALIVE,
		[STEP_CORE_TIMEOUT] = TIDE_SET_CORE_TIMEOUT,
	};
	const unsigned int *args = step->args;

	switch (step->kind) {
	case STEP_SUBMIT:
		return start_submit(subject, task, (enum task_kind)args[0],
				    settings->overflow == TIDE_BLOCK);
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
	default:
		return tide_pool_configure(pool, settings, fields[step->kind]);
	}
}

/* False if a submitter is still blocked. */
static bool come_to_rest(struct subject *subject)
{
	bool all_returned = true;

	await_quiet();
	for (struct subject_task *task = subject->tasks; task < subject->tasks + STEPS_MAX;
	     task++) {
		if (task->result == STILL_BLOCKED && task->submitter.returned)
			task->result = call_join(&task->submitter);
		all_returned &= task->result != STILL_BLOCKED;
	}
	return all_returned;
}

int subject_apply(struct subject *subject, const struct step *step, unsigned int task,
		  const struct tide_config *settings)
{
	int result = call(subject, step, &subject->tasks[task], settings);

	come_to_rest(subject);
	return result;
}

bool subject_close(struct subject *subject)
{
	for (unsigned int i = 0; i < STEPS_MAX; i++)
		release_all(&subject->tasks[i].job);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	if (!come_to_rest(subject) || tide_pool_wait_terminated(pool, TIDE_NOWAIT))
		return false;

	CHECK_OK(tide_pool_destroy(pool));
	for (unsigned int i = 0; i < STEPS_MAX; i++)
		tide_future_release(subject->tasks[i].future);
	tide_group_release(subject->group);
	free(subject);
	return true;
}
