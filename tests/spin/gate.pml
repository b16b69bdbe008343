/* SPDX-License-Identifier: MIT */
/*
 * Exact admission, while tasks end, the limit changes and the gate is closed: a submit is admitted
 * only if there was room at some instant of its call, and refused only if there was none at some
 * instant. The accesses that decide are sequentially consistent, so there is no store buffer.
 *
 * A hand-over enters in a sleeper's name, with the giver's place counted as room, and then leaves,
 * so nobody can take that place in between. The exits of both kinds are one count here: they rise by
 * one at a time, so the sum that the code reads was true at some instant. Each entry is for one
 * place, by an outsider that may not use the reserve.
 *
 * mirrors core/sync/gate.h: tide_gate_enter tide_gate_leave tide_gate_span
 * mirrors core/sync/gate.c: enter_with look_at_exits held_between change_holder
 * mirrors core/sync/gate.c: tide_gate_set_limit tide_gate_close
 *
 * holds with SUBMITTERS=2 GIVERS=0 HELD=2 LIMITS=3 RESIZES=2
 * LIMIT_OLDER_THAN_COUNT breaks admitted_only_with_room
 * ADD_WITHOUT_SWAP breaks admitted_only_with_room
 * STALE_COUNT_REFUSES breaks refused_only_when_full
 * SWAP_IGNORES_CLOSING breaks none_admitted_after_closing
 *
 * holds with SUBMITTERS=1 GIVERS=1 HELD=2 LIMITS=3 RESIZES=1
 * HAND_OVER_IGNORES_LIMIT breaks admitted_only_with_room
 * LEAVES_BEFORE_HANDING_OVER breaks a_hand_over_fails_only_above_the_limit
 *
 * holds at length with SUBMITTERS=2 GIVERS=1 HELD=2 LIMITS=3 RESIZES=2
 */
#include "common.pml"

PROMISE admitted_only_with_room, refused_only_when_full, none_admitted_after_closing;
PROMISE a_hand_over_fails_only_above_the_limit;

/* Hand-overs take turns under the wait list's lock, so GIVERS is 0 or 1. */
#define CALLERS (SUBMITTERS + GIVERS)
#define is_giver(caller) (caller >= SUBMITTERS)

byte entered = HELD, left, left_seen, limit = HELD;
bit closed, handing_over; /* part of entered */
bit giver_holds = GIVERS; /* one of the places, which nobody else can free */

/* The judge's: what has been true during each call, since its last rival was admitted for room. */
bit in_call[CALLERS], had_room[CALLERS], was_full[CALLERS];

#define has_room(caller) (entered - left < limit + is_giver(caller))

inline observe()
{
	for (i : 0 .. CALLERS - 1) {
		had_room[i] = in_call[i] && (had_room[i] || has_room(i));
		was_full[i] = in_call[i] && (was_full[i] || !has_room(i))
	}
	skip
}

#if defined(ADD_WITHOUT_SWAP)
#define swap_succeeds !closed
#elif defined(SWAP_IGNORES_CLOSING)
#define swap_succeeds (entered == my_entered && handing_over == my_flag)
#else
#define swap_succeeds (entered == my_entered && handing_over == my_flag && !closed)
#endif

inline admit()
{
	check(admitted_only_with_room, had_room[me]);
	check(none_admitted_after_closing, !closed);
	entered++;
	handing_over = handing_over || is_giver(me);
	for (i : 0 .. CALLERS - 1) {
		had_room[i] = 0
	}
	observe()
}

#define read_entered() my_entered = entered; my_flag = handing_over
#define forget() my_entered = 0; my_flag = 0; my_limit = 0

#define try_swap(lost)							\
	if								\
	:: atomic { swap_succeeds -> admit(); goto done }		\
	:: atomic { !(swap_succeeds) -> forget(); goto lost }		\
	fi

#if defined(HAND_OVER_IGNORES_LIMIT)
#define limit_for_me (is_giver(me) -> 255 : limit)
#elif defined(LEAVES_BEFORE_HANDING_OVER)
#define limit_for_me limit
#else
#define limit_for_me (limit + is_giver(me))
#endif

inline giver_leaves()
{
	d_step { left = left + giver_holds; giver_holds = 0; observe() }
}

active [CALLERS] proctype entrant()
{
	byte me = _pid, my_left, my_entered, my_limit;
	bit my_flag;

	d_step { in_call[me] = 1; observe(); my_left = left_seen }
	if
	:: is_giver(me) ->
#ifdef LEAVES_BEFORE_HANDING_OVER
		giver_leaves();
#endif
		goto again
	:: d_step { !is_giver(me) -> read_entered() }
	fi;
	if
	:: my_entered - my_left < limit -> try_swap(slow)
	:: else
	fi;

slow:	my_left = left_seen;
again:	if
	:: atomic { closed -> goto done }
	:: d_step { !closed -> read_entered() }
	fi;
	if
	:: my_entered - my_left < limit_for_me -> try_swap(again)
	:: d_step { my_entered - my_left >= limit_for_me -> my_limit = limit_for_me }
	fi;
#ifndef STALE_COUNT_REFUSES
	my_left = left;
	left_seen = my_left;
#endif
	if
	:: atomic {
			excess(my_entered, my_left) >= my_limit ->
			check(refused_only_when_full, is_giver(me) || was_full[me]);
			check(a_hand_over_fails_only_above_the_limit, was_full[me]);
			goto done
		}
#ifdef LIMIT_OLDER_THAN_COUNT
	:: else -> try_swap(again)
#else
	:: atomic { else -> forget(); goto again }
#endif
	fi;

done:	atomic { in_call[me] = 0; observe(); my_left = 0; forget() }
	if
	:: is_giver(me) -> giver_leaves(); handing_over = 0
	:: else
	fi
}

/* Each of these is a single access, so one process can stand for all who make them. */
active proctype others()
{
	byte resizes = RESIZES;

end:	do
	:: d_step { left + giver_holds + handing_over < entered -> left++; observe() }
	:: d_step { !closed -> closed = 1 }
	:: atomic { resizes -> resizes--; select(limit : 1 .. LIMITS); observe() }
	od
}
