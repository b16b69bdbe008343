/* SPDX-License-Identifier: MIT */
#include "tuner/saturation.h"

#include <math.h>

/* A trial's throughput is trusted once this many tasks have finished, and this many a thread. */
#define TRIAL_TASKS 350
#define TRIAL_ROUNDS 4

/* A rough trial, of this many tasks, will do where the difference is large or a mistake cheap. */
#define ROUGH_TASKS 60

/* Sizes closer than this ratio are too alike to compare, except in the longer trial of a retry. */
#define CLEARLY_MORE 2.0
#define RETRY_GROWTH 1.5

/* Added threads help if each brings this share of what the others do. */
#define WORTHWHILE 0.4

/* Shares of the plateau's throughput that count as a fall, and as no change. */
#define CLEARLY_LESS 0.7
#define AS_MUCH 0.85

/* Hold this much more than the size that is estimated to just reach the plateau. */
#define HEADROOM 1.125

/* A size over this share of the largest allowed is too close to it to measure a difference. */
#define NEARLY_ALL 0.8

/* The pause before a retry, in intervals, and how often it doubles. */
#define FIRST_PAUSE 30u
#define DOUBLINGS 2u

/* A backlog that will be gone within this many intervals is no cause to experiment. */
#define SOON 5

static double throughput(const struct tide_saturation_trial *trial)
{
	return trial->finished / trial->elapsed;
}

/* Measured, since a pool may run more threads than its core, or fail to start them. */
static double threads(const struct tide_saturation_trial *trial)
{
	return trial->busy / trial->elapsed;
}

static bool is_rough(const struct tide_saturation_trial *trial)
{
	return trial->finished < TRIAL_TASKS;
}

static double tasks_needed(const struct tide_saturation *saturation, struct tide_size_range range)
{
	switch (saturation->phase) {
	case TIDE_SATURATION_NONE:
		/* The pool is about to grow, so this is the only chance to measure a small one. */
		return saturation->baseline.elapsed > 0 ? TRIAL_TASKS : ROUGH_TASKS;
	case TIDE_SATURATION_DESCENDING:
		/* If throughput only seems to hold, the mistake costs one more halving. */
		if (saturation->threads > range.least &&
		    throughput(&saturation->trial) >= AS_MUCH * saturation->plateau)
			return ROUGH_TASKS;
		return TRIAL_TASKS;
	default:
		/* A retry looks for a small difference, and can take its time. */
		return 3 * TRIAL_TASKS;
	}
}

static bool trial_is_complete(const struct tide_saturation *saturation, double spread,
			      struct tide_size_range range)
{
	return saturation->trial.finished >= tasks_needed(saturation, range) * fmax(spread, 1) &&
	       saturation->trial.finished >= TRIAL_ROUNDS * threads(&saturation->trial);
}

static bool growth_helped(const struct tide_saturation_trial *small,
			  const struct tide_saturation_trial *big)
{
	return throughput(big) / throughput(small) - 1 >
	       WORTHWHILE * (threads(big) / threads(small) - 1);
}

static void enter(struct tide_saturation *saturation, enum tide_saturation_phase phase, double size,
		  struct tide_size_range range)
{
	if (phase == TIDE_SATURATION_HOLDING && size >= NEARLY_ALL * range.most)
		size = range.most;
	saturation->phase = phase;
	saturation->threads = fmin(fmax(round(size), range.least), range.most);
	saturation->held = 0;
}

static void release(struct tide_saturation *saturation)
{
	*saturation = (struct tide_saturation){ .baseline = saturation->trial };
}

/*
 * Halve the size until throughput falls. At that size every thread is of use, so the throughput of
 * one tells how many it takes to reach the plateau.
 */
static void descend(struct tide_saturation *saturation, const struct tide_saturation_trial *from,
		    struct tide_size_range range)
{
	double share = throughput(from) / saturation->plateau;
	double size = round(threads(from));

