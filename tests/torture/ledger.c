/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "ledger.h"

static struct ticket tickets[TICKETS];

/* Relaxed, so that the ledger hides no race. */
static atomic_int issued, unsettled;

static int add(atomic_int *counter, int amount)
{
	return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

struct ticket *ticket_issue(void)
{
	int number = add(&issued, 1);

	if (number >= TICKETS)
		return NULL;
	tickets[number].issued = true;
	return &tickets[number];
}

size_t ticket_number(const struct ticket *ticket)
{
	return (size_t)(ticket - tickets);
}

void ticket_accept(struct ticket *ticket)
{
	ticket->accepted = true;
	add(&unsettled, 1);
}

void ticket_run(struct ticket *ticket)
{
	CHECK(ticket->issued);
	CHECK_EQ(ticket->runs++ + ticket->reports, 0);
	add(&unsettled, -1);
}

void ticket_report(void *arg, enum tide_outcome outcome)
{
	struct ticket *ticket = arg;

	CHECK(ticket->issued);
	CHECK_EQ(ticket->reports++, 0);
	CHECK_EQ(ticket->runs, outcome == TIDE_COMPLETED);
	ticket->outcome = outcome;
	if (outcome != TIDE_COMPLETED)
		add(&unsettled, -1);
}

enum tide_outcome ticket_outcome(const struct ticket *ticket)
{
	CHECK_EQ(ticket->runs, ticket->outcome == TIDE_COMPLETED);
	CHECK_EQ(ticket->reports, ticket->has_done || ticket->outcome != TIDE_COMPLETED);
	return ticket->outcome;
}

bool ledger_is_settled(void)
{
	return add(&unsettled, 0) == 0;
}

static void ticket_audit(const struct ticket *ticket, uint64_t outcomes[OUTCOMES])
{
	enum tide_outcome outcome;

	if (!ticket->accepted) {
		CHECK_EQ(ticket->runs + ticket->reports, 0);
		return;
	}
	outcome = ticket_outcome(ticket);
	CHECK_EQ(ticket->cancelled, outcome == TIDE_CANCELLED);
	CHECK(!ticket->found_running || outcome == TIDE_COMPLETED);
	CHECK_EQ(ticket->outcomes_seen & ~(1u << outcome), 0);
	outcomes[outcome]++;
}

void ledger_audit(uint64_t outcomes[OUTCOMES])
{
	for (size_t i = 0; i < TICKETS; i++)
		ticket_audit(&tickets[i], outcomes);
	memset(tickets, 0, sizeof(tickets));
	issued = 0;
}
