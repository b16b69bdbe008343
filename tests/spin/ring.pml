/* SPDX-License-Identifier: MIT */
/*
 * The ring's move: while the backlog is moved up, moved down or swept in place, each item is taken
 * once and in order, and no pop says "empty" of a store that holds an item.
 *
 * There are two rings, of 2 and 4 slots. One process stands for whoever holds the producers' lock.
 * A move's announcement, and its copy of the tail, each wait in a store buffer until a barrier.
 * ck's enqueue and dequeue are spelt out, and their own fences are taken to work.
 *
 * mirrors queues/ck_ring.c: ring_enqueue ring_catch_up ring_dequeue ring_claim move_to moved_since
 * mirrors queues/ck_ring.c: shrink grow_and_enqueue tide_store_push tide_store_pop tide_store_sweep
 *
 * holds with CONSUMERS=1 POPS=2 ITEMS=3 MOVES=1
 * MOVES_UNCOUNTED breaks empty_only_when_empty
 * ODD_COUNT_IGNORED breaks empty_only_when_empty
 * RING_CHOSEN_BEFORE_COUNT breaks empty_only_when_empty
 * NO_BARRIER_AFTER_ANNOUNCING breaks empty_only_when_empty
 * NO_BARRIER_BEFORE_CLAIMING breaks taken_once_and_in_order
 * CLAIM_WITHOUT_SWAP breaks just_the_rest_is_stored
 * TAIL_COPIED_WITHOUT_SWAP breaks taken_once_and_in_order
 *
 * holds with CONSUMERS=2 POPS=1 ITEMS=2 MOVES=0
 *
 * holds at length with CONSUMERS=1 POPS=3 ITEMS=4 MOVES=2
 * holds at length with CONSUMERS=2 POPS=1 ITEMS=3 MOVES=1
 */
#include "common.pml"

PROMISE taken_once_and_in_order, empty_only_when_empty, just_the_rest_is_stored;

#define size(ring) (2 << (ring))
#define slot(ring, index) slots[2 * (ring) + (index) % size(ring)]

byte slots[6];
byte in_head[2], in_tail[2], out_head[2], out_tail[2];
bit current;
byte moves;

/* Stores that no other thread can see yet. */
bit announcement_buffered, tail_buffered;

/* The judge's. An item is one bit, and these are sets of them. */
byte live;     /* its push has begun, and it has been neither taken nor reaped */
byte returned; /* its push has returned */

#define is_oldest(item) ((item) && (live & (2 * (item) - 1)) == (item))
#define is_full(ring) (in_tail[ring] - in_head[ring] == size(ring) - 1)

inline refresh_head(ring)
{
	in_head[ring] = (is_full(ring) -> out_head[ring] : in_head[ring])
}

inline enqueue(ring, what)
{
	slot(ring, in_tail[ring]) = what;
	in_tail[ring]++
}

inline claim()
{
	tail_buffered = 1;
#ifndef NO_BARRIER_BEFORE_CLAIMING
	!tail_buffered;
#endif
#ifdef CLAIM_WITHOUT_SWAP
	index = out_head[from];
	out_head[from] = in_tail[from];
#else
	d_step { index = out_head[from]; out_head[from] = in_tail[from] }
#endif
	!tail_buffered && !announcement_buffered
}

inline move_to(to, reaps)
{
	d_step { from = current; tail = in_tail[current]; announcement_buffered = 1 }
#ifndef NO_BARRIER_AFTER_ANNOUNCING
	!announcement_buffered;
#endif
	claim();
	do
	:: d_step { index != tail && reaps -> live = live & ~slot(from, index); index++ }
	:: d_step { index != tail -> refresh_head(to) }
		enqueue(to, slot(from, index));
		index++
	:: atomic { index == tail -> current = to; index = 0; tail = 0; break }
	od;
	moves++;
	/* The pages are given back. */
	d_step {
		for (i : 0 .. size(from) - 1) {
			slot(from, i) = (from == current -> slot(from, i) : 0)
		}
		from = 0
	}
}

active proctype lock_holder()
{
	byte item = 1, spare_moves = MOVES, index, tail;
	bit from, target, sweeps;

	do
	:: d_step { item < 1 << ITEMS -> refresh_head(current) }
		if
		:: d_step { is_full(current) && !current -> target = 1 }
			goto move
		:: is_full(current) && current -> break /* -ENOMEM */
		:: d_step { !is_full(current) -> live = live | item }
			enqueue(current, item);
			d_step { returned = returned | item; item = item << 1 }
		fi
	:: d_step { spare_moves -> spare_moves--; target = current; sweeps = 1 }
		goto move
	:: d_step {
			spare_moves && current && in_tail[1] - out_head[1] < size(0) ->
			spare_moves--;
			target = 0
		}
move:		move_to(target, sweeps);
		d_step { target = 0; sweeps = 0 }
	:: item == 1 << ITEMS -> break
	od
}

active proctype store_buffer()
{
end:	do
	:: d_step { announcement_buffered -> announcement_buffered = 0; moves++ }
	:: d_step { tail_buffered -> tail_buffered = 0; out_tail[current] = in_tail[current] }
	od
}

#if defined(MOVES_UNCOUNTED)
#define moved_since false
#elif defined(ODD_COUNT_IGNORED)
#define moved_since (moves != before)
#else
#define moved_since (before % 2 || moves != before)
#endif

active [CONSUMERS] proctype consumer()
{
	byte pops = POPS, owed, before, head, tail, item;
	bit ring;

pop:
#ifdef RING_CHOSEN_BEFORE_COUNT
	atomic { pops--; owed = returned & live; ring = current }
	before = moves;
#else
	atomic { pops--; owed = returned & live; before = moves }
	ring = current;
#endif

dequeue:
	head = out_head[ring];
	if
	:: out_tail[ring] != head ->
		item = slot(ring, head);
		if
		:: atomic {
				out_head[ring] == head ->
				out_head[ring]++;
				check(taken_once_and_in_order, is_oldest(item));
				live = live & ~item;
				goto popped
			}
		:: atomic { out_head[ring] != head -> item = 0 }
		fi
	:: out_tail[ring] == head
	fi;

	/* ring_catch_up() */
	head = out_head[ring];
	if
	:: atomic { out_tail[ring] != head -> head = 0; goto dequeue }
	:: out_tail[ring] == head
	fi;
	if
	:: d_step { in_tail[ring] != head -> tail = in_tail[ring] }
		d_step {
#ifdef TAIL_COPIED_WITHOUT_SWAP
			out_tail[ring] = tail;
#else
			out_tail[ring] = (out_tail[ring] == head -> tail : out_tail[ring]);
#endif
			head = 0;
			tail = 0
		}
		skip;
		goto dequeue
	:: in_tail[ring] == head
	fi;
	check(empty_only_when_empty, moved_since || !(owed & live));

popped:	atomic {
		owed = 0; before = 0; head = 0; item = 0; ring = 0;
		if
		:: pops -> goto pop
		:: else
		fi
	}
}

/* Judges each state in which no thread can move. */
active proctype at_rest()
{
	byte stored;

	atomic {
		timeout ->
		d_step {
			for (i : out_head[current] .. in_tail[current] - 1) {
				stored = stored | slot(current, i)
			}
			skip
		}
		check(just_the_rest_is_stored, stored == live)
	}
}
