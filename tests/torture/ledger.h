/* SPDX-License-Identifier: MIT */
/* The record of every task in a round of torture, and the audit that each had one outcome. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include "fixture.h"

#define TICKETS 4096

struct ticket {
	/* The submitter's before the submit, then read-only. Only the pool orders these. */
	unsigned int actor;
	bool issued;
	bool has_done;
	bool nested; /* submitted by a task */

	/* The submitter's until the audit. */
	bool accepted;

	/* Whoever has taken the ticket off the shelf. */
	struct tide_future *future;
	bool cancelled, found_running;
	unsigned int outcomes_seen; /* a bit for each that the future gave */

	/* Whoever ends the task; a second writer is a race as well as a wrong count. */
	unsigned int runs, reports;
	enum tide_outcome outcome;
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

/* With no other thread left: check each ticket, count the outcomes, and start afresh. */
void ledger_audit(uint64_t outcomes[OUTCOMES]);

#endif
