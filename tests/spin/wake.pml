/* SPDX-License-Identifier: MIT */
/*
 * Sleep and wake: no worker sleeps on while a task is queued, or while a worker is to retire.
 * Nor does a busy worker, which reads only the count of notices, overlook that one is to retire.
 *
 * A task may never return, as one that waits for a later task would not. A backend pushes with a
 * release and looks with an acquire, so memory is weak on both sides: a push waits in its thread's
 * store buffer, and a worker may not see the newest pushes until it passes a barrier.
 *
 * mirrors core/sync/waitlist.h: tide_waitlist_sign_off tide_waitlist_signal tide_waitlist_barrier
 * mirrors core/workers/life.c: take_tasks heed_notice wait_for_task until_task relay_to_idle
 * mirrors core/workers/life.c: retires_as_surplus leave
 * mirrors core/workers/retire.c: tide_worker_retire
 * mirrors core/workers/workers.c: publish_surplus publish_notice
 *
 * holds with WORKERS=2 SUBMITTERS=2 TASKS=1 SHRINK=0
 * NO_BARRIER_AFTER_PUSH breaks a_queued_task_wakes_a_worker
 * NO_BARRIER_BEFORE_SLEEPING breaks a_queued_task_wakes_a_worker
 * NO_BARRIER_AFTER_WAITING breaks a_queued_task_wakes_a_worker
 * NO_RELAY_BEFORE_TASK breaks a_queued_task_wakes_a_worker
 *
 * holds with WORKERS=2 SUBMITTERS=1 TASKS=1 SHRINK=2
 * RECHECK_CLEARED_AFTER_ASKING breaks a_shrink_wakes_a_worker
 * ONLY_A_RISE_RECHECKS breaks a_shrink_wakes_a_worker
 * NO_RELAY_AT_EXIT breaks a_queued_task_wakes_a_worker
 * NOTICE_BEFORE_SURPLUS breaks a_busy_worker_heeds_a_shrink
 * NOTICES_READ_AFTER_HEEDING breaks a_busy_worker_heeds_a_shrink
 *
 * holds at length with WORKERS=2 SUBMITTERS=1 TASKS=2 SHRINK=1
 * holds at length with WORKERS=3 SUBMITTERS=1 TASKS=2 SHRINK=0
 */
#include "common.pml"

PROMISE a_queued_task_wakes_a_worker, a_shrink_wakes_a_worker, a_busy_worker_heeds_a_shrink;

byte items;		   /* in the store */
bit buffered[SUBMITTERS];  /* a push that no other thread can see yet */
byte unseen[WORKERS];	   /* how many of the newest items each worker may overlook */
byte threads = WORKERS, ceiling = WORKERS, surplus;
bit locked;		   /* the workers' lock */

/* A bit for each worker whose "heeded" is not the count of notices. Newcomers have raised that. */
#define EVERYONE ((1 << WORKERS) - 1)
byte unheeded = EVERYONE;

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

#define give_notice_if(due) unheeded = (due -> EVERYONE : unheeded)

#ifdef ONLY_A_RISE_RECHECKS
#define needs_recheck(now) (now > surplus)
#else
#define needs_recheck(now) (now >= surplus)
#endif

/* Entered with the lock, which it drops. */
inline publish()
{
#ifdef NOTICE_BEFORE_SURPLUS
	give_notice_if(threads > ceiling);
#endif
	atomic { j = excess(threads, ceiling); count = (needs_recheck(j) -> j : 0); surplus = j }
	if
	:: count -> waitlist_recheck()
	:: else
	fi;
	atomic {
#ifndef NOTICE_BEFORE_SURPLUS
		give_notice_if(surplus);
#endif
		locked = 0
	}
}

/*
 * One that is too many can always be spared; see workers.pml. One that is not publishes too, but
 * that changes nothing here, where the ceiling never rises.
 */
inline retire_as_surplus()
{
	if
	:: surplus ->
		if
		:: atomic { !locked && threads > ceiling -> locked = 1; threads--; goto leave }
		:: !locked && threads <= ceiling
		fi
	:: !surplus
	fi
}

#define has_notice (unheeded & 1 << me)
#define read_notices() unheeded = unheeded & ~(1 << me)

active [WORKERS] proctype worker()
{
	byte me = _pid;
	WAKER;

take_tasks:
	if
	:: d_step { has_notice -> read_notices() }
		retire_as_surplus();
#ifdef NOTICES_READ_AFTER_HEEDING
		read_notices()
#endif
	:: d_step { !has_notice -> check(a_busy_worker_heeds_a_shrink, !surplus || locked) }
	fi;
	if
	:: atomic { items -> take_oldest(); goto run_task }
	:: may_look_empty
	fi;

wait_for_task:
	waitlist_wait();
	retire_as_surplus();
	if
	:: d_step { items -> take_oldest() }
#ifndef NO_RELAY_BEFORE_TASK
		relay();
#endif
		goto run_task
	:: may_look_empty
	fi;
	if
	/* It has been idle for too long. For the last worker, see workers.pml. */
	:: atomic { !locked && threads > 1 -> locked = 1; threads--; goto leave }
	:: goto wait_for_task
	fi;

run_task:
	if
	:: goto take_tasks
	:: goto gone /* the task never returns */
	fi;

leave:	publish();
#ifndef NO_RELAY_AT_EXIT
	relay();
#endif
gone:	skip
}

/*
 * The sign-off's addition both empties the store buffer and reads the list's state. The fence and
 * the load of tide_waitlist_signal() come to the same.
 */
#ifdef NO_BARRIER_AFTER_PUSH
#define signs_off true
#else
#define signs_off !buffered[me]
#endif

active [SUBMITTERS] proctype submitter()
{
	byte me = _pid - WORKERS, tasks = TASKS;
	WAKER;

	do
	:: d_step { tasks && !buffered[me] -> tasks--; buffered[me] = 1 }
		if
		:: d_step { signs_off && needs_signal -> count = 1 }
			waitlist_wake()
		:: signs_off && !needs_signal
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
		atomic { !locked -> locked = 1 }
		publish()
	:: break /* SHRINK is the most that it falls by */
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
