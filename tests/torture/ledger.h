/* SPDX-License-Identifier: MIT */
/* The record of every task in a round of torture, and the audit that each had one outcome. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include "fixture.h"

#define TICKETS 8192

/* Names of groups. Any other is a moment(), and stands for a group of one actor's own. */
enum {
	NO_GROUP,
	MAIN_GROUP,
	STAGE_GROUP,
	FIRST_MOMENT
};

/* A count that rises with each call, so that what happens before has the lower one. Relaxed. */
uint64_t moment(void);

struct ticket {
	/* The submitter's before the submit, then read-only. Only the pool orders these. */
	uint64_t offered; /* the moment before its submit, which a batch shares */
	int64_t due;	  /* on the clock: the soonest that it may start or expire */
	uint64_t group, after;
	uint64_t key;
	uint64_t tenant;    /* that it names, and not one that it inherits */
	const void *family; /* what the subtasks of one wait have in common */
	unsigned int key_limit;
	int priority;
	unsigned int actor;
	bool issued;
	bool has_done;
	bool has_inbox;
	bool nested;	   /* submitted by a task, a piece or a callback */
	bool from_outside; /* by a piece of an actor's call */
	bool may_park;
	bool is_bare; /* its task does nothing but count */

	/* The submitter's until the audit. */
	bool accepted;
	uint64_t admitted;  /* the moment after its submit */
	uint64_t held_till; /* a moment at which its after had not yet been left */

	/* Whoever has taken the ticket off the shelf. */
	struct tide_future *future;
	unsigned int outcomes_seen; /* a bit for each that the future gave */
	bool cancelled, found_running;

	/* Whoever ends the task; a second writer is a race as well as a wrong count. */
	bool began_stopped;
	uint64_t started, ended; /* moments; the second is its done's, if the pool calls that */
	uint64_t turn;		 /* among the tasks that have the sole key */
	unsigned int runs, reports;
	enum tide_outcome outcome;

	/* Whoever stops the task. */
	unsigned int stop_calls;
};

/* NULL once the round has used all of them. */
struct ticket *ticket_issue(void);

/* Tickets are issued in rising order of this. */
size_t ticket_number(const struct ticket *ticket);

void ticket_accept(struct ticket *ticket);
void ticket_run(struct ticket *ticket);

/* A done callback, taking a ticket. */
void ticket_report(void *arg, enum tide_outcome outcome);

/* Call this only when the task has ended. */
enum tide_outcome ticket_outcome(const struct ticket *ticket);

/* True if every task accepted so far has been heard of. Does not call the pool. */
bool ledger_is_settled(void);

/* Note a tide_group_cancel() that has just returned, and was called at the moment @began. */
void ledger_note_group_cancel(uint64_t group, uint64_t began);

/* With no other thread left: how many tasks of @group did not run. */
uint64_t ledger_dropped(uint64_t group);

/*
 * With no other thread left: check each ticket, count the outcomes, and start afresh. If @serial,
 * the pool had one worker at most, so that tasks started in the order in which they were taken.
 */
void ledger_audit(uint64_t outcomes[OUTCOMES], bool serial);

#endif
