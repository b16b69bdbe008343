/* SPDX-License-Identifier: MIT */
/*
 * Exact admission, while tasks end, the limit changes and the gate is closed: a submit is admitted
 * only if there was room at some instant of its call, and refused only if there was none at some
 * instant. The accesses that decide are sequentially consistent, so there is no store buffer.
 *
 * mirrors core/sync/gate.h: tide_gate_enter tide_gate_leave tide_gate_span
 * mirrors core/sync/gate.c: tide_gate_enter_slow look_at_left held_between
 * mirrors core/sync/gate.c: tide_gate_set_limit tide_gate_close
 *
 * holds with SUBMITTERS=2 HELD=2 LIMITS=3 RESIZES=2
 * LIMIT_OLDER_THAN_COUNT breaks admitted_only_with_room
 * ADD_WITHOUT_SWAP breaks admitted_only_with_room
 * STALE_COUNT_REFUSES breaks refused_only_when_full
 * SWAP_IGNORES_CLOSING breaks none_admitted_after_closing
 */
#include "common.pml"

PROMISE admitted_only_with_room, refused_only_when_full, none_admitted_after_closing;

byte entered = HELD, left, left_seen, limit = HELD;
bit closed; /* part of entered */

/* The judge's: what has been true during each call, since its last rival was admitted for room. */
bit in_call[SUBMITTERS], had_room[SUBMITTERS], was_full[SUBMITTERS];

#define has_room (entered - left < limit)

inline observe()
{
	for (i : 0 .. SUBMITTERS - 1) {
		had_room[i] = in_call[i] && (had_room[i] || has_room);
		was_full[i] = in_call[i] && (was_full[i] || !has_room)
	}
	skip
}

#if defined(ADD_WITHOUT_SWAP)
#define swap_succeeds !closed
#elif defined(SWAP_IGNORES_CLOSING)
#define swap_succeeds (entered == my_entered)
#else
#define swap_succeeds (entered == my_entered && !closed)
#endif

inline admit()
{
	check(admitted_only_with_room, had_room[me]);
	check(none_admitted_after_closing, !closed);
	entered++;
	for (i : 0 .. SUBMITTERS - 1) {
		had_room[i] = 0
	}
	observe()
}

#define try_swap(lost)								\
	if									\
	:: atomic { swap_succeeds -> admit(); goto done }			\
	:: atomic { !(swap_succeeds) -> my_entered = 0; my_limit = 0; goto lost }	\
	fi

active [SUBMITTERS] proctype submitter()
{
	byte me = _pid, my_left, my_entered, my_limit;

	d_step { in_call[me] = 1; observe(); my_left = left_seen }
	my_entered = entered;
	if
	:: my_entered - my_left < limit -> try_swap(slow)
	:: else
	fi;

slow:	my_left = left_seen;
again:	if
	:: atomic { closed -> goto done }
	:: d_step { !closed -> my_entered = entered }
	fi;
	if
	:: my_entered - my_left < limit -> try_swap(again)
	:: d_step { my_entered - my_left >= limit -> my_limit = limit }
	fi;
#ifndef STALE_COUNT_REFUSES
	my_left = left;
	left_seen = my_left;
#endif
	if
	:: atomic {
			excess(my_entered, my_left) >= my_limit ->
			check(refused_only_when_full, was_full[me]);
			goto done
		}
#ifdef LIMIT_OLDER_THAN_COUNT
	:: else -> try_swap(again)
#else
	:: atomic { else -> my_entered = 0; my_limit = 0; goto again }
#endif
	fi;

done:	atomic { in_call[me] = 0; observe(); my_left = 0; my_entered = 0; my_limit = 0 }
}

/* Each of these is a single access, so one process can stand for all who make them. */
active proctype others()
{
	byte resizes = RESIZES;

end:	do
	:: d_step { left < entered -> left++; observe() }
	:: d_step { !closed -> closed = 1 }
	:: atomic { resizes -> resizes--; select(limit : 1 .. LIMITS); observe() }
	od
}
