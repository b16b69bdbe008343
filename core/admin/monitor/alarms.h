/* SPDX-License-Identifier: MIT */
/* When an alarm fires, repeats and recovers. */
#ifndef TIDE_ADMIN_ALARMS_H
#define TIDE_ADMIN_ALARMS_H

#include "common/sample.h"

struct tide_admin;
struct tide_member;

enum tide_alarm_id {
	TIDE_ALARM_QUEUE_USAGE,
	TIDE_ALARM_ACTIVITY,
	TIDE_ALARM_OVERFLOWS,
	TIDE_ALARM_RUN_TIME,
	TIDE_ALARM_QUEUE_AGE,
	TIDE_ALARM_TARGET_WAIT,
	TIDE_ALARMS
};

struct tide_alarm {
	int64_t value;	     /* at the latest check */
	int64_t threshold;   /* when the condition last held */
	int64_t holds_since; /* 0 while the condition does not hold */
	int64_t reported_at; /* 0 if never */
	uint64_t held_back;  /* checks that found it firing since then, and said nothing */
	const char *cause;   /* while it holds, for a rule that gives one */
	bool firing;
	bool owes_recovery;
	json_t *since, *sample; /* of the check that raised it, while it fires */
};

const char *tide_alarm_name(int id);

/* Judge the member's latest sample. */
void tide_alarms_check(struct tide_admin *admin, struct tide_member *member);

/* End those that fire, because the pool is leaving. */
void tide_alarms_end(struct tide_admin *admin, struct tide_member *member);

/* Free what they hold, and report nothing. */
void tide_alarms_free(struct tide_member *member);

/* An array of those that fire, in all pools. */
json_t *tide_alarms_json(struct tide_admin *admin);

#endif
