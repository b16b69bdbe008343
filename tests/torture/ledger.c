/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "ledger.h"

#define GROUP_CANCELS 1024

static struct ticket tickets[TICKETS];

static struct group_cancel {
	uint64_t group, began, returned;
} group_cancels[GROUP_CANCELS];

/* Relaxed, so that the ledger hides no race. */
static atomic_int issued, unsettled, group_cancel_count;

static int add(atomic_int *counter, int amount)
{
	return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

uint64_t moment(void)
{
	static _Atomic uint64_t last = FIRST_MOMENT;

	return tally(&last, 1);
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
	ticket->admitted = moment();
	add(&unsettled, 1);
}

void ticket_run(struct ticket *ticket)
{
	CHECK(ticket->issued);
	CHECK_EQ(ticket->runs++ + ticket->reports, 0);
	ticket->ended = moment();
	add(&unsettled, -1);
}

void ticket_report(void *arg, enum tide_outcome outcome)
{
	struct ticket *ticket = arg;

	CHECK(ticket->issued);
	CHECK_EQ(ticket->reports++, 0);
	CHECK_EQ(ticket->runs, outcome == TIDE_COMPLETED);
	ticket->outcome = outcome;
	if (!ticket->has_inbox)
		ticket->ended = moment();
	if (outcome == TIDE_EXPIRED)
		CHECK_GE(now(), ticket->due);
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

void ledger_note_group_cancel(uint64_t group, uint64_t began)
{
	int number = add(&group_cancel_count, 1);

	CHECK_LE(number, GROUP_CANCELS - 1);
	group_cancels[number] = (struct group_cancel){ group, began, moment() };
}

uint64_t ledger_dropped(uint64_t group)
{
	uint64_t dropped = 0;

	for (const struct ticket *ticket = tickets; ticket < tickets + TICKETS; ticket++)
		dropped += ticket->accepted && ticket->group == group && !ticket->runs;
	return dropped;
}

/* Check that no cancel of its group missed the task. Returns whether one may have found it. */
static bool audit_group_cancels(const struct ticket *ticket)
{
	bool exposed = false;

	for (int i = 0; ticket->group && i < group_cancel_count; i++) {
		const struct group_cancel *cancel = &group_cancels[i];

		/* What a member adds is as cancelled as the member. */
		if (cancel->group != ticket->group ||
		    (cancel->returned < ticket->offered && !ticket->nested))
			continue;
		exposed = true;
		if (ticket->admitted < cancel->began && ticket->started > cancel->returned)
			CHECK(ticket->began_stopped);
	}
	return exposed;
}

/* Of two submits that overlap, neither is known to be the earlier. */
static bool is_earlier(const struct ticket *one, const struct ticket *other)
{
	return one->offered == other->offered ? one < other : one->admitted < other->offered;
}

/* Check that a task which ran had waited for the earlier ones that its key and its after name. */
static void audit_start(const struct ticket *ticket, bool serial)
{
	unsigned int unended = 0;

	CHECK_GE(ticket->started, ticket->held_till);
	for (const struct ticket *other = tickets; other < tickets + TICKETS && other->issued;
	     other++) {
		if (other->ended < ticket->started || !other->runs || !is_earlier(other, ticket))
			continue;
		CHECK(!ticket->after || other->group != ticket->after);
		unended += ticket->key && other->key == ticket->key;
	}
	CHECK_LE(unended, serial ? 0 : ticket->key_limit - 1);
}

static void ticket_audit(const struct ticket *ticket, uint64_t outcomes[OUTCOMES], bool serial)
{
	enum tide_outcome outcome;

	if (!ticket->accepted) {
		CHECK_EQ(ticket->runs + ticket->reports, 0);
		return;
	}
	outcome = ticket_outcome(ticket);
	if (!audit_group_cancels(ticket) || ticket->cancelled)
		CHECK_EQ(ticket->cancelled, outcome == TIDE_CANCELLED);
	if (ticket->runs && (ticket->key || ticket->after))
		audit_start(ticket, serial);
	CHECK_LE(ticket->stop_calls, ticket->runs);
	CHECK(!ticket->found_running || outcome == TIDE_COMPLETED);
	CHECK_EQ(ticket->outcomes_seen & ~(1u << outcome), 0);
	outcomes[outcome]++;
}

void ledger_audit(uint64_t outcomes[OUTCOMES], bool serial)
{
	for (size_t i = 0; i < TICKETS; i++)
		ticket_audit(&tickets[i], outcomes, serial);
	memset(tickets, 0, sizeof(tickets));
	issued = group_cancel_count = 0;
}
