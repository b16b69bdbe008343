/* SPDX-License-Identifier: MIT */
/*
 * Blocked submitters: none sleeps on when a task ends, the limit rises or the gate is closed.
 *
 * An entry is one step here, which is what gate.pml shows of it. A task's exit waits in a store
 * buffer until its thread passes a barrier.
 *
 * mirrors core/sync/gate.c: tide_gate_wait until_room gate_room tide_gate_held tide_gate_relay
 * mirrors core/sync/gate.c: tide_gate_set_limit tide_gate_close
 * mirrors core/sync/gate.h: tide_gate_leave
 *
 * holds with SUBMITTERS=2 EXITS=2 RAISE=0 CLOSE=0
 * NO_BARRIER_AFTER_LEAVING breaks room_wakes_a_submitter
 * NO_RELAY_AFTER_WAITING breaks room_wakes_a_submitter
 *
 * holds with SUBMITTERS=2 EXITS=1 RAISE=1 CLOSE=0
 * RESIZE_WAKES_FIRST breaks room_wakes_a_submitter
 *
 * holds with SUBMITTERS=2 EXITS=1 RAISE=0 CLOSE=1
 * CLOSE_POKES_NOBODY breaks closing_wakes_all
 *
 * holds at length with SUBMITTERS=2 EXITS=2 RAISE=1 CLOSE=0
 */
#include "common.pml"

PROMISE room_wakes_a_submitter, closing_wakes_all;

/* It starts full. */
byte entered = EXITS, left, limit = EXITS;
bit closed;
bit buffered; /* an exit that no other thread can see yet */

#define WAITERS SUBMITTERS
#define NEXT_TO_WAKE 0

/* The waiters' accesses are all sequentially consistent. */
#define barrier() skip

/* gate_room() is these two steps and then a third, which reads "room". */
#define count_held() held = entered; held = excess(held, left)
#define room excess(limit, held)

#define until(over, not_yet)					\
	if							\
	:: atomic { closed -> goto over }			\
	:: !closed						\
	fi;							\
	count_held();						\
	if							\
	:: atomic { room -> held = 0; goto over }		\
	:: atomic { !room -> held = 0; goto not_yet }		\
	fi

#include "waitlist.pml"

inline relay()
{
	if
	:: needs_signal ->
		count_held();
		d_step { count = least(room, 1); held = 0 }
		waitlist_wake()
	:: else
	fi
}

/* Each has found the gate full. */
active [SUBMITTERS] proctype submitter()
{
	byte me = _pid, held;
	WAKER;

	do
	:: waitlist_wait();
		if
		:: atomic { !closed && entered - left < limit -> entered++; break }
		:: atomic { closed -> break }
		:: !closed && entered - left >= limit
		:: atomic { !closed && entered - left >= limit -> break } /* it has timed out */
		fi
	od;
#ifndef NO_RELAY_AFTER_WAITING
	relay()
#endif
}

active proctype worker()
{
	byte exits = EXITS, held;
	WAKER;

	do
	:: d_step { exits && !buffered -> exits--; buffered = 1 }
#ifndef NO_BARRIER_AFTER_LEAVING
		!buffered;
#endif
		relay()
	:: break /* the other tasks never return */
	od
}

active proctype store_buffer()
{
end:	do
	:: d_step { buffered -> buffered = 0; left++ }
	od
}

#if RAISE
active proctype resizer()
{
	byte held;
	WAKER;

#ifndef RESIZE_WAKES_FIRST
	limit = limit + RAISE;
#endif
	if
	:: asleep ->
		count_held();
		d_step { count = room; held = 0 }
		waitlist_wake()
	:: else
	fi;
#ifdef RESIZE_WAKES_FIRST
	limit = limit + RAISE
#endif
}
#endif

#if CLOSE
active proctype closer()
{
	WAKER;

#ifdef CLOSE_POKES_NOBODY
	d_step { closed = 1; count = 0 }
#else
	d_step { closed = 1; count = SUBMITTERS }
#endif
	waitlist_poke()
}
#endif

/* Judges each state in which no thread can move. */
active proctype at_rest()
{
	timeout ->
	check(closing_wakes_all, !(asleep && closed));
	check(room_wakes_a_submitter, !(asleep && entered - left < limit))
}
