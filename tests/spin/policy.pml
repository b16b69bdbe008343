/* SPDX-License-Identifier: MIT */
/*
 * A submit that is refused gets the whole of one policy, which was in force together with a limit
 * that left no room, at some instant of its call.
 *
 * A change is in force once it is counted and the gate has its limit. Two fields stand for a
 * policy's four, and hold the number of the change that wrote them. An entry is one step, which is
 * what gate.pml shows of it. Readers write nothing, so one is enough. A reader looks at
 * just one of the gate's two limits, so the other is left out.
 *
 * mirrors core/pool/policy.c: write_slot read_slot tide_policy_set tide_policy_enter
 *
 * holds with CHANGES=3
 * ALWAYS_THE_NEWER_SLOT breaks policy_and_limit_belong_together
 * LIMIT_BEFORE_POLICY breaks policy_and_limit_belong_together
 * LIMIT_NOT_READ_AGAIN breaks policy_and_limit_belong_together
 * CHANGES_NOT_READ_AGAIN breaks policy_and_limit_belong_together
 *
 * holds at length with CHANGES=6
 */
#include "common.pml"

PROMISE policy_and_limit_belong_together;

/* With a limit of 1 or 2 the pool is full, and with 3 it has room. */
#define HELD 2
#define LIMITS 3

byte limit = 1, changes;
byte slot_limit[2] = 1, first_field[2], last_field[2];

/* The judge's: a bit for each change that has been in force, with no room, during the call. */
bit in_call;
byte in_force, was_full_under;

#define observe() was_full_under = was_full_under | (in_call && HELD >= limit) << in_force

active proctype submitter()
{
	byte my_changes, my_limit, slot, first, last;

	d_step { in_call = 1; observe() }
again:	atomic { my_changes = changes; my_limit = 0; slot = 0; first = 0; last = 0 }
	my_limit = limit;
	if
	:: HELD < limit -> goto admitted
	:: else
	fi;
#ifdef ALWAYS_THE_NEWER_SLOT
	slot = my_changes % 2;
#else
	slot = (my_changes + (slot_limit[my_changes % 2] != my_limit)) % 2;
#endif
	first = first_field[slot];
	last = last_field[slot];
#ifndef LIMIT_NOT_READ_AGAIN
	if
	:: limit != my_limit -> goto again
	:: else
	fi;
#endif
#ifndef CHANGES_NOT_READ_AGAIN
	if
	:: changes != my_changes -> goto again
	:: else
	fi;
#endif
	check(policy_and_limit_belong_together, first == last && was_full_under & 1 << first);
admitted:
	skip
}

inline take_effect()
{
	in_force = (limit == new_limit && changes == next -> next : in_force);
	observe()
}

active proctype operator()
{
	byte next, new_limit;

	do
	:: atomic { changes < CHANGES -> next = changes + 1; select(new_limit : 1 .. LIMITS) }
		slot_limit[next % 2] = new_limit;
		first_field[next % 2] = next;
		last_field[next % 2] = next;
#ifdef LIMIT_BEFORE_POLICY
		d_step { limit = new_limit; in_force = next; observe() }
		changes = next
#else
		d_step { changes = next; take_effect() }
		d_step { limit = new_limit; take_effect() }
#endif
	:: else -> break
	od
}
