/* SPDX-License-Identifier: MIT */
#include <limits.h>

#include "model.h"

#define NO_TRIM UINT_MAX
#define SKIPPED ((struct prediction){ .skipped = true })

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t most(size_t a, size_t b)
{
	return a > b ? a : b;
}

static size_t excess(size_t a, size_t b)
{
	return a > b ? a - b : 0;
}

bool model_has_future(const struct model_task *task)
{
	return task->kind != TASK_BARE && task->phase >= PHASE_QUEUED;
}

bool model_is_held(const struct model_task *task)
{
	return task->phase == PHASE_QUEUED || task->phase == PHASE_RUNNING;
}

static bool is_running(const struct model_task *task)
{
	return task->phase == PHASE_RUNNING;
}

static bool is_blocked(const struct model_task *task)
{
	return task->phase == PHASE_BLOCKED;
}

static bool is_cancellable(const struct model_task *task)
{
	return task->phase == PHASE_QUEUED && model_has_future(task);
}

static bool will_expire(const struct model_task *task)
{
	return task->phase == PHASE_QUEUED && task->kind == TASK_EXPIRING;
}

static unsigned int count(const struct model *model, bool (*qualifies)(const struct model_task *))
{
	unsigned int found = 0;

	for (unsigned int i = 0; i < model->task_count; i++)
		found += qualifies(&model->tasks[i]);
	return found;
}

static struct model_task *pick(struct model *model, bool (*qualifies)(const struct model_task *),
			       unsigned int which)
{
	unsigned int total = count(model, qualifies), seen = 0;

	for (unsigned int i = 0; total && i < model->task_count; i++)
		if (qualifies(&model->tasks[i]) && seen++ == which % total)
			return &model->tasks[i];
	return NULL;
}

static struct model_task *oldest_queued(struct model *model)
{
	for (unsigned int i = 0; i < model->admitted_count; i++)
		if (model->tasks[model->admitted[i]].phase == PHASE_QUEUED)
			return &model->tasks[model->admitted[i]];
	return NULL;
}

static bool is_open(const struct model *model)
{
	return model->stats.state == TIDE_RUNNING;
}

/* Exact admission. */
static bool is_full(const struct model *model)
{
	size_t held = count(model, model_is_held);

	return held >= model->config.max_threads &&
	       held - model->config.max_threads >= model->config.queue_capacity;
}

/* Enough workers. */
static unsigned int workers_needed(const struct model *model)
{
	const struct tide_config *config = &model->config;
	size_t held = count(model, model_is_held), wanted = held;

	if (config->growth == TIDE_QUEUE_FIRST)
		wanted = most(least(held, most(config->core_threads, 1)),
			      excess(held, config->queue_capacity));
	return (unsigned int)least(wanted, config->max_threads);
}

static unsigned int workers_allowed(const struct model *model)
{
	if (!is_open(model) && !count(model, model_is_held))
		return 0;
	return (unsigned int)most(model->config.core_threads,
				  least(model->trim_to, model->config.max_threads));
}

static void start_workers(struct model *model, unsigned int threads)
{
	if (threads <= model->stats.threads)
		return;
	model->stats.threads = threads;
	model->stats.peak_threads = (unsigned int)most(model->stats.peak_threads, threads);
	model->trim_to = NO_TRIM;
}

static void enqueue(struct model *model, struct model_task *task)
{
	task->phase = PHASE_QUEUED;
	model->admitted[model->admitted_count++] = (unsigned int)(task - model->tasks);
}

static void admit(struct model *model, struct model_task *task)
{
	task->result = 0;
	model->stats.accepted++;
	enqueue(model, task);
}

static void refuse(struct model_task *task, int error)
{
	task->phase = PHASE_REFUSED;
	task->result = error;
}

static void end(struct model *model, struct model_task *task, enum tide_outcome outcome)
{
	struct tide_stats *stats = &model->stats;
	uint64_t *counters[] = { &stats->completed, &stats->discarded, &stats->cancelled,
				 &stats->expired, &stats->abandoned };

	task->phase = PHASE_ENDED;
	task->outcome = outcome;
	++*counters[outcome];
}

