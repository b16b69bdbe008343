/* SPDX-License-Identifier: MIT */
/*
 * Offers and thefts within one parallel call. Each piece runs once, and no thread touches an offer
 * whose frame is gone. An owner that waits for its takers steals only what descends from them, and
 * sleeps through neither their end nor such an offer.
 *
 * Thread 0 is the caller, and the others have their seats already.
 * The call is piece 1, and piece n either splits into 2n and 2n + 1, or is a leaf, which may never
 * return. A store to "made", and the one that takes a seat's lock, wait in a store buffer until a
 * barrier or any later moment. A loop has one share. A theft goes by the number of its offer, since
 * all takers of one have the same victim and parent.
 *
 * mirrors core/pool/parallel.c: fork_in_seat run_loop
 * mirrors core/sched/loop.c: tide_loop_has_piece tide_loop_run_piece
 * mirrors core/sched/seat.h: tide_seat_offer tide_seat_withdraw tide_seat_has_offer
 * mirrors core/sched/seat.c: tide_seat_withdraw_slow
 * mirrors core/sched/theft.c: descends_from spend take_oldest steal_from tide_steal ring_owner
 * mirrors core/sched/theft.c: tide_theft_end tide_seat_wake_ancestors
 * mirrors core/workers/pieces.c: tide_announce_slow tide_run_theft until_joined_or_stolen
 * mirrors core/workers/pieces.c: sleep_for_takers tide_await_takers
 *
 * FORKS and LOOPS list the pieces that split in that way, as up to four digits from 1 to 7.
 *
 * holds with THREADS=2 FORKS=1235 LOOPS=67
 * NO_BARRIER_IN_WITHDRAWAL breaks each_piece_runs_once
 * NO_BARRIER_IN_THEFT breaks each_piece_runs_once
 * NO_BARRIER_AFTER_OFFER breaks an_offer_wakes_its_ancestors
 * FLAG_READ_AFTER_LEAVING breaks no_dead_frame_is_touched
 * LINK_IS_NOT_REWOUND breaks no_dead_frame_is_touched
 * BELL_READ_AFTER_LOOKING breaks the_last_taker_wakes_the_owner
 *
 * holds with THREADS=3 FORKS=123 LOOPS=0
 * A_WAITER_TAKES_ANYTHING breaks a_waiter_takes_only_descendants
 *
 * holds at length with THREADS=2 FORKS=2456 LOOPS=137
 * SPENT_READ_BEFORE_LOCK breaks each_piece_runs_once
 * TAKER_ADDED_UNLOCKED breaks no_dead_frame_is_touched
 * UNSPENT_LOOP_IS_NOT_AWAITED breaks each_piece_runs_once
 * FLAG_IS_SET_ONCE breaks the_last_taker_wakes_the_owner
 *
 * holds at length with THREADS=3 FORKS=137 LOOPS=0
 * ONLY_THE_PARENT_IS_WOKEN breaks an_offer_wakes_its_ancestors
 *
 * holds at length with THREADS=3 FORKS=3 LOOPS=1
 */
#include "common.pml"

PROMISE each_piece_runs_once, no_dead_frame_is_touched, a_waiter_takes_only_descendants;
PROMISE the_last_taker_wakes_the_owner, an_offer_wakes_its_ancestors;

#define has_digit(list, k) \
	(list % 10 == k || list / 10 % 10 == k || list / 100 % 10 == k || list / 1000 == k)
#define is_fork(k) has_digit(FORKS, k)
#define is_loop(k) has_digit(LOOPS, k)
#define is_under(k, top) ((k) / 2 == top || (k) / 4 == top)

/* Pieces 1 to 7 may split. Offer 0 is none. */
#define OFFERS 8

/* Seats. A link is an offer's "newer", or beyond those a seat's "oldest". */
byte made[THREADS], spent[THREADS], theft[THREADS];
byte link[OFFERS + THREADS], first_unspent[THREADS], next_link[THREADS];
bit locked[THREADS];
bit rung[THREADS]; /* the bell has changed since its owner read it */
byte asleep;

