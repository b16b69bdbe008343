/* SPDX-License-Identifier: MIT */
/*
 * Sleep and wake: no worker sleeps on while a task is queued, or while a worker is to retire.
 *
 * A task may never return, as one that waits for a later task would not. A backend pushes with a
 * release and looks with an acquire, so memory is weak on both sides: a push waits in its thread's
 * store buffer, and a worker may not see the newest pushes until it passes a barrier.
 *
 * mirrors core/sync/refs.h: tide_channel_push tide_channel_pop tide_channel_relay
 * mirrors core/sync/waitlist.h: tide_waitlist_signal tide_waitlist_barrier
 * mirrors core/workers/life.c: take_tasks wait_for_task until_task leaves_as_surplus worker_exit
 * mirrors core/workers/workers.c: tide_crew_publish tide_crew_retire
 *
 * holds with WORKERS=2 SUBMITTERS=2 TASKS=1 SHRINK=0
 * NO_BARRIER_AFTER_PUSH breaks a_queued_task_wakes_a_worker
 * NO_BARRIER_BEFORE_SLEEPING breaks a_queued_task_wakes_a_worker
 * NO_BARRIER_AFTER_WAITING breaks a_queued_task_wakes_a_worker
 * NO_RELAY_BEFORE_TASK breaks a_queued_task_wakes_a_worker
 *
 * holds with WORKERS=2 SUBMITTERS=1 TASKS=1 SHRINK=2
 * POKE_CLEARED_AFTER_ASKING breaks a_shrink_wakes_a_worker
 * ONLY_A_RISE_POKES breaks a_shrink_wakes_a_worker
 *
 * holds with WORKERS=2 SUBMITTERS=1 TASKS=1 SHRINK=1
 * NO_RELAY_AT_EXIT breaks a_queued_task_wakes_a_worker
 *
 * holds at length with WORKERS=2 SUBMITTERS=1 TASKS=2 SHRINK=1
 * holds at length with WORKERS=3 SUBMITTERS=1 TASKS=2 SHRINK=0
 */
#include "common.pml"

PROMISE a_queued_task_wakes_a_worker, a_shrink_wakes_a_worker;

byte items;		   /* in the store */
bit buffered[SUBMITTERS];  /* a push that no other thread can see yet */
byte unseen[WORKERS];	   /* how many of the newest items each worker may overlook */
byte threads = WORKERS, ceiling = WORKERS, surplus;

#define WAITERS WORKERS
#define NEXT_TO_WAKE (asleep - 1)

inline barrier()
{
	unseen[me] = 0
}

#define may_look_empty (items == unseen[me])

inline see_oldest()
{
	unseen[me] = least(unseen[me], items - 1)
}

#define until(over, not_yet)					\
	if							\
	:: atomic { surplus -> goto over }			\
	:: !surplus						\
	fi;							\
	if							\
	:: atomic { items -> see_oldest(); goto over }		\
	:: atomic { may_look_empty -> goto not_yet }		\
	fi

#include "waitlist.pml"

inline take_oldest()
{
	items--;
	for (i : 0 .. WORKERS - 1) {
		unseen[i] = least(unseen[i], items)
	}
	skip
}

inline relay()
{
	if
	:: needs_signal ->
		if
		:: d_step { items -> see_oldest(); count = 1 }
			waitlist_wake()
		:: may_look_empty
		fi
	:: else
	fi
}

/* Leaves in "count" how many sleepers are to be poked. */
inline publish()
{
	j = excess(threads, ceiling);
#ifdef ONLY_A_RISE_POKES
	count = (surplus < j -> j : 0);
#else
	count = (surplus <= j -> j : 0);
#endif
	surplus = j
}

inline poke_surplus()
{
	if
	:: count -> waitlist_poke()
	:: else
	fi
}

inline leave_as_surplus()
{
	if
	:: atomic { surplus -> threads--; publish(); goto worker_exit }
	:: !surplus
	fi
}

active [WORKERS] proctype worker()
{
	byte me = _pid;
	WAKER;

take_tasks:
	leave_as_surplus();
	if
	:: atomic { items -> take_oldest(); goto run_task }
	:: may_look_empty
	fi;

wait_for_task:
	waitlist_wait();
	leave_as_surplus();
	if
	:: d_step { items -> take_oldest() }
#ifndef NO_RELAY_BEFORE_TASK
		relay();
#endif
		goto run_task
	:: may_look_empty
	fi;
	if
	:: atomic { threads > 1 -> threads--; publish(); goto worker_exit } /* see crew.pml */
	:: goto wait_for_task
	fi;

run_task:
	if
	:: goto take_tasks
	:: goto gone /* the task never returns */
	fi;

worker_exit:
	poke_surplus();
#ifndef NO_RELAY_AT_EXIT
	relay();
#endif
gone:
	skip
}

active [SUBMITTERS] proctype submitter()
{
	byte me = _pid - WORKERS, tasks = TASKS;
	WAKER;

	do
	:: d_step { tasks && !buffered[me] -> tasks--; buffered[me] = 1 }
#ifndef NO_BARRIER_AFTER_PUSH
		!buffered[me];
#endif
		if
		:: d_step { needs_signal -> count = 1 }
			waitlist_wake()
		:: !needs_signal
		fi
	:: !tasks -> break
	od
}

active [SUBMITTERS] proctype store_buffer()
{
	byte me = _pid - WORKERS - SUBMITTERS;

end:	do
	:: d_step {
			buffered[me] ->
			buffered[me] = 0;
			items++;
			for (i : 0 .. WORKERS - 1) {
				unseen[i]++
			}
			skip
		}
	od
}

#if SHRINK
/* The ceiling falls before it is published, as it does when a stopping pool's last task ends. */
active proctype resizer()
{
	WAKER;

	do
	:: d_step { ceiling > WORKERS - SHRINK -> ceiling-- }
		d_step { publish() }
		poke_surplus()
	:: else -> break
	od
}
#endif

/* Judges each state in which no thread can move. */
active proctype at_rest()
{
	timeout ->
	check(a_queued_task_wakes_a_worker, !(asleep && items));
	check(a_shrink_wakes_a_worker, !(asleep && surplus))
}
