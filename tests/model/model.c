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
	return task->traits.kind < TASK_BARE && task->phase >= PHASE_PARKED;
}

static bool is_parked(const struct model_task *task)
{
	return task->phase == PHASE_PARKED;
}

static bool is_ready(const struct model_task *task)
{
	return task->phase == PHASE_READY;
}

static bool is_queued(const struct model_task *task)
{
	return is_parked(task) || is_ready(task);
}

bool model_is_held(const struct model_task *task)
{
	return is_queued(task) || task->phase == PHASE_RUNNING;
}

static bool is_in_stage(const struct model_task *task)
{
	return model_is_held(task) && task->traits.tie == TIE_MEMBER;
}

static bool may_park(const struct traits *traits)
{
	return traits->key || traits->tie == TIE_FOLLOWER || traits->tie == TIE_DELAYED;
}

static bool involves_stage(const struct traits *traits)
{
	return traits->tie == TIE_MEMBER || traits->tie == TIE_FOLLOWER;
}

static bool is_running(const struct model_task *task)
{
	return task->phase == PHASE_RUNNING;
}

static bool is_blocked(const struct model_task *task)
{
	return task->phase == PHASE_BLOCKED;
}

static bool waits_for_a_key(const struct model_task *task)
{
	return is_parked(task) && task->traits.key && task->traits.tie != TIE_DELAYED;
}

static bool is_cancellable(const struct model_task *task)
{
	return is_queued(task) && model_has_future(task);
}

