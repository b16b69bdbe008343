/* SPDX-License-Identifier: MIT */
#include "tuner/report.h"

#include "config/value.h"
#include "state.h"

static const char *const modes[] = {
	[TIDE_TUNER_STEERING] = "steering",
	[TIDE_TUNER_ADVISING] = "advising",
	[TIDE_TUNER_PAUSED] = "paused",
};

static const struct {
	const char *name, *words;
} reasons[] = {
	[TIDE_REASON_STEADY] = { "steady", "the size fits the load" },
	[TIDE_REASON_BOUNDS] = { "bounds", "the size was outside the tuner's bounds" },
	[TIDE_REASON_MORE_LOAD] = { "more_load", "the load needs more threads" },
	[TIDE_REASON_LESS_LOAD] = { "less_load", "the load needs fewer threads" },
	[TIDE_REASON_BACKLOG] = { "backlog", "tasks are waiting too long, or finding no room" },
	[TIDE_REASON_STALL] = { "stall", "tasks are waiting, and none has finished" },
	[TIDE_REASON_BURSTS] = { "bursts", "bursts keep missing the target" },
	[TIDE_REASON_STEP_BACK] = { "step_back", "trying whether fewer threads do as much" },
	[TIDE_REASON_SATURATED] = { "saturated", "more threads bring no more throughput" },
	[TIDE_REASON_RETRY] = { "retry", "trying whether more threads help by now" },
	[TIDE_REASON_AT_MAX] = { "at_max", "tune.max_threads allows no more threads" },
};

static void post(struct tide_admin *admin, const struct tide_member *member, const char *reason,
		 const char *message, json_t *details)
{
	struct tide_report report = {
		.kind = TIDE_EVENT_DECISION,
		.pool = member->name,
		.subject = reason,
		.message = message,
		.sample = &member->latest,
		.details = details,
	};

	tide_json_put(&report.details, "reason", json_string(reason));
	tide_events_post(admin, &report);
}

static json_t *basis_json(const struct tide_load *load, const struct tide_interval *sample)
{
	return json_pack("{sf sf sf sf sf}", "arrival_rate", load->rate, "run_time", load->run_time,
			 "throughput", sample->finished / sample->elapsed, "wait_p95", sample->wait,
			 "oldest_queued", sample->oldest);
}

void tide_tuner_report_decision(struct tide_admin *admin, const struct tide_member *member,
				const struct tide_interval *sample)
{
	const struct tide_decision *decision = &member->tuner.decision;
	bool applied = member->tuner.mode == TIDE_TUNER_STEERING;
	unsigned int old = member->latest.stats.core_threads, new = decision->threads;
	const char *words = reasons[decision->reason].words;
	char message[TIDE_MESSAGE_SIZE];

	if (old == new)
		snprintf(message, sizeof(message), "the tuner %s core_threads at %u: %s",
			 applied ? "keeps" : "would keep", new, words);
	else
		snprintf(message, sizeof(message), "the tuner %s core_threads from %u to %u: %s",
			 applied ? "moved" : "would move", old, new, words);
	post(admin, member, reasons[decision->reason].name, message,
	     json_pack("{sI sI sb so so}", "old", (json_int_t)old, "new", (json_int_t) new,
		       "applied", applied, "max_threads",
		       tide_value_json(&member->settings, TIDE_KEY_MAX_THREADS), "basis",
		       basis_json(&decision->load, sample)));
}

void tide_tuner_report_pause(struct tide_admin *admin, const struct tide_member *member,
			     const char *cause)
{
	char message[TIDE_MESSAGE_SIZE];

	snprintf(message, sizeof(message), "the tuner paused until tune.paused is set to false: %s",
		 cause);
	post(admin, member, "paused", message, json_object());
}

const char *tide_tuner_obstacle(const struct tide_member *member)
{
	const struct tide_decision *decision = &member->tuner.decision;

	return decision->unmet ? reasons[decision->obstacle].words : NULL;
}

json_t *tide_tuner_json(const struct tide_member *member)
{
	const struct tide_tuner *tuner = &member->tuner;
	const struct tide_decision *decision = &tuner->decision;
	json_t *latest = json_null();

	if (tuner->mode == TIDE_TUNER_OFF)
		return json_null();
	if (decision->threads)
		latest = json_pack("{sI ss ss}", "threads", (json_int_t)decision->threads, "reason",
				   reasons[decision->reason].name, "message",
				   reasons[decision->reason].words);
	return json_pack("{ss so so}", "mode", modes[tuner->mode], "target_wait",
			 tide_json_seconds(member->settings.of[TIDE_KEY_TUNE_TARGET_WAIT]),
			 "decision", latest);
}
