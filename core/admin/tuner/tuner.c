/* SPDX-License-Identifier: MIT */
/*
 * The size is the largest of what the forecast load needs, what a backlog needs, and what bursts
 * have been seen to need; unless more threads have proved useless, which overrides them all.
 */
#include "tuner/tuner.h"

#include <math.h>
#include <string.h>

/* The share of tasks that may be turned away before that counts as a backlog. */
#define TURNED_AWAY_SHARE 0.05

/* A backlog is to be gone in this share of an interval. */
#define DRAIN_TIME 0.5

/* Run times that are measured under a backlog may be swollen by the very threads added for it. */
#define MOST_GROWTH 4

/* So many surprises in so many intervals mean bursts, which the mean rate does not show. */
#define BURST_SURPRISES 3
#define BURST_INTERVALS 16
#define BURST_AIM 0.5	/* of the target */
#define BURST_SLACK 0.3 /* waits under this share of the target let the allowance fade */
#define BURST_FADE 0.93

/* Longer waits that meet the target may be a busy machine's, which no size would shorten. */
#define BURST_SLOW_FADE 0.98

/* Shrinking waits for a surplus of this share, and of this many threads. */
#define SURPLUS_SHARE 0.05
#define SURPLUS_THREADS 1.5

/* Intervals in a row that raise the alarm at the largest size, or end any alarm. */
#define LASTING 3

struct proposal {
	double threads;
	enum tide_tuner_reason reason;
};

void tide_tuner_init(struct tide_tuner *tuner, unsigned int threads)
{
	*tuner = (struct tide_tuner){ .size = threads, .calm = 1 };
}

static bool has_backlog(const struct tide_tuner_sample *sample, double target)
{
	return sample->oldest > target || sample->turned_away > TURNED_AWAY_SHARE * sample->arrived;
}

static bool has_bursts(const struct tide_tuner *tuner)
{
	return __builtin_popcount(tuner->surprises) >= BURST_SURPRISES;
}

static double worst_recent_wait(const struct tide_tuner_history *history)
{
	double worst = 0;

	for (unsigned int i = 0; i < history->length && i < BURST_INTERVALS; i++)
		worst = fmax(worst, history->samples[i].wait);
	return worst;
}

/* The time from a burst's arrival to its end is inversely proportional to the threads at work. */
static void allow_for_bursts(struct tide_tuner *tuner, const struct tide_tuner_load *load,
			     double target, bool surprise)
{
	const struct tide_tuner_sample *sample = &tuner->history.samples[0];
	double growth = (sample->wait + load->run_time) / (BURST_AIM * target + load->run_time);
	double worst = worst_recent_wait(&tuner->history);

	tuner->surprises = (tuner->surprises << 1 | surprise) & ((1u << BURST_INTERVALS) - 1);
	if (surprise && (has_bursts(tuner) || tuner->burst_size > tuner->needs[0] + 1))
		tuner->burst_size = sample->threads * fmin(growth, 2);
	else if (worst <= target)
		tuner->burst_size *= worst < BURST_SLACK * target ? BURST_FADE : BURST_SLOW_FADE;
}

static struct proposal clear_backlog(const struct tide_tuner *tuner,
				     const struct tide_tuner_load *load, bool lasting)
{
	const struct tide_tuner_sample *sample = &tuner->history.samples[0];
	double present = fmax(sample->threads, 1);
	double tasks = sample->active + sample->queued + sample->turned_away;
	double threads;

	/* With no run time to go by, double. */
	if (sample->finished <= 0)
		return (struct proposal){ fmin(2 * present, tasks), TIDE_TUNER_STALL };

	/* No task needs more than one thread, however long it runs. */
	threads = sample->queued * fmin(load->run_time / (DRAIN_TIME * sample->elapsed), 1);
	threads += lasting ? tuner->needs[0] : load->rate * load->run_time;
	threads = fmin(fmax(threads, tuner->needs[0]), tasks + sample->arrived);
	if (lasting)
		threads = fmin(threads, MOST_GROWTH * present);
	return (struct proposal){ threads, TIDE_TUNER_BACKLOG };
}

static struct proposal follow_load(const struct tide_tuner *tuner)
{
	const struct tide_tuner_sample *sample = &tuner->history.samples[0];
	double need = fmin(tuner->needs[0], sample->active + sample->queued + sample->arrived);
	double recent = tuner->burst_size;

	if (tuner->burst_size > fmax(need, tuner->size))
		return (struct proposal){ tuner->burst_size, TIDE_TUNER_BURSTS };
	if (need > tuner->size)
		return (struct proposal){ need, TIDE_TUNER_MORE_LOAD };

	for (unsigned int i = 0; i < TIDE_TUNER_LINGER; i++)
		recent = fmax(recent, tuner->needs[i]);
	if (tuner->history.length >= TIDE_TUNER_LINGER &&
	    tuner->size - recent >= fmax(SURPLUS_THREADS, SURPLUS_SHARE * tuner->size))
		return (struct proposal){ recent, TIDE_TUNER_LESS_LOAD };
	return (struct proposal){ tuner->size, TIDE_TUNER_STEADY };
}