/* What the other threads see, which lags behind while a store is buffered. */
byte visible_made[THREADS];
bit visibly_locked[THREADS];

/* Offers and their thefts. */
byte takers[OFFERS], dealt[OFFERS], owner[OFFERS], parent[OFFERS];
bit owner_asleep[OFFERS];

/* The judge's. */
bit has_frame[OFFERS];
unsigned begun : 16, ended : 16;
byte sleeps_for[THREADS];

#define is_in(set, k) (set >> (k) & 1)
#define both_in(set, k) (is_in(set, 2 * k) && is_in(set, 2 * k + 1))
#define touch(k) check(no_dead_frame_is_touched, has_frame[k])
#define follow_theft(k) check(no_dead_frame_is_touched, takers[k])
#define has_offer(seat) (spent[seat] < visible_made[seat])

/* A thread's stack says where each piece returns to. */
#define TO_NOWHERE 0
#define TO_WITHDRAW 1
#define TO_OWN_LOOP 2
#define TO_JOIN 3
#define TO_STOLEN_LOOP 4
#define TO_THEFT_END 5

#define returns_to stack[height].place
#define current stack[height].offer
#define mark stack[height].saved
#define outer_theft stack[height].saved

typedef frame {
	byte place, offer, saved
}

inline push(to, which, to_save)
{
	height++;
	returns_to = to;
	current = which;
	mark = to_save
}

inline pop()
{
	returns_to = 0;
	current = 0;
	mark = 0;
	height--
}

inline owner_barrier()
{
	visible_made[me] = made[me]
}

inline unlock(seat)
{
	locked[seat] = 0;
	visibly_locked[seat] = 0
}

inline wake_ancestors()
{
	do
	:: d_step {
			ancestor ->
			follow_theft(ancestor);
			victim = (owner_asleep[ancestor] -> owner[ancestor] : me);
			owner_asleep[ancestor] = 0;
#ifdef ONLY_THE_PARENT_IS_WOKEN
			ancestor = 0
#else
			ancestor = parent[ancestor]
#endif
		}
		d_step { rung[victim] = rung[victim] || victim != me; victim = 0 }
	:: !ancestor -> break
	od
}

/* Leaves 1 in "yes" if the victim's offers descend from that one, or if it is none. */
inline ask_if_within(within)
{
	j = theft[victim];
	do
	:: within && j && j != within -> follow_theft(j); j = parent[j]
	:: else -> break
	od;
#ifdef A_WAITER_TAKES_ANYTHING
	yes = 1
#else
	yes = !within || j
#endif
}

inline add_taker()
{
	touch(stolen);
	takers[stolen]++
}

/* Leaves what it has taken in "stolen". */
inline steal_from_victim(within)
{
	d_step {
		!locked[victim] ->
		locked[victim] = 1;
#ifndef NO_BARRIER_IN_THEFT
		visibly_locked[victim] = 1
#endif
	}
	seen = visible_made[victim];
	if
	:: d_step { spent[victim] < seen -> ask_if_within(within) }
	:: else
	fi;
	do
	:: d_step {
			yes && !stolen && spent[victim] < seen ->
			j = link[first_unspent[victim]];
			touch(j);
			stolen = (is_fork(j) || dealt[j] < 2 -> j : 0);
			parent[j] = theft[victim];
			if
			:: is_fork(j) || !stolen -> first_unspent[victim] = j; spent[victim]++
			:: else
			fi
		}
	:: else -> break
	od;
#ifdef TAKER_ADDED_UNLOCKED
	unlock(victim);
#endif
	if
	:: d_step {
			stolen ->
			add_taker();
			check(a_waiter_takes_only_descendants, !within || is_under(stolen, within))
		}
	:: else
	fi;
	d_step {
#ifndef TAKER_ADDED_UNLOCKED
		unlock(victim);
#endif
		seen = 0;
		yes = 0
	}
}