static bool idle_worker_times_out(const struct model *model)
{
	return !model->config.keep_alive &&
	       (model->config.core_timeout || model->stats.threads > model->config.core_threads);
}

/* One move of a worker that is between tasks. False if there is none to make. */
static bool move_worker(struct model *model)
{
	struct model_task *next = oldest_queued(model);
	unsigned int *threads = &model->stats.threads;
	bool surplus = *threads > workers_allowed(model);

	/* A trim is over when it has come down, or when the load has overtaken it. */
	if (!surplus)
		model->trim_to = NO_TRIM;
	if (*threads == count(model, is_running))
		return false;
	if (surplus && *threads <= workers_needed(model))
		model->trim_to = NO_TRIM;
	else if (surplus || (!next && idle_worker_times_out(model)))
		--*threads;
	else if (!next)
		return false;
	else if (next->kind == TASK_EXPIRING)
		end(model, next, TIDE_EXPIRED);
	else
		next->phase = PHASE_RUNNING;
	return true;
}

static void update_gauges(struct model *model)
{
	struct tide_stats *stats = &model->stats;
	size_t held = count(model, model_is_held), capacity = model->config.queue_capacity;

	stats->core_threads = model->config.core_threads;
	stats->max_threads = model->config.max_threads;
	stats->queue_capacity = capacity;
	stats->active = (unsigned int)least(held, stats->threads);
	stats->queued = held - stats->active;
	stats->queue_remaining =
		capacity == TIDE_UNBOUNDED ? TIDE_UNBOUNDED : excess(capacity, stats->queued);
	stats->blocked_submitters = count(model, is_blocked);
	if (!is_open(model) && !held)
		stats->state = TIDE_TERMINATED;
}

/* Everything that follows from a call, until nothing more does. */
static void come_to_rest(struct model *model)
{
	struct model_task *blocked = pick(model, is_blocked, 0);

	if (blocked && !is_open(model))
		refuse(blocked, -ESHUTDOWN);
	else if (blocked && !is_full(model))
		admit(model, blocked);
	start_workers(model, workers_needed(model));
	while (move_worker(model))
		;
	update_gauges(model);
}

static void accept_placeless(struct model *model, struct model_task *task)
{
	struct model_task *oldest = oldest_queued(model);
	const struct tide_config *config = &model->config;

	model->stats.accepted++;
	if (config->overflow == TIDE_CALLER_RUNS) {
		model->stats.caller_ran++;
		end(model, task, TIDE_COMPLETED);
	} else if (config->overflow == TIDE_DISCARD_OLDEST && oldest && config->queue_capacity) {
		end(model, oldest, TIDE_DISCARDED);
		enqueue(model, task);
	} else {
		end(model, task, TIDE_DISCARDED);
	}
}

static void overflow(struct model *model, struct model_task *task)
{
	uint32_t policy = task->kind == TASK_NOWAIT ? TIDE_REJECT : model->config.overflow;

	model->stats.overflowed++;
	if (policy == TIDE_REJECT || policy == TIDE_CUSTOM) {
		model->stats.rejected++;
		refuse(task, policy == TIDE_REJECT ? -EAGAIN : HOOK_RESULT);
	} else if (policy == TIDE_BLOCK) {
		task->phase = PHASE_BLOCKED;
		task->result = STILL_BLOCKED;
	} else {
		accept_placeless(model, task);
	}
}

/*
 * Of two blocked submitters, either may get a place. And a worker that drops expired tasks may
 * time out, or meet the task of the submitter who has started it or for whom it has made room.
 */
static bool submit_would_race(const struct model *model, enum task_kind kind)
{
	bool blocks = is_full(model) && model->config.overflow == TIDE_BLOCK && kind != TASK_NOWAIT;

	if (!model->config.keep_alive && count(model, will_expire) && !is_full(model))
		return true;
	if (count(model, is_blocked))
		return blocks || kind == TASK_EXPIRING;
	return blocks && (kind == TASK_EXPIRING || count(model, will_expire));
}

