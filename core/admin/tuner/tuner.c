/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>

#include "config/change.h"
#include "tuner/report.h"

#define CORE TIDE_KEY_CORE_THREADS
#define MAX TIDE_KEY_MAX_THREADS
#define THREAD_KEYS (TIDE_KEY_BIT(CORE) | TIDE_KEY_BIT(MAX))

static enum tide_tuner_mode mode_of(const struct tide_values *settings)
{
	if (settings->of[TIDE_KEY_TUNE_TARGET_WAIT] == TIDE_OFF)
		return TIDE_TUNER_OFF;
	if (settings->of[TIDE_KEY_TUNE_PAUSED])
		return TIDE_TUNER_PAUSED;
	return settings->of[TIDE_KEY_TUNE_ADVISE_ONLY] ? TIDE_TUNER_ADVISING : TIDE_TUNER_STEERING;
}

static bool is_running(enum tide_tuner_mode mode)
{
	return mode == TIDE_TUNER_STEERING || mode == TIDE_TUNER_ADVISING;
}

static bool is_blind(const struct tide_values *settings)
{
	return is_running(mode_of(settings)) && !settings->of[TIDE_KEY_TIMING];
}

static void give(struct tide_values *values, int id, int64_t value)
{
	values->given |= TIDE_KEY_BIT(id);
	values->of[id] = value;
}

static void imply(struct tide_values *values, int id, int64_t value)
{
	give(values, id, value);
	values->implied |= TIDE_KEY_BIT(id);
}

static bool exceeds(int64_t core, int64_t max)
{
	return core != TIDE_AUTO && core > max;
}

void tide_tuner_init(struct tide_member *member)
{
	member->tuner.core = member->settings.of[CORE];
	member->tuner.max = member->settings.of[MAX];
}

int tide_tuner_vet(const struct tide_member *member, struct tide_values *values)
{
	struct tide_values after = member->settings;
	const int64_t *of = after.of;

	if (!member->pool)
		return 0;
	tide_values_take(&after, values, values->given);
	if (of[TIDE_KEY_TUNE_MIN_THREADS] > of[TIDE_KEY_TUNE_MAX_THREADS])
		return tide_fail(-EINVAL,
				 "tune.min_threads (%" PRId64 ") exceeds tune.max_threads (%" PRId64
				 ")",
				 of[TIDE_KEY_TUNE_MIN_THREADS], of[TIDE_KEY_TUNE_MAX_THREADS]);
	if (is_blind(&after))
		return tide_fail(-EINVAL, "timing must be on, unless tune.target_wait is off or "
					  "tune.paused is true");

	/* A value that the tuner chose gives way to the operator's. */
	if (!exceeds(of[CORE], of[MAX]))
		return 0;
	if (!tide_values_have(values, CORE) && of[CORE] != member->tuner.core)
		imply(values, CORE, of[MAX]);
	else if (!tide_values_have(values, MAX) && !exceeds(of[CORE], member->tuner.max))
		imply(values, MAX, member->tuner.max);
	return 0;
}

/* False if there is no memory for it. */
static bool read_pool(struct tide_reading *reading, struct tide_pool *pool,
		      const struct tide_sample *sample)
{
	size_t count;
	struct tide_worker_info *workers = tide_workers_read(pool, &count);

	if (!workers)
		return false;
	*reading = (struct tide_reading){ sample->at, sample->timing.run.sum, sample->stats,
					  sample->timing };
	for (size_t i = 0; i < count; i++)
		reading->busy += (uint64_t)workers[i].running_for;
	free(workers);
	return true;
}

/* What was learnt before a pause is of a load, and of a size, that may be long gone. */
static void start_afresh(struct tide_member *member)
{
	struct tide_tuner *tuner = &member->tuner;
	struct tide_sample sample;

	tide_sample_take(&sample, member->pool, &member->settings);
	tide_controller_init(&tuner->controller, sample.stats.core_threads);
	if (!read_pool(&tuner->reading, member->pool, &sample))
		tuner->reading.time = 0;
}

static void pause_for(struct tide_admin *admin, struct tide_member *member, const char *cause)
{
	struct tide_change change = { .member = member };

	give(&change.values, TIDE_KEY_TUNE_PAUSED, true);
	tide_changes_make(admin, &change, 1, TIDE_BY_TUNER);
	tide_tuner_report_pause(admin, member, cause);
}

static void hand_back(struct tide_admin *admin, struct tide_member *member)
{
	const struct tide_tuner *tuner = &member->tuner;
	struct tide_change change = { .member = member };

	give(&change.values, CORE, tuner->core);
	give(&change.values, MAX, exceeds(tuner->core, tuner->max) ? tuner->core : tuner->max);
	tide_changes_make(admin, &change, 1, TIDE_BY_TUNER);
}