#define next_seat(seat) ((seat + 1) % THREADS)

inline look_for_work()
{
	victim = next_seat(me);
	do
	:: victim != me && !stolen && has_offer(victim) ->
		steal_from_victim(current);
		victim = next_seat(victim)
	:: d_step { victim != me && !stolen && !has_offer(victim) -> victim = next_seat(victim) }
	:: atomic { victim == me || stolen -> victim = 0; break }
	od
}

inline deal_piece()
{
	touch(current);
	piece = 2 * current + dealt[current];
	dealt[current]++
}

active [THREADS] proctype thread()
{
	frame stack[7];
	byte me = _pid, height, piece, stolen, victim, seen, ancestor;
	bit yes;

	atomic {
		first_unspent[me] = OFFERS + me;
		next_link[me] = OFFERS + me;
		if
		:: me == 0 -> piece = 1
		:: else -> goto end_idle
		fi
	}
run_piece:
	atomic {
		check(each_piece_runs_once, !is_in(begun, piece));
		begun = begun | 1 << piece;
		if
		:: is_fork(piece) -> push(TO_WITHDRAW, piece, next_link[me])
		:: is_loop(piece) -> push(TO_OWN_LOOP, piece, next_link[me])
		:: !is_fork(piece) && !is_loop(piece) -> goto stuck
		:: !is_fork(piece) && !is_loop(piece) ->
			ended = ended | 1 << piece;
			piece = 0;
			goto resume
		fi;
		piece = 0;
		has_frame[current] = 1;
		owner[current] = me;
		link[mark] = current;
		next_link[me] = current;
		made[me]++;
#ifndef NO_BARRIER_AFTER_OFFER
		owner_barrier()
#endif
	}
	ancestor = (asleep -> theft[me] : 0);
	wake_ancestors();
	if
	:: atomic { is_fork(current) -> piece = 2 * current; goto run_piece }
	:: else
	fi;

resume:	if
	:: atomic { returns_to == TO_NOWHERE -> goto stuck }
	:: atomic { returns_to == TO_JOIN -> goto join }
	:: atomic {
			(returns_to == TO_OWN_LOOP || returns_to == TO_STOLEN_LOOP) &&
			dealt[current] < 2 ->
			deal_piece();
			goto run_piece
		}
	/* A helper may be called away between two pieces. */
	:: atomic {
			returns_to == TO_THEFT_END ||
			(returns_to == TO_STOLEN_LOOP && (dealt[current] == 2 || height == 1)) ->
			goto end_of_theft
		}
	:: d_step {
			returns_to == TO_WITHDRAW ||
			(returns_to == TO_OWN_LOOP && dealt[current] == 2) ->
			returns_to = TO_JOIN;
			next_link[me] = mark;
			made[me]--;
#ifndef NO_BARRIER_IN_WITHDRAWAL
			owner_barrier()
#endif
		}
	fi;
#ifdef SPENT_READ_BEFORE_LOCK
	yes = (spent[me] <= made[me]);
	yes = yes && !visibly_locked[me];
#else
	yes = !visibly_locked[me];
	yes = yes && spent[me] <= made[me];
#endif
	if
	:: d_step {
			!yes && !locked[me] ->
			owner_barrier();
			yes = (spent[me] <= made[me]);
			spent[me] = least(spent[me], made[me]);
#ifndef LINK_IS_NOT_REWOUND
			first_unspent[me] = (yes -> first_unspent[me] : mark)
#endif
		}
	:: yes
	fi;
	atomic {
		if
		:: yes && is_fork(current) -> yes = 0; piece = 2 * current + 1; goto run_piece
#ifdef UNSPENT_LOOP_IS_NOT_AWAITED
		:: yes && is_loop(current) -> yes = 0; goto joined
#endif
		:: else -> yes = 0
		fi
	}

	/* Polls that find nothing change nothing, so one stands for all. */
join:	if
	:: atomic { !takers[current] -> goto joined }
	:: takers[current] -> look_for_work()
	fi;
	if
	:: atomic { stolen -> goto run_theft }
	:: d_step { !stolen -> asleep++ }
	fi;
#ifdef FLAG_IS_SET_ONCE
	owner_asleep[current] = 1;
#endif
sleep:
#ifndef BELL_READ_AFTER_LOOKING
	rung[me] = 0;
#endif
#ifndef FLAG_IS_SET_ONCE
	owner_asleep[current] = 1;
#endif
	if
	:: atomic { !takers[current] -> goto get_up }
	:: takers[current] -> look_for_work()
	fi;
	if
	:: atomic { stolen -> goto get_up }
	:: d_step {
			!stolen ->
#ifdef BELL_READ_AFTER_LOOKING
			rung[me] = 0;
#endif
			sleeps_for[me] = current
		}
	fi;
end_asleep:
	atomic { rung[me] -> sleeps_for[me] = 0; goto sleep }
get_up:	owner_asleep[current] = 0;
	atomic {
		asleep--;
		if
		:: stolen -> goto run_theft
		:: else -> goto join
		fi
	}

joined:	atomic {
		check(each_piece_runs_once, both_in(ended, current));
		ended = ended | 1 << current;
		has_frame[current] = 0;
		link[current] = 0;
		parent[current] = 0;
		owner[current] = 0;
		pop();
		goto resume
	}

end_idle:
	if
	:: atomic { has_offer(next_seat(me)) -> victim = next_seat(me) }
#if THREADS > 2
	:: atomic { has_offer(next_seat(me + 1)) -> victim = next_seat(me + 1) }
	:: goto stuck /* or it would take the offers that a sleeper has missed */
#endif
	fi;
	steal_from_victim(0);
	atomic {
		victim = 0;
		if
		:: !stolen -> goto end_idle
		:: else
		fi
	}
run_theft:
	atomic {
		touch(stolen);
		push((is_fork(stolen) -> TO_THEFT_END : TO_STOLEN_LOOP), stolen, theft[me]);
		theft[me] = stolen;
		stolen = 0;
		if
		:: is_fork(current) -> piece = 2 * current + 1; goto run_piece
		:: else -> goto resume
		fi
	}

end_of_theft:
	theft[me] = outer_theft;
	d_step {
		touch(current);
		takers[current]--;
		victim = owner[current];
		yes = !takers[current] && owner_asleep[current]
	}
#ifdef FLAG_READ_AFTER_LEAVING
	d_step { touch(current); yes = !takers[current] && owner_asleep[current] }
#endif
	atomic {
		rung[victim] = rung[victim] || yes;
		victim = 0;
		yes = 0;
		pop();
		if
		:: height -> goto join
		:: else -> goto end_idle
		fi
	}
stuck:	skip
}

active [THREADS] proctype store_buffer()
{
	byte me = _pid - THREADS;

end:	do
	:: d_step { visible_made[me] != made[me] -> owner_barrier() }
	:: d_step { locked[me] && !visibly_locked[me] -> visibly_locked[me] = 1 }
	od
}

#define has_work(offer) (has_frame[offer] && !both_in(begun, offer))

/* Judges each state in which no thread can move. */
active proctype at_rest()
{
	timeout;
	d_step {
		for (i : 0 .. THREADS - 1) {
			check(the_last_taker_wakes_the_owner,
			      !sleeps_for[i] || takers[sleeps_for[i]]);
			for (j : 1 .. OFFERS - 1) {
				check(an_offer_wakes_its_ancestors,
				      !(sleeps_for[i] && has_work(j) && is_under(j, sleeps_for[i])))
			}
		}
		skip
	}
}