static bool all_are_of_use(const struct tide_tuner_limit *limit, double most)
{
	return limit->phase == TIDE_TUNER_HOLDING && limit->threads >= most;
}

static struct proposal keep_to_limit(const struct tide_tuner_limit *limit, double most)
{
	static const enum tide_tuner_reason reasons[] = {
		[TIDE_TUNER_DESCENDING] = TIDE_TUNER_STEP_BACK,
		[TIDE_TUNER_HOLDING] = TIDE_TUNER_SATURATED,
		[TIDE_TUNER_RETRYING] = TIDE_TUNER_RETRY,
	};

	if (all_are_of_use(limit, most))
		return (struct proposal){ most, TIDE_TUNER_AT_MAX };
	return (struct proposal){ limit->threads, reasons[limit->phase] };
}

/* Returns whether the interval had a backlog from start to end. */
static bool observe(struct tide_tuner *tuner, const struct tide_tuner_load *load, double target,
		    double most)
{
	const struct tide_tuner_sample *sample = &tuner->history.samples[0];
	bool had_backlog = !tuner->calm, backlog = has_backlog(sample, target);
	bool late = sample->wait > target;
	/* A burst that began just before the last decision had made no task late by then. */
	bool just_began = tuner->misses == 1 && tuner->history.samples[1].wait <= target;

	tuner->calm = backlog ? 0 : tuner->calm + (tuner->calm < LASTING);
	tuner->misses = late || backlog ? tuner->misses + (tuner->misses < LASTING) : 0;
	allow_for_bursts(tuner, load, target, late && (!had_backlog || just_began));

	memmove(&tuner->needs[1], &tuner->needs[0], sizeof(tuner->needs) - sizeof(tuner->needs[0]));
	tuner->needs[0] = tide_tuner_threads_for(load, target, most);
	return had_backlog && backlog;
}

static void judge_target(struct tide_tuner *tuner, const struct tide_tuner_goal *goal)
{
	bool at_most = tuner->history.samples[0].threads >= goal->max_threads ||
		       (!goal->advise_only && tuner->size >= goal->max_threads);
	bool missing = tuner->misses >= LASTING || (tuner->surprises & 1 && has_bursts(tuner));
	const struct tide_tuner_limit *limit = &tuner->limit;

	if (limit->phase != TIDE_TUNER_FREE) {
		tuner->unmet = true;
		tuner->obstacle = all_are_of_use(limit, goal->max_threads) ? TIDE_TUNER_AT_MAX
									   : TIDE_TUNER_SATURATED;
	} else if (at_most && missing) {
		tuner->unmet = true;
		tuner->obstacle = TIDE_TUNER_AT_MAX;
	} else if (tuner->calm >= LASTING && !tuner->misses && !(at_most && has_bursts(tuner))) {
		tuner->unmet = false;
	}
}

struct tide_tuner_decision tide_tuner_step(struct tide_tuner *tuner,
					   const struct tide_tuner_goal *goal,
					   const struct tide_tuner_sample *sample)
{
	struct tide_tuner_range range = { goal->min_threads, goal->max_threads };
	struct tide_tuner_limit *limit = &tuner->limit;
	struct tide_tuner_load load;
	struct proposal next;
	bool lasting;

	tide_tuner_remember(&tuner->history, sample);
	load = tide_tuner_forecast(&tuner->history);
	lasting = observe(tuner, &load, tide_tuner_seconds(goal->target_wait), range.most);

	if (tuner->calm >= LASTING || goal->advise_only)
		*limit = (struct tide_tuner_limit){ 0 };
	else if (lasting)
		tide_tuner_limit_learn(limit, sample, load.spread, range);
	else
		tide_tuner_limit_skip(limit);
	judge_target(tuner, goal);

	if (limit->phase != TIDE_TUNER_FREE) {
		tuner->burst_size = 0;
		next = keep_to_limit(limit, range.most);
	} else if (!tuner->calm) {
		next = clear_backlog(tuner, &load, lasting && !goal->advise_only);
		next.threads = fmax(next.threads, tuner->burst_size);
		if (!goal->advise_only)
			next.threads = fmax(next.threads, tuner->size);
	} else {
		next = follow_load(tuner);
	}

	if (tuner->size < range.least ? next.threads < range.least : tuner->size > range.most)
		next.reason = TIDE_TUNER_BOUNDS;
	else if (tuner->unmet && next.threads >= range.most && tuner->size >= range.most)
		next.reason = TIDE_TUNER_AT_MAX;
	tuner->size = fmin(fmax(ceil(next.threads), range.least), range.most);

	return (struct tide_tuner_decision){
		.threads = (unsigned int)tuner->size,
		.reason = next.reason,
		.saturated = limit->phase != TIDE_TUNER_FREE && !all_are_of_use(limit, range.most),
		.unmet = tuner->unmet,
		.obstacle = tuner->obstacle,
		.load = load,
	};
}