static bool will_expire(const struct model_task *task)
{
	return is_queued(task) && task->traits.kind == TASK_EXPIRING;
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

static bool is_open(const struct model *model)
{
	return model->stats.state == TIDE_RUNNING;
}

static bool is_paused(const struct model *model)
{
	return model->config.paused && is_open(model);
}

bool model_stage_is_empty(const struct model *model)
{
	return !model->enters && !count(model, is_in_stage);
}

static unsigned int busy_items(const struct model *model)
{
	unsigned int busy = 0;

	for (unsigned int i = 0; i < ITEMS; i++)
		busy += model->items[i].pending || model->items[i].running;
	return busy;
}

unsigned int model_running(const struct model *model)
{
	unsigned int running = count(model, is_running);

	for (unsigned int i = 0; i < ITEMS; i++)
		running += model->items[i].running;
	return running;
}

bool model_is_idle(const struct model *model)
{
	return !count(model, model_is_held) && !busy_items(model);
}

/* Exact admission. */
static bool has_room(const struct model *model, unsigned int tasks, enum tide_priority lowest)
{
	const struct tide_config *config = &model->config;
	size_t reserve = lowest == TIDE_PRIORITY_HIGH ? config->high_reserve : 0;

	return excess(count(model, model_is_held) + tasks, config->max_threads + reserve) <=
	       config->queue_capacity;
}

static bool fits(const struct model *model, const struct traits *traits)
{
	return has_room(model, 1, traits->priority);
}

static unsigned int demand(const struct model *model)
{
	return count(model, is_ready) + count(model, is_running) + busy_items(model);
}

/* Enough workers. */
static unsigned int workers_needed(const struct model *model)
{
	const struct tide_config *config = &model->config;
	size_t load = count(model, model_is_held) + busy_items(model), wanted = demand(model);

	if (config->growth == TIDE_QUEUE_FIRST)
		wanted = least(wanted, most(most(config->core_threads, 1),
					    excess(load, config->queue_capacity)));
	return (unsigned int)least(wanted, config->max_threads);
}

static unsigned int workers_allowed(const struct model *model)
{
	if (!is_open(model) && model_is_idle(model))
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

static bool is_held_back(const struct model *model, const struct model_task *task)
{
	unsigned int unended = 0;

	if (task->traits.tie == TIE_DELAYED || task->awaits_stage)
		return true;
	if (!task->traits.key)
		return false;
	for (const unsigned int *i = model->admitted; &model->tasks[*i] != task; i++) {
		const struct model_task *earlier = &model->tasks[*i];

		if (earlier->traits.key == task->traits.key && is_queued(earlier))
			return true;
		unended += earlier->traits.key == task->traits.key && is_running(earlier);
	}
	return unended >= task->traits.key_limit;
}

static void make_ready(struct model *model, struct model_task *task, unsigned int rank)
{
	task->phase = PHASE_READY;
	task->claim =
		(struct claim){ task->traits.priority, .ready_in = model->step, .rank = rank };
}

static void unpark(struct model *model)
{
	bool stage_is_empty = model_stage_is_empty(model);

	for (unsigned int i = 0; i < model->task_count; i++) {
		struct model_task *task = &model->tasks[i];

		task->awaits_stage &= !stage_is_empty;
		if (is_parked(task) && !is_held_back(model, task))
			make_ready(model, task, 0);
	}
}

static void enqueue(struct model *model, struct model_task *task)
{
	bool was_blocked = is_blocked(task);

	task->awaits_stage = task->traits.tie == TIE_FOLLOWER && !model_stage_is_empty(model);
	task->phase = PHASE_PARKED;
	model->admitted[model->admitted_count++] = (unsigned int)(task - model->tasks);
	if (!is_held_back(model, task))
		make_ready(model, task, was_blocked ? 0 : model->admitted_count);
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
	model->stage_dropped += task->traits.tie == TIE_MEMBER && outcome != TIDE_COMPLETED;
}

static bool idle_worker_times_out(const struct model *model)
{
	return !model->config.keep_alive &&
	       (model->config.core_timeout || model->stats.threads > model->config.core_threads);
}

static bool is_older(const struct claim *one, const struct claim *other)
{
	if (one->ready_in != other->ready_in)
		return one->ready_in < other->ready_in;
	return one->rank && other->rank && one->rank < other->rank;
}

/* The oldest ready task of the highest priority, or with a @sign of -1, of the lowest. */
static struct model_task *first_ready(struct model *model, int sign)
{
	struct model_task *first = NULL;

	for (struct model_task *task = model->tasks; task < model->tasks + model->task_count;
	     task++) {
		int lead = first ? sign * (task->claim.priority - first->claim.priority) : 1;

		if (is_ready(task) &&
		    (lead > 0 || (!lead && is_older(&task->claim, &first->claim))))
			first = task;
	}
	return first;
}

static bool item_is_ready(const struct model_item *item)
{
	return item->pending && !item->running;
}

static struct model_item *first_ready_item(struct model *model)
{
	struct model_item *first = NULL;

	for (struct model_item *item = model->items; item < model->items + ITEMS; item++)
		if (item_is_ready(item) && (!first || item->claim.priority > first->claim.priority))
			first = item;
	return first;
}

/* Whether a worker might have taken @left in this step, in place of @taken. */
static bool is_rival(const struct model *model, const struct claim *taken, const struct claim *left,
		     bool both_are_tasks)
{
	if (taken->taken_in != model->step)
		return false;
	if (taken->priority != left->priority)
		return taken->ready_in == model->step;
	return !both_are_tasks || !is_older(taken, left);
}

static bool was_passed_over_by_chance(const struct model *model, const struct claim *left,
				      bool is_task)
{
	for (unsigned int i = 0; i < model->task_count; i++)
		if (is_rival(model, &model->tasks[i].claim, left, is_task))
			return true;
	for (unsigned int i = 0; i < ITEMS; i++)
		if (is_rival(model, &model->items[i].claim, left, false))
			return true;
	return false;
}

/* What one step makes ready races with the workers, and items have no order against tasks. */
static bool takes_were_by_chance(const struct model *model)
{
	for (const struct model_task *task = model->tasks; task < model->tasks + model->task_count;
	     task++)
		if (is_ready(task) && was_passed_over_by_chance(model, &task->claim, true))
			return true;
	for (const struct model_item *item = model->items; item < model->items + ITEMS; item++)
		if (item_is_ready(item) && was_passed_over_by_chance(model, &item->claim, false))
			return true;
	return false;
}

static void take_item(struct model *model, struct model_item *item)
{
	item->pending = item->told_to_stop = false;
	item->running = true;
	item->runs++;
	item->claim.taken_in = model->step;
	model->stats.accepted++;
}

/* Have a worker take what is next. False if nothing is. */
static bool take(struct model *model)
{
	struct model_task *task = first_ready(model, 1);
	struct model_item *item = first_ready_item(model);

	if (is_paused(model) || (!task && !item))
		return false;
	if (item && (!task || item->claim.priority > task->claim.priority)) {
		take_item(model, item);
		return true;
	}
	task->claim.taken_in = model->step;
	task->phase = PHASE_RUNNING;
	if (task->traits.kind == TASK_EXPIRING) {
		/* Its worker goes on to take another, so what it passed over may not be left. */
		model->ambiguous |= takes_were_by_chance(model);
		end(model, task, TIDE_EXPIRED);
	}
	return true;
}

/* One move of a worker that is between tasks. False if there is none to make. */
static bool move_worker(struct model *model)
{
	unsigned int *threads = &model->stats.threads;
	bool surplus = *threads > workers_allowed(model);
	bool spare = *threads > workers_needed(model);

	/* A trim is over when it has come down, or when the load has overtaken it. */
	if (!surplus)
		model->trim_to = NO_TRIM;
	if (*threads == model_running(model))
		return false;
	if (surplus && !spare)
		model->trim_to = NO_TRIM;
	else if (!surplus && take(model))
		return true;
	else if (surplus || (spare && idle_worker_times_out(model)))
		--*threads;
	else
		return false;
	return true;
}

static void update_gauges(struct model *model)
{
	struct tide_stats *stats = &model->stats;
	size_t capacity = model->config.queue_capacity;

	stats->core_threads = model->config.core_threads;
	stats->max_threads = model->config.max_threads;
	stats->queue_capacity = capacity;
	stats->active = model_running(model);
	stats->queued = count(model, is_queued);
	stats->parked = count(model, is_parked);
	stats->queue_remaining =
		capacity == TIDE_UNBOUNDED ? TIDE_UNBOUNDED : excess(capacity, stats->queued);
	stats->blocked_submitters = count(model, is_blocked);
	if (!is_open(model) && model_is_idle(model))
		stats->state = TIDE_TERMINATED;
}

/* How many workers start then depends on whether the task was still there as others became ready. */
static bool expiry_met_an_unparking(const struct model *model)
{
	bool expired = false, unparked = false;

	for (unsigned int i = 0; i < model->task_count; i++) {
		const struct model_task *task = &model->tasks[i];

		expired |= task->outcome == TIDE_EXPIRED && task->claim.taken_in == model->step;
		unparked |= task->claim.ready_in == model->step && may_park(&task->traits);
	}
	return expired && unparked;
}

/*
 * A worker that made the room may still be in its callback, and count as demand, or may not. And
 * from when a blocked submitter has a place until it has parked its task, that counts as ready.
 * Meanwhile a worker that was idle may time out.
 */
static void admit_blocked(struct model *model, struct model_task *task)
{
	model->ambiguous |= (model->finishing || may_park(&task->traits)) &&
			    model->stats.threads < model->config.max_threads;
	model->ambiguous |= !model->finishing && !model->config.keep_alive &&
			    model->stats.threads > model_running(model);
	admit(model, task);
}

/* Everything that follows from a call, until nothing more does. */
static void come_to_rest(struct model *model)
{
	struct model_task *blocked = pick(model, is_blocked, 0);

	if (blocked && !is_open(model))
		refuse(blocked, -ESHUTDOWN);
	else if (blocked && fits(model, &blocked->traits))
		admit_blocked(model, blocked);
	do {
		unpark(model);
		start_workers(model, workers_needed(model));
	} while (move_worker(model));
	update_gauges(model);
	model->ambiguous |= takes_were_by_chance(model) || expiry_met_an_unparking(model);
}

/* What TIDE_DISCARD_OLDEST evicts for @task, if anything. */
static struct model_task *victim_for(struct model *model, const struct model_task *task)
{
	struct model_task *victim = first_ready(model, -1);

	if (!victim || victim->claim.priority > task->traits.priority ||
	    !model->config.queue_capacity)
		return NULL;
	for (const struct model_task *other = model->tasks; other < task; other++)
		model->ambiguous |= other != victim && is_ready(other) &&
				    other->claim.priority == victim->claim.priority &&
				    !is_older(&victim->claim, &other->claim);
	/* The stage may or may not be empty in between. */
	model->ambiguous |= victim->traits.tie == TIE_MEMBER && involves_stage(&task->traits);
	return victim;
}

static void accept_placeless(struct model *model, struct model_task *task)
{
	uint32_t policy = model->config.overflow;
	struct model_task *victim = policy == TIDE_DISCARD_OLDEST ? victim_for(model, task) : NULL;

	model->stats.accepted++;
	if (policy == TIDE_CALLER_RUNS) {
		model->stats.caller_ran++;
		end(model, task, TIDE_COMPLETED);
	} else if (victim) {
		end(model, victim, TIDE_DISCARDED);
		enqueue(model, task);
	} else {
		end(model, task, TIDE_DISCARDED);
	}
}

static void overflow(struct model *model, struct model_task *task)
{
	uint32_t policy = task->traits.kind == TASK_NOWAIT ? TIDE_REJECT : model->config.overflow;

	if (policy == TIDE_CALLER_RUNS && (may_park(&task->traits) || is_paused(model)))
		policy = TIDE_REJECT;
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
 * A task frees its place before it leaves the stage, so a blocked submit may come in between.
 */
static bool submit_would_race(const struct model *model, const struct traits *traits)
{
	bool full = !fits(model, traits), expiring = traits->kind == TASK_EXPIRING;
	bool blocks = full && model->config.overflow == TIDE_BLOCK && traits->kind != TASK_NOWAIT;

	if (!model->config.keep_alive && count(model, will_expire) && !full)
		return true;
	if (count(model, is_blocked))
		return blocks || expiring;
	return blocks && (expiring || count(model, will_expire) || involves_stage(traits));
}

static struct prediction predict(struct model *model, struct model_task *task, int result)
{
	return (struct prediction){ .task = (unsigned int)(task - model->tasks), .result = result };
}

static struct prediction submit(struct model *model, struct traits traits, bool from_inside)
{
	struct model_task *task = &model->tasks[model->task_count];

	if (submit_would_race(model, &traits))
		return SKIPPED;
	model->task_count++;
	task->traits = traits;
	if (from_inside ? model->draining : !is_open(model))
		refuse(task, -ESHUTDOWN);
	else if (!fits(model, &traits))
		overflow(model, task);
	else
		admit(model, task);
	return predict(model, task, 0);
}

static struct prediction submit_inside(struct model *model, const struct step *step)
{
	struct model_task *submitter = pick(model, is_running, step->args[0]);
	struct prediction prediction;

	if (!submitter)
		return SKIPPED;
	/* What it adds to the stage is cancelled too, but nothing says how soon. */
	model->ambiguous |=
		submitter->cancelled_with_stage && step_traits(step, 0).tie == TIE_MEMBER;
	prediction = submit(model, step_traits(step, 0), true);
	prediction.submitter = (unsigned int)(submitter - model->tasks);
	return prediction;
}

/* It never waits. Its last task has its lowest priority, unless all are low. */
static struct prediction submit_batch(struct model *model, const struct step *step)
{
	unsigned int size = step_task_count(step);
	struct model_task *tasks = &model->tasks[model->task_count];
	int error = is_open(model) ? 0 : -ESHUTDOWN;

	if (count(model, will_expire))
		return SKIPPED; /* a worker may drop one while the batch is half in */
	if (!error && !has_room(model, size, step_traits(step, size - 1).priority)) {
		model->stats.overflowed++;
		model->stats.rejected++;
		error = -EAGAIN;
	}
	for (unsigned int i = 0; i < size; i++) {
		tasks[i].traits = step_traits(step, i);
		model->task_count++;
		if (error)
			refuse(&tasks[i], error);
		else
			admit(model, &tasks[i]);
	}
	return predict(model, tasks, 0);
}

static struct prediction finish(struct model *model, struct model_task *task)
{
	if (!task)
		return SKIPPED;
	task->told_to_stop |= model->abandoning;
	model->finishing = true;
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

/*
 * Of tasks that are dropped together, any may give up its key while others, or even itself, still
 * have their places. What comes next with that key may then get a worker for that reason alone.
 */
static bool frees_a_key(const struct model *model, const struct model_task *task)
{
	for (const struct model_task *other = model->tasks;
	     task->traits.key && other < model->tasks + model->task_count; other++)
		if (other != task && waits_for_a_key(other) &&
		    other->traits.key == task->traits.key)
			return true;
	return false;
}

static void cancel_stage(struct model *model)
{
	uint64_t before = model->stage_dropped;

	for (struct model_task *task = model->tasks; task < model->tasks + model->task_count;
	     task++) {
		if (!is_in_stage(task))
			continue;
		model->ambiguous |= is_queued(task) && frees_a_key(model, task);
		task->cancelled_with_stage = true;
		cancel(model, task);
	}
	/* A blocked submit may come in between two of them. */
	model->ambiguous |= count(model, is_blocked) && model->stage_dropped > before + 1;
}

static int leave(struct model *model)
{
	if (!model->enters)
		return -EINVAL;
	model->enters--;
	return 0;
}

static int make_pending(struct model *model, struct model_item *item)
{
	if (item->pending)
		return -EALREADY;
	item->pending = true;
	item->claim.ready_in = model->step;
	return 0;
}

static int use_item(struct model *model, struct model_item *item, enum step_kind kind)
{
	bool was_armed = item->armed;

	if (kind == STEP_WORK_QUEUE)
		return is_open(model) ? make_pending(model, item) : -ESHUTDOWN;
	item->armed = kind == STEP_WORK_ARM && is_open(model);
	if (kind == STEP_WORK_ARM)
		return item->armed ? 0 : -ESHUTDOWN;
	if (kind == STEP_WORK_CANCEL) {
		item->pending = false;
		item->told_to_stop |= item->running;
	} else if (was_armed) {
		make_pending(model, item);
	}
	return item->pending || item->running ? -ETIMEDOUT : 0;
}

static struct prediction finish_item(struct model *model, struct model_item *item)
{
	if (!item->running)
		return SKIPPED;
	item->running = false;
	item->told_to_stop |= model->abandoning;
	item->claim.ready_in = model->step;
	model->stats.completed++;
	return (struct prediction){ 0 };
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
	/* The end of a pause lets keys move on, maybe while dropped tasks still have their places. */
	bool resumes_keys = is_paused(model) && count(model, waits_for_a_key);

	if (is_open(model))
		model->stats.state = TIDE_STOPPING;
	model->draining |= how != TIDE_QUIESCE;
	model->abandoning |= how == TIDE_ABANDON;
	for (struct model_item *item = model->items; item < model->items + ITEMS; item++) {
		item->armed = false;
		item->pending &= !model->abandoning;
	}
	for (struct model_task *task = model->tasks; task < model->tasks + model->task_count;
	     task++) {
		if (!is_queued(task) ||
		    !(task->traits.tie == TIE_DELAYED ? model->draining : model->abandoning))
			continue;
		model->ambiguous |=
			!model->abandoning && (resumes_keys || frees_a_key(model, task));
		end(model, task, TIDE_ABANDONED);
	}
}

static struct prediction call(struct model *model, const struct step *step)
{
	struct prediction prediction = { 0 };
	unsigned int arg = step->args[0];

	switch (step->kind) {
	case STEP_SUBMIT:
	case STEP_SCHEDULE:
		return submit(model, step_traits(step, 0), false);
	case STEP_SUBMIT_INSIDE:
		return submit_inside(model, step);
	case STEP_BATCH:
		return submit_batch(model, step);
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
	case STEP_SHUTDOWN:
		shut_down(model, (enum tide_shutdown)arg);
		break;
	case STEP_QUIESCE:
		shut_down(model, TIDE_QUIESCE);
		break;
	case STEP_RESERVE:
		model->config.high_reserve = arg;
		break;
	case STEP_PAUSE:
		model->config.paused = arg == 1;
		break;
	case STEP_ENTER:
		model->enters++;
		break;
	case STEP_LEAVE:
		prediction.result = leave(model);
		break;
	case STEP_CANCEL_STAGE:
		cancel_stage(model);
		break;
	case STEP_WORK_FINISH:
		return finish_item(model, &model->items[arg]);
	default:
		prediction.result = use_item(model, &model->items[arg], step->kind);
	}
	return prediction;
}

struct prediction model_apply(struct model *model, const struct step *step)
{
	struct model next = *model;
	struct prediction prediction;

	next.step++;
	next.finishing = false;
	prediction = call(&next, step);
	come_to_rest(&next);
	if (prediction.skipped || next.ambiguous)
		return SKIPPED;
	*model = next;
	return prediction;
}

void model_init(struct model *model)
{
	*model = (struct model){ .config = TIDE_CONFIG_INIT, .trim_to = NO_TRIM };
	model->config.core_threads = 1;
	model->config.max_threads = 1;
	model->config.queue_capacity = 1;
	model->config.keep_alive = TIDE_FOREVER;
	for (unsigned int i = 0; i < ITEMS; i++)
		model->items[i].claim.priority = item_priority(i);
	update_gauges(model);
}
