/* SPDX-License-Identifier: MIT */
/*
 * A change of one member's settings. Its author edits a copy of the member's layers, picks from them
 * the values to put in force, and then makes it, which posts an event for each key that differs.
 * Every function needs the admin's lock, which is held from the beginning of a change to its end.
 */
#ifndef TIDE_ADMIN_CHANGE_H
#define TIDE_ADMIN_CHANGE_H

#include "config/member.h"

struct tide_change {
	struct tide_member *member;
	enum tide_source author;
	struct tide_layers layers; /* as they are to be */
	struct tide_values values; /* to put in force */
	enum tide_source set_by[TIDE_KEYS];
	uint64_t undone;      /* keys whose value from HTTP is being removed */
	uint64_t replaced;    /* keys whose stored value gives way to a new one of the file's */
	const json_t *remark; /* more fields for its events, or NULL */
	/* It brings back what was set earlier: events name each value's layer, and no tuner pauses. */
	bool restores;
	bool by_rank; /* tide_change_fit() picked its values, so being the latest gives them no right */

	/* The observer sets these three in its vet. */
	uint64_t implied; /* keys that nobody asked for, but that keep core <= max */
	uint64_t tuned;	  /* those of @values that are the tuner's choice */
	bool pauses_tuner;

	bool refused; /* set on the one that made tide_changes_make() fail */
};

/* Catch up with what the program has changed directly on the pool. */
void tide_member_sync(struct tide_member *member);

/* Begin one that changes nothing. The member has just been synced. */
void tide_change_begin(struct tide_change *change, struct tide_member *member,
		       enum tide_source author);

/* Give each of @keys the value of the highest layer, from @top down, that has one. */
void tide_change_pick(struct tide_change *change, uint64_t keys, enum tide_source top);

/*
 * Set paused or tune.paused to false, and keep no value from HTTP for it. A false that was kept
 * would overrule every pause that the file asks for later.
 */
void tide_change_resume(struct tide_change *change, int id);

/*
 * Pick @keys by rank, and check the result. Values from HTTP that do not fit it are skipped, and
 * those skipped earlier that now fit come back. So the order of the calls at a start does not matter.
 */
int tide_change_fit(struct tide_change *change, uint64_t keys);

/* The settings that would result. */
struct tide_values tide_change_outcome(const struct tide_change *change);

/* Whether the limits, the observer and the pool would all take it. */
int tide_change_check(struct tide_change *change);

/* Make every change or none. Each is to another member. */
int tide_changes_make(struct tide_change *changes, size_t count);

/* Configure the pool with no event and no observer, for a tuner that reports its choice itself. */
int tide_member_steer(struct tide_member *member, const struct tide_values *values, uint64_t tuned);

/* Post that a new value in the file has deleted those of @keys that @stored has. */
void tide_report_replaced(struct tide_events *events, const char *pool,
			  const struct tide_values *stored, uint64_t keys);

/* Say in tide_last_error() why a value that is skipped does not fit. */
void tide_member_explain_skip(struct tide_member *member, int id);

#endif