	if (saturation->phase == TIDE_SATURATION_DESCENDING)
		size = fmin(size, saturation->threads);
	if (share < CLEARLY_LESS)
		enter(saturation, TIDE_SATURATION_HOLDING, HEADROOM * size / share, range);
	else if (size <= range.least)
		enter(saturation, TIDE_SATURATION_HOLDING, size / fmin(share, 1), range);
	else
		enter(saturation, TIDE_SATURATION_DESCENDING, floor(size / 2), range);
}

static void step_back(struct tide_saturation *saturation, struct tide_size_range range)
{
	saturation->plateau = throughput(&saturation->trial);
	if (is_rough(&saturation->baseline)) {
		enter(saturation, TIDE_SATURATION_DESCENDING, threads(&saturation->baseline),
		      range);
		return;
	}
	saturation->plateau = fmax(saturation->plateau, throughput(&saturation->baseline));
	descend(saturation, &saturation->baseline, range);
}

static void judge_growth(struct tide_saturation *saturation, const struct tide_interval *interval,
			 struct tide_size_range range)
{
	const struct tide_saturation_trial *trial = &saturation->trial;
	struct tide_saturation_trial *baseline = &saturation->baseline;
	double enough = is_rough(baseline) ? 2 * CLEARLY_MORE : CLEARLY_MORE;
	bool grown = baseline->elapsed > 0 && threads(trial) >= enough * threads(baseline);
	bool at_most = threads(trial) >= NEARLY_ALL * range.most;
	bool clears_soon = interval->queued < SOON * (interval->finished - interval->arrived);

	if (grown && !growth_helped(baseline, trial)) {
		step_back(saturation, range);
	} else if (at_most && !clears_soon && !is_rough(trial)) {
		/* With no room to grow, only shrinking can show whether the threads are of use. */
		saturation->plateau = throughput(trial);
		if (grown)
			enter(saturation, TIDE_SATURATION_HOLDING, range.most, range);
		else
			descend(saturation, trial, range);
	} else if (grown || is_rough(baseline)) {
		*baseline = *trial;
	}
}

static void hold(struct tide_saturation *saturation, struct tide_size_range range)
{
	double share = throughput(&saturation->trial) / saturation->plateau;
	unsigned int pause = FIRST_PAUSE << saturation->retries;

	saturation->baseline = saturation->trial;
	if (share < CLEARLY_LESS || share > 1 / CLEARLY_LESS) {
		release(saturation);
	} else if (saturation->held >= pause && saturation->threads < range.most) {
		saturation->before_retry = saturation->threads;
		saturation->retries += saturation->retries < DOUBLINGS;
		enter(saturation, TIDE_SATURATION_RETRYING,
		      fmax(floor(RETRY_GROWTH * saturation->threads), saturation->threads + 1),
		      range);
	}
}

void tide_saturation_learn(struct tide_saturation *saturation, const struct tide_interval *interval,
			   double spread, struct tide_size_range range)
{
	saturation->trial.elapsed += interval->elapsed;
	saturation->trial.busy += interval->busy;
	saturation->trial.finished += interval->finished;
	saturation->held++;
	if (!trial_is_complete(saturation, spread, range) || saturation->trial.busy <= 0)
		return;

	switch (saturation->phase) {
	case TIDE_SATURATION_NONE:
		judge_growth(saturation, interval, range);
		break;
	case TIDE_SATURATION_DESCENDING:
		descend(saturation, &saturation->trial, range);
		break;
	case TIDE_SATURATION_HOLDING:
		hold(saturation, range);
		break;
	case TIDE_SATURATION_RETRYING:
		if (growth_helped(&saturation->baseline, &saturation->trial))
			release(saturation);
		else
			enter(saturation, TIDE_SATURATION_HOLDING, saturation->before_retry, range);
		break;
	}
	saturation->trial = (struct tide_saturation_trial){ 0 };
}

void tide_saturation_skip(struct tide_saturation *saturation)
{
	saturation->trial = (struct tide_saturation_trial){ 0 };
}
