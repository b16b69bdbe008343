/* SPDX-License-Identifier: MIT */
/* One pool's alarms: when each fires, repeats and recovers. Every function needs the lock. */
#ifndef TIDE_ADMIN_ALARMS_H
#define TIDE_ADMIN_ALARMS_H

#include "config/member.h"
#include "tuner/tuner.h"

enum tide_alarm_id {
	TIDE_ALARM_QUEUE_USAGE,
	TIDE_ALARM_ACTIVITY,
	TIDE_ALARM_OVERFLOWS,
	TIDE_ALARM_RUN_TIME,
	TIDE_ALARM_QUEUE_AGE,
	TIDE_ALARM_TARGET_WAIT,
	TIDE_ALARM_SLOW_TASKS,
	TIDE_ALARM_THREAD_FAILURES,
	TIDE_ALARMS
};

struct tide_alarm {
	int64_t value; /* at the latest check, or the one that alarm.hold keeps; negative if unknown */
	int64_t measured_at; /* the check that gave it */
	int64_t threshold;   /* the one in force when the condition last held */
	int64_t holds_since; /* 0 while the condition does not hold */
	int64_t reported_at; /* 0 if never */
	uint64_t held_back;  /* checks since then that found it firing, but within alarm.quiet */
	const char *cause;   /* why the condition holds, for a rule that can tell */
	json_t *task;	     /* while it fires: the task to blame, for a rule that can tell */
	bool firing;
	bool told; /* while it fires: the callback and the webhooks know, so they must hear of its end */
	json_t *since,
		*sample; /* while it fires: the time and figures of the check that raised it */
};

/* Only alarms.c touches the fields. */
struct tide_alarms {
	const struct tide_member *member;      /* I: has the thresholds */
	const struct tide_sample_pair *checks; /* I: where the caller keeps the figures to judge */
	const struct tide_tuner *tuner;	       /* I: tells whether its target can be met */
	struct tide_events *events;	       /* I */
	struct tide_alarm of[TIDE_ALARMS];     /* L */
	int64_t paused_at;	 /* L: the last check that found the pool paused, or 0 */
	int64_t failure_told_at; /* L: when failed starts were last reported, or 0 */
};

const char *tide_alarm_name(int id);

void tide_alarms_init(struct tide_alarms *alarms, const struct tide_member *member,
		      const struct tide_sample_pair *checks, const struct tide_tuner *tuner,
		      struct tide_events *events);

/* Judge the pool, after a new sample has been taken. */
void tide_alarms_check(struct tide_alarms *alarms);

/* Report the end of those that fire, because the pool is being removed. */
void tide_alarms_end(struct tide_alarms *alarms);

/* Free what they hold, and report nothing. */
void tide_alarms_free(struct tide_alarms *alarms);

bool tide_alarm_is_firing(const struct tide_alarms *alarms, int id);

/* Those that fire, with the bit 1 << id for each. */
unsigned int tide_alarms_firing(const struct tide_alarms *alarms);

/* Append those that fire to *@list, as tide_json_push() does. */
void tide_alarms_list(const struct tide_alarms *alarms, json_t **list);

#endif
