/* SPDX-License-Identifier: MIT */
#include "tuner/tuner.h"

#include <inttypes.h>
#include <stdlib.h>

#include "config/value.h"
#include "tuner/report.h"
#include "tuner/room.h"

#define CORE TIDE_KEY_CORE_THREADS
#define MAX TIDE_KEY_MAX_THREADS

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

static bool lacks_timing(const struct tide_values *settings)
{
	return is_running(mode_of(settings)) && !settings->of[TIDE_KEY_TIMING];
}

/* Add a key that the author of the change did not ask for. */
static void imply(struct tide_change *change, int id, int64_t value)
{
	tide_values_give(&change->values, id, value);
	change->implied |= TIDE_KEY_BIT(id);
}

static uint64_t asked_keys(const struct tide_change *change)
{
	return change->values.given & ~change->implied;
}

/*
 * Naming core or max counts as setting it, even to its present value; unless the change also says
 * whether the tuner is paused. @settings are those after it.
 */
static bool is_interrupted(const struct tide_tuner *tuner, const struct tide_change *change,
			   const struct tide_values *settings, uint64_t changed)
{
	uint64_t asked = asked_keys(change);

	if (change->restores || change->author == TIDE_BY_TUNER ||
	    tuner->mode != TIDE_TUNER_STEERING || mode_of(settings) != TIDE_TUNER_STEERING)
		return false;
	return (asked & TIDE_KEY_BIT(TIDE_KEY_TUNE_PAUSED) ? changed : asked) & TIDE_THREAD_KEYS;
}

/* If core exceeds max only because of a value that the tuner chose, move that value. */
static void keep_core_within_max(const struct tide_tuner *tuner, struct tide_change *change,
				 const struct tide_values *after)
{
	const int64_t *of = after->of;

	if (!tide_core_exceeds(of[CORE], of[MAX]))
		return;
	if (!tide_values_have(&change->values, CORE) && of[CORE] != tuner->manual_core) {
		imply(change, CORE, of[MAX]);
		change->tuned |= TIDE_KEY_BIT(CORE);
	} else if (!tide_values_have(&change->values, MAX) &&
		   !tide_core_exceeds(of[CORE], tuner->manual_max)) {
		imply(change, MAX, tuner->manual_max);
	}
}

/* Turning a tuner off ends its pause, unless the same text asks for one or a limit keeps it. */
static void end_pause(struct tide_change *change, struct tide_values after)
{
	const struct tide_values *file = &change->layers.of[TIDE_BY_FILE];
	const int id = TIDE_KEY_TUNE_PAUSED;

	if (change->restores || tide_values_have(&change->values, id) ||
	    (change->author == TIDE_BY_FILE && tide_values_have(file, id) && file->of[id]))
		return;
	after.of[id] = false;
	if (change->author != TIDE_BY_PROGRAM &&
	    tide_member_excesses(change->member, &after, TIDE_KEY_BIT(id)))
		return;
	tide_change_resume(change, id);
	change->implied |= TIDE_KEY_BIT(id);
}

/*
 * Put the tuner's sizes on record while it is paused. Those from the store must survive a start, in
 * which the tuner may be off or running until all of its settings have come in.
 */
static void note_held_threads(const struct tide_tuner *tuner, struct tide_change *change)
{
	struct tide_values after = tide_change_outcome(change), *held = &change->layers.record.held;
	bool paused = mode_of(&after) == TIDE_TUNER_PAUSED || change->pauses_tuner;
	uint64_t tuned = (tuner->member->tuned & ~change->values.given) | change->tuned;

	if (change->restores || change->author == TIDE_BY_TUNER || tuner->mode == TIDE_TUNER_OFF)
		return;
	if (paused == tide_tuner_is_paused(tuner) && (change->by_rank || !change->values.given))
		return;
	held->given = 0;
	tide_values_take(held, &after, paused ? tuned & TIDE_THREAD_KEYS : 0);
}