static struct prediction predict(struct model *model, struct model_task *task, int result)
{
	return (struct prediction){ .task = (unsigned int)(task - model->tasks), .result = result };
}

static struct prediction submit(struct model *model, enum task_kind kind)
{
	struct model_task *task = &model->tasks[model->task_count];

	if (submit_would_race(model, kind))
		return SKIPPED;
	model->task_count++;
	task->kind = kind;
	if (!is_open(model))
		refuse(task, -ESHUTDOWN);
	else if (is_full(model))
		overflow(model, task);
	else
		admit(model, task);
	return predict(model, task, 0);
}

static struct prediction finish(struct model *model, struct model_task *task)
{
	if (!task)
		return SKIPPED;
	task->told_to_stop |= model->abandoning;
	end(model, task, TIDE_COMPLETED);
	return predict(model, task, 0);
}

static struct prediction cancel(struct model *model, struct model_task *task)
{
	if (!task)
		return SKIPPED;
	if (task->phase == PHASE_ENDED)
		return predict(model, task, -EALREADY);
	if (task->phase == PHASE_RUNNING) {
		task->told_to_stop = true;
		return predict(model, task, -EBUSY);
	}
	end(model, task, TIDE_CANCELLED);
	return predict(model, task, 0);
}

static int resize(struct model *model, const struct step *step)
{
	if (!step->args[1] || step->args[0] > step->args[1])
		return -EINVAL;
	model->config.core_threads = step->args[0];
	model->config.max_threads = step->args[1];
	model->config.queue_capacity = step_capacity(step);
	return 0;
}

static int prestart(struct model *model)
{
	if (!is_open(model))
		return -ESHUTDOWN;
	start_workers(model, model->config.core_threads);
	return 0;
}

static void shut_down(struct model *model, enum tide_shutdown how)
{
	struct model_task *task;

	if (is_open(model))
		model->stats.state = TIDE_STOPPING;
	if (how == TIDE_DRAIN)
		return;
	model->abandoning = true;
	while ((task = oldest_queued(model)))
		end(model, task, TIDE_ABANDONED);
}

static struct prediction call(struct model *model, const struct step *step)
{
	struct prediction prediction = { 0 };
	unsigned int arg = step->args[0];

	switch (step->kind) {
	case STEP_SUBMIT:
		return submit(model, (enum task_kind)arg);
	case STEP_FINISH:
		return finish(model, pick(model, is_running, arg));
	case STEP_CANCEL_QUEUED:
		return cancel(model, pick(model, is_cancellable, arg));
	case STEP_CANCEL_ANY:
		return cancel(model, pick(model, model_has_future, arg));
	case STEP_RESIZE:
		prediction.result = resize(model, step);
		break;
	case STEP_OVERFLOW:
		model->config.overflow = arg;
		break;
	case STEP_GROWTH:
		model->config.growth = arg;
		break;
	case STEP_KEEP_ALIVE:
		model->config.keep_alive = arg ? TIDE_FOREVER : 0;
		break;
	case STEP_CORE_TIMEOUT:
		model->config.core_timeout = arg;
		break;
	case STEP_PRESTART:
		prediction.result = prestart(model);
		break;
	case STEP_TRIM:
		model->trim_to = workers_needed(model);
		break;
	default:
		shut_down(model, (enum tide_shutdown)arg);
	}
	return prediction;
}

struct prediction model_apply(struct model *model, const struct step *step)
{
	struct prediction prediction = call(model, step);

	come_to_rest(model);
	return prediction;
}

void model_init(struct model *model)
{
	*model = (struct model){ .config = TIDE_CONFIG_INIT, .trim_to = NO_TRIM };
	model->config.core_threads = 1;
	model->config.max_threads = 1;
	model->config.queue_capacity = 1;
	model->config.keep_alive = TIDE_FOREVER;
	update_gauges(model);
}
