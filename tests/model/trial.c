/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "subject.h"
#include "trial.h"

#define NO_TASK (-1)

/* How long a worker that is due to time out may sleep before it does. */
#define TIMER_PATIENCE TIDE_SEC(5)

static const struct sequence *_Atomic on_trial;

static void print_on_trial(void)
{
	sequence_print(on_trial);
}

static void compare(struct verdict *verdict, int task, const char *what, intmax_t real,
		    intmax_t modelled)
{
	char whose[32] = "";

	if (real == modelled || verdict->difference[0])
		return;
	if (task != NO_TASK)
		snprintf(whose, sizeof(whose), " of submit %d", task + 1);
	snprintf(verdict->difference, sizeof(verdict->difference),
		 "%s%s is %jd, and the model has %jd", what, whose, real, modelled);
}

/* A worker that could not be spared offers to leave again a moment later, and sleeps till then. */
static struct tide_stats stats_at_rest(const struct model *model)
{
	int64_t deadline = now() + TIMER_PATIENCE;

	while (!model->config.keep_alive && stats().threads > model->stats.threads &&
	       now() < deadline) {
		sleep_for(TIDE_MS(1));
		await_quiet();
	}
	return stats();
}

static void compare_stats(struct verdict *verdict, const struct model *model)
{
	struct tide_stats real = stats_at_rest(model);

#define COMPARE(field) \
	compare(verdict, NO_TASK, #field, (intmax_t)real.field, (intmax_t)model->stats.field)
	COMPARE(core_threads);
	COMPARE(max_threads);
	COMPARE(queue_capacity);
	COMPARE(accepted);
	COMPARE(overflowed);
	COMPARE(rejected);
	COMPARE(blocked_submitters);
	COMPARE(threads);
	COMPARE(peak_threads);
	COMPARE(active);
	COMPARE(queued);
	COMPARE(parked);
	COMPARE(queue_remaining);
	COMPARE(caller_ran);
	COMPARE(completed);
	COMPARE(discarded);
	COMPARE(cancelled);
	COMPARE(expired);
	COMPARE(abandoned);
	COMPARE(thread_failures);
	COMPARE(state);
#undef COMPARE
}

static void compare_task(struct verdict *verdict, int number, struct subject_task *real,
			 const struct model_task *task)
{
	bool ended = task->phase == PHASE_ENDED;
	bool completed = ended && task->outcome == TIDE_COMPLETED;
	bool reported = ended && !(completed && task->traits.kind == TASK_BARE);
	enum tide_outcome outcome = task->outcome;

	compare(verdict, number, "the result", real->result, task->result);
	compare(verdict, number, "the count of runs", runs(&real->job),
		completed || task->phase == PHASE_RUNNING);
	compare(verdict, number, "the count of callbacks", reports(&real->job), reported);
	compare(verdict, number, "the count of callbacks with the right outcome",
		real->job.reported[task->outcome], reported);
	compare(verdict, number, "tide_should_stop()", real->job.told_to_stop,
		completed && task->told_to_stop);
	if (real->result == STILL_BLOCKED)
		return;
	compare(verdict, number, "having a future", real->future != NULL, model_has_future(task));
	if (!real->future)
		return;
	compare(verdict, number, "the wait for the future",
		tide_future_wait(real->future, TIDE_NOWAIT, &outcome), ended ? 0 : -ETIMEDOUT);
	compare(verdict, number, "the outcome", outcome, task->outcome);
}

static void compare_item(struct verdict *verdict, struct subject_item *real,
			 const struct model_item *item)
{
	compare(verdict, NO_TASK, "an item's count of runs", runs(&real->job), item->runs);
	if (!item->running)
		compare(verdict, NO_TASK, "an item's tide_should_stop()", real->job.told_to_stop,
			item->told_to_stop);
}

static void compare_pause(struct verdict *verdict, const struct model *model)
{
	int standstill = model_running(model) ? -ETIMEDOUT : 0;

	if (model->stats.state == TIDE_RUNNING)
		compare(verdict, NO_TASK, "tide_pool_wait_paused()",
			tide_pool_wait_paused(pool, TIDE_NOWAIT),
			model->config.paused ? standstill : -EINVAL);
}

static void compare_all(struct verdict *verdict, struct subject *subject, const struct model *model)
{
	int group_empty = 0;

	/* Before the waits, since a wait starts workers that are missing. */
	compare_stats(verdict, model);
	for (unsigned int i = 0; i < model->task_count; i++) {
		const struct model_task *task = &model->tasks[i];

		compare_task(verdict, (int)i, &subject->tasks[i], task);
		if (model_is_held(task) && task->traits.kind != TASK_BARE &&
		    task->traits.tie != TIE_MEMBER)
			group_empty = -ETIMEDOUT;
	}
	for (unsigned int i = 0; i < ITEMS; i++)
		compare_item(verdict, &subject->items[i], &model->items[i]);
	compare_pause(verdict, model);
	compare(verdict, NO_TASK, "the wait for the stage",
		tide_group_wait(subject->stage, TIDE_NOWAIT),
		model_stage_is_empty(model) ? 0 : -ETIMEDOUT);
	compare(verdict, NO_TASK, "tide_group_dropped()",
		(intmax_t)tide_group_dropped(subject->stage), (intmax_t)model->stage_dropped);
	compare(verdict, NO_TASK, "tide_group_wait()", tide_group_wait(subject->group, TIDE_NOWAIT),
		group_empty);
	compare(verdict, NO_TASK, "tide_pool_wait_idle()", tide_pool_wait_idle(pool, TIDE_NOWAIT),
		model_is_idle(model) ? 0 : -ETIMEDOUT);
	compare(verdict, NO_TASK, "tide_pool_wait_terminated()",
		tide_pool_wait_terminated(pool, TIDE_NOWAIT),
		model->stats.state == TIDE_TERMINATED ? 0 : -ETIMEDOUT);
}

bool trial_passes(const struct sequence *sequence, struct verdict *verdict)
{
	struct subject *subject;
	struct model model;

	*verdict = (struct verdict){ 0 };
	on_trial = sequence;
	test_set_fixture(NULL, print_on_trial);
	test_progress();
	model_init(&model);
	subject = subject_open(&model.config);

	while (verdict->steps < sequence->length && !verdict->difference[0]) {
		const struct step *step = &sequence->steps[verdict->steps++];
		struct prediction prediction = model_apply(&model, step);

		if (prediction.skipped)
			continue;
		compare(verdict, NO_TASK, "the call's result",
			subject_apply(subject, step, &prediction, &model.config),
			prediction.result);
		compare_all(verdict, subject, &model);
	}

	compare(verdict, NO_TASK, "terminating after a drain", subject_close(subject), true);
	test_set_fixture(NULL, NULL);
	return !verdict->difference[0];
}