/* Refuse a change that the tuner could not work with, and keep its sizes from barring one. */
static int vet_change(void *context, struct tide_change *change)
{
	const struct tide_tuner *tuner = context;
	const struct tide_values *values = &change->values;
	struct tide_values after = tide_change_outcome(change);
	const int64_t *of = after.of;

	if (of[TIDE_KEY_TUNE_MIN_THREADS] > of[TIDE_KEY_TUNE_MAX_THREADS])
		return tide_fail(-EINVAL,
				 "tune.min_threads (%" PRId64 ") exceeds tune.max_threads (%" PRId64
				 ")",
				 of[TIDE_KEY_TUNE_MIN_THREADS], of[TIDE_KEY_TUNE_MAX_THREADS]);
	if (lacks_timing(&after))
		return tide_fail(-EINVAL, "timing must be on, unless tune.target_wait is off or "
					  "tune.paused is true");

	change->pauses_tuner = is_interrupted(
		tuner, change, &after, tide_values_changed(values, &tuner->member->settings));
	keep_core_within_max(tuner, change, &after);
	if (tuner->mode == TIDE_TUNER_PAUSED && mode_of(&after) == TIDE_TUNER_OFF)
		end_pause(change, after);
	note_held_threads(tuner, change);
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

static void post_decision(struct tide_tuner *tuner, const char *reason, const char *message,
			  json_t *details)
{
	struct tide_report report = {
		.kind = TIDE_EVENT_DECISION,
		.pool = tuner->member->name,
		.subject = reason,
		.message = message,
		.sample = tuner->latest,
		.details = details,
	};

	tide_json_put(&report.details, "reason", json_string(reason));
	tide_events_post(tuner->events, &report);
}

/* Forget what was learnt before a pause: the load and the size may have changed since. */
static void start_afresh(struct tide_tuner *tuner)
{
	struct tide_sample sample;

	tide_member_sample(tuner->member, &sample);
	tide_controller_init(&tuner->controller, sample.stats.core_threads);
	if (!read_pool(&tuner->reading, tuner->member->pool, &sample))
		tuner->reading.time = 0;
}

static void pause_for(struct tide_tuner *tuner, const char *cause)
{
	char message[TIDE_MESSAGE_SIZE];
	struct tide_change change;

	tide_change_begin(&change, tuner->member, TIDE_BY_TUNER);
	tide_values_give(&change.values, TIDE_KEY_TUNE_PAUSED, true);
	change.tuned = change.values.given;
	tide_changes_make(&change, 1);
	snprintf(message, sizeof(message), "the tuner paused until tune.paused is set to false: %s",
		 cause);
	post_decision(tuner, "paused", message, json_object());
}

static void restore_manual_threads(struct tide_tuner *tuner)
{
	int64_t core = tuner->manual_core, max = tuner->manual_max;
	struct tide_change change;

	tide_change_begin(&change, tuner->member, TIDE_BY_TUNER);
	tide_values_give(&change.values, CORE, core);
	tide_values_give(&change.values, MAX, tide_core_exceeds(core, max) ? core : max);
	if (tide_core_exceeds(core, max))
		change.tuned = TIDE_KEY_BIT(MAX);
	tide_changes_make(&change, 1);
}

/* Give a paused pool the sizes that are on record, as far as the limits still allow them. */
static void restore_held_threads(struct tide_tuner *tuner)
{
	struct tide_member *member = tuner->member;
	struct tide_change change;
	struct tide_values after;

	tide_change_begin(&change, member, TIDE_BY_TUNER);
	change.values = member->layers.record.held;
	change.tuned = change.values.given;
	after = tide_change_outcome(&change);
	if (tide_member_excesses(member, &after, change.tuned)) {
		if (member->tuned & change.tuned)
			restore_manual_threads(tuner);
	} else if (tide_values_changed(&change.values, &member->settings)) {
		tide_changes_make(&change, 1);
	}
}

static void note_manual_threads(struct tide_tuner *tuner, const struct tide_change *change)
{
	const struct tide_values *values = &change->values;
	bool implied = change->implied & TIDE_KEY_BIT(CORE);

	if (tide_values_have(values, CORE) &&
	    (!implied || tide_core_exceeds(tuner->manual_core, values->of[CORE])))
		tuner->manual_core = values->of[CORE];
	if (tide_values_have(values, MAX))
		tuner->manual_max = values->of[MAX];
}

/*
 * No size cures the waits of a paused pool. So decide nothing during a pause, nor on the interval
 * after it, in which those waits are recorded.
 */
static void follow_pool_pause(struct tide_tuner *tuner)
{
	tuner->decision = (struct tide_decision){ 0 };
	start_afresh(tuner);
	tuner->reading.time = 0;
}

static void follow_change(void *context, const struct tide_change *change, uint64_t changed)
{
	struct tide_tuner *tuner = context;
	const struct tide_values *settings = &tuner->member->settings;
	enum tide_tuner_mode before = tuner->mode;

	if (change->author == TIDE_BY_TUNER)
		return;
	note_manual_threads(tuner, change);
	if (is_interrupted(tuner, change, settings, changed))
		pause_for(tuner, "the threads were changed by someone else");
	if (lacks_timing(settings))
		pause_for(tuner, "timing was turned off");
	if (is_running(before) && (changed & TIDE_KEY_BIT(TIDE_KEY_PAUSED)))
		follow_pool_pause(tuner);

	tuner->mode = mode_of(settings);
	if (tuner->mode == TIDE_TUNER_PAUSED)
		restore_held_threads(tuner);
	if (tuner->mode == before)
		return;
	tuner->decision = (struct tide_decision){ 0 };
	if (tuner->mode == TIDE_TUNER_OFF || tuner->mode == TIDE_TUNER_ADVISING)
		restore_manual_threads(tuner);
	if (is_running(tuner->mode))
		start_afresh(tuner);
}

struct tide_member_observer tide_tuner_observer(struct tide_tuner *tuner)
{
	return (struct tide_member_observer){ vet_change, follow_change, tuner };
}

void tide_tuner_init(struct tide_tuner *tuner, struct tide_member *member,
		     struct tide_events *events, const struct tide_sample *latest)
{
	*tuner = (struct tide_tuner){
		.member = member,
		.events = events,
		.latest = latest,
		.manual_core = member->settings.of[CORE],
		.manual_max = member->settings.of[MAX],
	};
}

/* A full queue grows a pool to max_threads, so hold that down while more threads are of no use. */
static int64_t max_for(const struct tide_tuner *tuner, const struct tide_room *room)
{
	const struct tide_decision *decision = &tuner->decision;

	if (tuner->manual_max != TIDE_AUTO &&
	    (decision->saturated || decision->threads > tuner->manual_max))
		return tide_room_max_for(room, decision->threads);
	return tuner->manual_max;
}

/* Returns whether the pool has changed. The decision's event takes the place of change events. */
static bool steer(struct tide_tuner *tuner, const struct tide_room *room)
{
	struct tide_member *member = tuner->member;
	struct tide_values values = { 0 };
	uint64_t tuned = TIDE_KEY_BIT(CORE);

	tide_values_give(&values, CORE, tuner->decision.threads);
	tide_values_give(&values, MAX, max_for(tuner, room));
	if (values.of[MAX] != tuner->manual_max)
		tuned |= TIDE_KEY_BIT(MAX);
	if (!tide_values_changed(&values, &member->settings) ||
	    !tide_room_has(room, tuner->decision.threads) ||
	    tide_member_steer(member, &values, tuned))
		return false;
	/* Without a trim, the surplus workers would stay for the whole keep-alive. */
	if (tuner->decision.threads < tuner->latest->stats.core_threads)
		tide_pool_trim(member->pool);
	return true;
}

static bool is_worth_reporting(const struct tide_decision *last, const struct tide_decision *next)
{
	return next->threads != last->threads || (next->unmet && next->reason != last->reason);
}

static void report_decision(struct tide_tuner *tuner, const struct tide_interval *interval)
{
	const struct tide_decision *decision = &tuner->decision;
	unsigned int old = tuner->latest->stats.core_threads;
	bool applied = tuner->mode == TIDE_TUNER_STEERING;
	char message[TIDE_MESSAGE_SIZE];

	tide_decision_message(message, decision, old, applied);
	post_decision(tuner, tide_reason_name(decision->reason), message,
		      json_pack("{sI sI sb so so}", "old", (json_int_t)old, "new",
				(json_int_t)decision->threads, "applied", applied, "max_threads",
				tide_value_json(MAX, tuner->member->settings.of[MAX]), "basis",
				tide_decision_basis_json(decision, interval)));
}

/* Name the program's limit, where that and not tune.max_threads is what stops the pool. */
static void blame_limit(struct tide_decision *decision)
{
	if (decision->reason == TIDE_REASON_AT_MAX)
		decision->reason = TIDE_REASON_AT_LIMIT;
	if (decision->obstacle == TIDE_REASON_AT_MAX)
		decision->obstacle = TIDE_REASON_AT_LIMIT;
}

static void decide(struct tide_tuner *tuner, const struct tide_interval *interval)
{
	const int64_t *settings = tuner->member->settings.of;
	struct tide_room room = tide_room_of(tuner->member, tuner->manual_max);
	struct tide_decision last = tuner->decision, *next = &tuner->decision;
	struct tide_controller_goal goal = {
		.target_wait = settings[TIDE_KEY_TUNE_TARGET_WAIT],
		.min_threads = room.least,
		.max_threads = room.most,
		.advise_only = tuner->mode == TIDE_TUNER_ADVISING,
		.pool_size = tuner->latest->stats.core_threads,
	};

	*next = tide_controller_step(&tuner->controller, &goal, interval);
	next->threads = tide_room_round(&room, next->threads);
	if (room.most < settings[TIDE_KEY_TUNE_MAX_THREADS])
		blame_limit(next);
	/* A resize by the program pauses the tuner, so look for one just before overwriting it. */
	tide_member_sync(tuner->member);
	if (!is_running(tuner->mode) || settings[TIDE_KEY_PAUSED])
		return;
	if ((!goal.advise_only && steer(tuner, &room)) || is_worth_reporting(&last, next))
		report_decision(tuner, interval);
}

void tide_tuner_check(struct tide_tuner *tuner, int64_t period)
{
	struct tide_reading before = tuner->reading;
	struct tide_interval interval;

	if (tuner->member->settings.of[TIDE_KEY_PAUSED])
		return;
	/* A tuner that started just before this check has seen too little to go by. */
	if (!is_running(tuner->mode) || tuner->latest->at - before.time < period / 2)
		return;
	if (!read_pool(&tuner->reading, tuner->member->pool, tuner->latest) || !before.time)
		return;
	interval = tide_interval_between(&before, &tuner->reading);
	decide(tuner, &interval);
}

bool tide_tuner_is_paused(const struct tide_tuner *tuner)
{
	return tuner->mode == TIDE_TUNER_PAUSED;
}

unsigned int tide_tuner_threads(const struct tide_tuner *tuner)
{
	return tuner->decision.threads;
}

const char *tide_tuner_obstacle(const struct tide_tuner *tuner)
{
	return tuner->decision.unmet ? tide_reason_words(tuner->decision.obstacle) : NULL;
}

json_t *tide_tuner_json(const struct tide_tuner *tuner)
{
	static const char *const modes[] = {
		[TIDE_TUNER_STEERING] = "steering",
		[TIDE_TUNER_ADVISING] = "advising",
		[TIDE_TUNER_PAUSED] = "paused",
	};

	if (tuner->mode == TIDE_TUNER_OFF)
		return json_null();
	return json_pack("{ss s{so so} so so}", "mode", modes[tuner->mode], "manual",
			 "core_threads", tide_value_json(CORE, tuner->manual_core), "max_threads",
			 tide_value_json(MAX, tuner->manual_max), "target_wait",
			 tide_json_seconds(tuner->member->settings.of[TIDE_KEY_TUNE_TARGET_WAIT]),
			 "decision",
			 tuner->decision.threads ? tide_decision_json(&tuner->decision)
						 : json_null());
}