/* Settings that were read and sent back whole hold tune.paused, and so are no such change. */
static bool takes_threads(const struct tide_values *values, uint64_t news)
{
	return (tide_values_have(values, TIDE_KEY_TUNE_PAUSED) ? news : values->given) &
	       THREAD_KEYS;
}

void tide_tuner_follow(struct tide_admin *admin, struct tide_member *member,
		       const struct tide_values *values, uint64_t news)
{
	struct tide_tuner *tuner = &member->tuner;
	enum tide_tuner_mode before = tuner->mode, mode = mode_of(&member->settings);

	if (!member->pool)
		return;
	if (takes_threads(values, news)) {
		bool implied = values->implied & TIDE_KEY_BIT(CORE);

		if (tide_values_have(values, CORE) &&
		    (!implied || exceeds(tuner->core, values->of[CORE])))
			tuner->core = values->of[CORE];
		tuner->max = tide_values_have(values, MAX) ? values->of[MAX] : tuner->max;
		if (before == TIDE_TUNER_STEERING && mode == before)
			pause_for(admin, member, "the threads were changed by someone else");
	}
	if (is_blind(&member->settings))
		pause_for(admin, member, "timing was turned off");

	tuner->mode = mode_of(&member->settings);
	if (tuner->mode == before)
		return;
	tuner->decision = (struct tide_decision){ 0 };
	if (tuner->mode == TIDE_TUNER_OFF || tuner->mode == TIDE_TUNER_ADVISING)
		hand_back(admin, member);
	if (is_running(tuner->mode))
		start_afresh(member);
}

/* A full queue takes a pool up to its maximum, so threads that are of no use are barred there. */
static int64_t max_for(const struct tide_tuner *tuner)
{
	const struct tide_decision *decision = &tuner->decision;

	if (tuner->max != TIDE_AUTO && (decision->saturated || decision->threads > tuner->max))
		return decision->threads;
	return tuner->max;
}

/* Returns whether the pool has changed. The decision is the record of that, and no change event. */
static bool steer(struct tide_member *member)
{
	unsigned int core = member->latest.stats.core_threads;
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_values values = { 0 };

	give(&values, CORE, member->tuner.decision.threads);
	give(&values, MAX, max_for(&member->tuner));
	if (!tide_values_news(&values, &member->settings) ||
	    tide_pool_configure(member->pool, &config, tide_values_to_config(&values, &config)))
		return false;
	tide_values_take(&member->settings, &values, values.given);
	/* Or the surplus would stay for the whole keep-alive. */
	if (config.core_threads < core)
		tide_pool_trim(member->pool);
	return true;
}

static bool is_news(const struct tide_decision *last, const struct tide_decision *next)
{
	return next->threads != last->threads || (next->unmet && next->reason != last->reason);
}

static void decide(struct tide_admin *admin, struct tide_member *member,
		   const struct tide_interval *sample)
{
	struct tide_tuner *tuner = &member->tuner;
	struct tide_decision last = tuner->decision;
	struct tide_controller_goal goal = {
		.target_wait = member->settings.of[TIDE_KEY_TUNE_TARGET_WAIT],
		.min_threads = (unsigned int)member->settings.of[TIDE_KEY_TUNE_MIN_THREADS],
		.max_threads = (unsigned int)member->settings.of[TIDE_KEY_TUNE_MAX_THREADS],
		.advise_only = tuner->mode == TIDE_TUNER_ADVISING,
	};

	tuner->decision = tide_controller_step(&tuner->controller, &goal, sample);
	/* The program may resize at any time, so look as late as can be before overwriting that. */
	tide_member_sync(admin, member);
	if (!is_running(tuner->mode))
		return;
	if ((!goal.advise_only && steer(member)) || is_news(&last, &tuner->decision))
		tide_tuner_report_decision(admin, member, sample);
}

void tide_tuner_check(struct tide_admin *admin, struct tide_member *member)
{
	struct tide_tuner *tuner = &member->tuner;
	int64_t interval = admin->self.settings.of[TIDE_KEY_INTERVAL];
	struct tide_reading before = tuner->reading;
	struct tide_interval sample;

	/* A tuner that started just before this check has seen too little to go by. */
	if (!is_running(tuner->mode) || member->latest.at - before.time < interval / 2)
		return;
	if (!read_pool(&tuner->reading, member->pool, &member->latest) || !before.time)
		return;
	sample = tide_interval_between(&before, &tuner->reading);
	decide(admin, member, &sample);
}
