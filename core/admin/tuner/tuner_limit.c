/* SPDX-License-Identifier: MIT */
#include "tuner/tuner_limit.h"

#include <math.h>

/* A trial needs so many tasks, and so many for each thread, for its throughput to mean much. */
#define TRIAL_TASKS 350
#define TRIAL_ROUNDS 4

/* So few will do where the difference is large, or a mistake is cheap. */
#define ROUGH_TASKS 60

/* Sizes closer than this ratio are too alike to compare, except in the longer trial of a retry. */
#define CLEARLY_MORE 2.0
#define RETRY_GROWTH 1.5

/* Added threads help if each brings this share of what the others do. */
#define WORTHWHILE 0.4

/* Shares of an earlier throughput. */
#define CLEARLY_LESS 0.7
#define AS_MUCH 0.85

#define HEADROOM 1.125

/* A size over this share of the largest cannot be told from it. */
#define NEARLY_ALL 0.8

/* The pause before a retry, in intervals, and how often it doubles. */
#define FIRST_PAUSE 30u
#define DOUBLINGS 2u

/* A backlog that will be gone in so many intervals is no cause to experiment. */
#define SOON 5

static double throughput(const struct tide_tuner_trial *trial)
{
	return trial->finished / trial->elapsed;
}

/* Measured, since a pool may run more threads than its core, or fail to start them. */
static double threads(const struct tide_tuner_trial *trial)
{
	return trial->busy / trial->elapsed;
}

static bool is_rough(const struct tide_tuner_trial *trial)
{
	return trial->finished < TRIAL_TASKS;
}

static double tasks_needed(const struct tide_tuner_limit *limit, struct tide_tuner_range range)
{
	switch (limit->phase) {
	case TIDE_TUNER_FREE:
		/* The pool is about to grow, so this is the only chance to measure a small one. */
		return limit->baseline.elapsed > 0 ? TRIAL_TASKS : ROUGH_TASKS;
	case TIDE_TUNER_DESCENDING:
		/* Going on by mistake costs only one more step. */
		if (limit->threads > range.least &&
		    throughput(&limit->trial) >= AS_MUCH * limit->plateau)
			return ROUGH_TASKS;
		return TRIAL_TASKS;
	default:
		/* A retry looks for a small difference, and can take its time. */
		return 3 * TRIAL_TASKS;
	}
}

static bool is_ripe(const struct tide_tuner_limit *limit, double spread,
		    struct tide_tuner_range range)
{
	return limit->trial.finished >= tasks_needed(limit, range) * fmax(spread, 1) &&
	       limit->trial.finished >= TRIAL_ROUNDS * threads(&limit->trial);
}

static bool growth_helped(const struct tide_tuner_trial *small, const struct tide_tuner_trial *big)
{
	return throughput(big) / throughput(small) - 1 >
	       WORTHWHILE * (threads(big) / threads(small) - 1);
}

static void enter(struct tide_tuner_limit *limit, enum tide_tuner_phase phase, double size,
		  struct tide_tuner_range range)
{
	if (phase == TIDE_TUNER_HOLDING && size >= NEARLY_ALL * range.most)
		size = range.most;
	limit->phase = phase;
	limit->threads = fmin(fmax(round(size), range.least), range.most);
	limit->held = 0;
}

static void release(struct tide_tuner_limit *limit)
{
	*limit = (struct tide_tuner_limit){ .baseline = limit->trial };
}

/* Halve until throughput falls. What a thread does there tells how many the plateau takes. */
static void descend(struct tide_tuner_limit *limit, const struct tide_tuner_trial *from,
		    struct tide_tuner_range range)
{
	double share = throughput(from) / limit->plateau;
	double size = round(threads(from));

	if (limit->phase == TIDE_TUNER_DESCENDING)
		size = fmin(size, limit->threads);
	if (share < CLEARLY_LESS)
		enter(limit, TIDE_TUNER_HOLDING, HEADROOM * size / share, range);
	else if (size <= range.least)
		enter(limit, TIDE_TUNER_HOLDING, size / fmin(share, 1), range);
	else
		enter(limit, TIDE_TUNER_DESCENDING, floor(size / 2), range);
}

static void step_back(struct tide_tuner_limit *limit, struct tide_tuner_range range)
{
	limit->plateau = throughput(&limit->trial);
	if (is_rough(&limit->baseline)) {
		enter(limit, TIDE_TUNER_DESCENDING, threads(&limit->baseline), range);
		return;
	}
	limit->plateau = fmax(limit->plateau, throughput(&limit->baseline));
	descend(limit, &limit->baseline, range);
}

static void judge_growth(struct tide_tuner_limit *limit, const struct tide_tuner_sample *sample,
			 struct tide_tuner_range range)
{
	const struct tide_tuner_trial *trial = &limit->trial;
	struct tide_tuner_trial *baseline = &limit->baseline;
	double enough = is_rough(baseline) ? 2 * CLEARLY_MORE : CLEARLY_MORE;
	bool grown = baseline->elapsed > 0 && threads(trial) >= enough * threads(baseline);
	bool at_most = threads(trial) >= NEARLY_ALL * range.most;
	bool clears_soon = sample->queued < SOON * (sample->finished - sample->arrived);

	if (grown && !growth_helped(baseline, trial)) {
		step_back(limit, range);
	} else if (at_most && !clears_soon && !is_rough(trial)) {
		/* With no room to grow, only shrinking can show whether the threads are of use. */
		limit->plateau = throughput(trial);
		if (grown)
			enter(limit, TIDE_TUNER_HOLDING, range.most, range);
		else
			descend(limit, trial, range);
	} else if (grown || is_rough(baseline)) {
		*baseline = *trial;
	}
}

static void hold(struct tide_tuner_limit *limit, struct tide_tuner_range range)
{
	double share = throughput(&limit->trial) / limit->plateau;
	unsigned int pause = FIRST_PAUSE << limit->retries;

	limit->baseline = limit->trial;
	if (share < CLEARLY_LESS || share > 1 / CLEARLY_LESS) {
		release(limit);
	} else if (limit->held >= pause && limit->threads < range.most) {
		limit->before_retry = limit->threads;
		limit->retries += limit->retries < DOUBLINGS;
		enter(limit, TIDE_TUNER_RETRYING,
		      fmax(floor(RETRY_GROWTH * limit->threads), limit->threads + 1), range);
	}
}

void tide_tuner_limit_learn(struct tide_tuner_limit *limit, const struct tide_tuner_sample *sample,
			    double spread, struct tide_tuner_range range)
{
	limit->trial.elapsed += sample->elapsed;
	limit->trial.busy += sample->busy;
	limit->trial.finished += sample->finished;
	limit->held++;
	if (!is_ripe(limit, spread, range) || limit->trial.busy <= 0)
		return;

	switch (limit->phase) {
	case TIDE_TUNER_FREE:
		judge_growth(limit, sample, range);
		break;
	case TIDE_TUNER_DESCENDING:
		descend(limit, &limit->trial, range);
		break;
	case TIDE_TUNER_HOLDING:
		hold(limit, range);
		break;
	case TIDE_TUNER_RETRYING:
		if (growth_helped(&limit->baseline, &limit->trial))
			release(limit);
		else
			enter(limit, TIDE_TUNER_HOLDING, limit->before_retry, range);
		break;
	}
	limit->trial = (struct tide_tuner_trial){ 0 };
}

void tide_tuner_limit_skip(struct tide_tuner_limit *limit)
{
	limit->trial = (struct tide_tuner_trial){ 0 };
}
