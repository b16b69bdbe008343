/* SPDX-License-Identifier: MIT */
/*
 * Sleep and wake: only spare workers sleep on while a task is queued, and none while one is to retire.
 * Nor does a busy worker, which reads only the count for attention, overlook that one is to retire.
 *
 * A task may never return, as one that waits for a later task would not. A backend pushes with a
 * release and looks with an acquire, so memory is weak on both sides: a push waits in its thread's
 * store buffer, and a worker may not see the newest pushes until it passes a barrier.
 *
 * mirrors core/sync/waitlist.h: tide_waitlist_signal_and_leave tide_waitlist_signal
 * mirrors core/sync/waitlist.c: tide_waitlist_stay_on_way
 * mirrors core/workers/life.c: take_tasks
 * mirrors core/workers/idle.c: tide_worker_find_task until_work poll_for_work sleep_for_work
 * mirrors core/workers/wake.c: wake_sleepers
 * mirrors core/workers/retire.h: tide_workers_need_a_sleeper tide_worker_is_to_stop
 * mirrors core/workers/retire.c: tide_worker_retire
 * mirrors core/workers/workers.c: publish_surplus publish_available publish_attention
 *
 * These are off unless given: SHRINK, the most that the ceiling falls by; SPARE, for a time in which
 * one worker is spare; and NAP, for workers that nap beside a flood.
 *
 * holds with WORKERS=2 SUBMITTERS=2 TASKS=1
 * NO_BARRIER_AFTER_PUSH breaks a_queued_task_wakes_a_worker
 * LEAVES_WITHOUT_COMPARING breaks a_queued_task_wakes_a_worker
 * NO_BARRIER_BEFORE_SLEEPING breaks a_queued_task_wakes_a_worker
 * NO_PASS_ON_BEFORE_TASK breaks a_queued_task_wakes_a_worker
 *
 * holds with WORKERS=2 SUBMITTERS=1 TASKS=1 SHRINK=2
 * RECHECK_CLEARED_AFTER_ASKING breaks a_shrink_wakes_a_worker
 * ONLY_A_RISE_RECHECKS breaks a_shrink_wakes_a_worker
 * NO_PASS_ON_AT_EXIT breaks a_queued_task_wakes_a_worker
 *
 * holds with WORKERS=2 SUBMITTERS=1 TASKS=1 SPARE=1
 * SPARE_IS_NOT_COUNTED breaks a_queued_task_wakes_a_worker
 *
 * holds at length with WORKERS=2 SUBMITTERS=1 TASKS=2 NAP=1
 * holds at length with WORKERS=2 SUBMITTERS=1 TASKS=2 SPARE=1
 * FEWER_SPARE_WAKES_NOBODY breaks a_queued_task_wakes_a_worker
 * holds at length with WORKERS=2 SUBMITTERS=1 TASKS=2 SHRINK=1
 * ATTENTION_BEFORE_SURPLUS breaks a_busy_worker_heeds_a_shrink
 * holds at length with WORKERS=3 SUBMITTERS=1 TASKS=1 SPARE=1
 */
#include "common.pml"

PROMISE a_queued_task_wakes_a_worker, a_shrink_wakes_a_worker, a_busy_worker_heeds_a_shrink;

byte items;		   /* in the store */
bit buffered[SUBMITTERS];  /* a push that no other thread can see yet */
byte unseen[WORKERS];	   /* how many of the newest items each worker may overlook */
byte threads = WORKERS, ceiling = WORKERS, surplus;
bit locked;		   /* the workers' lock */

/* A bit for each worker whose "attended" is not the count for attention. */
#define EVERYONE ((1 << WORKERS) - 1)
byte unattended;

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

#ifdef SPARE_IS_NOT_COUNTED
#define needs_a_sleeper(listed) spare
#else
#define needs_a_sleeper(listed) (spare && asleep < spare + listed)
#endif

#define until(over, not_yet, listed)				\
	if							\
	:: atomic { surplus -> goto over }			\
	:: !surplus						\
	fi;							\
	if							\
	:: d_step { items -> see_oldest() }			\
	:: atomic { may_look_empty -> goto not_yet }		\
	fi;							\
	if							\
	:: atomic { needs_a_sleeper(listed) -> goto not_yet }	\
	:: atomic { !needs_a_sleeper(listed) -> goto over }	\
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

/* To wake more than one, as TIDE_PASS_ON may, is only for speed. */
inline pass_on()
{
	barrier();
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

#define call_attention_if(due) unattended = (due -> EVERYONE : unattended)

#ifdef ONLY_A_RISE_RECHECKS
#define needs_recheck(now) (now > surplus)
#else
#define needs_recheck(now) (now >= surplus)
#endif

/* Entered with the lock, which it drops. */
inline publish()
{
#ifdef ATTENTION_BEFORE_SURPLUS
	call_attention_if(threads > ceiling);
#endif
	atomic { j = excess(threads, ceiling); count = (needs_recheck(j) -> j : 0); surplus = j }
	if
	:: count -> waitlist_recheck()
	:: else
	fi;
	atomic {
#ifndef ATTENTION_BEFORE_SURPLUS
		call_attention_if(surplus);
#endif
		locked = 0
	}
}

/*
 * One that is too many can always be spared. One that is not publishes too, but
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

#define is_called (unattended & 1 << me)

active [WORKERS] proctype worker()
{
	byte me = _pid;
	WAKER;

find_task:
	retire_as_surplus();
	if
	:: atomic { needs_a_sleeper(0) -> goto wait }
	:: !needs_a_sleeper(0)
	fi;
	if
	:: d_step { items -> take_oldest() }
#ifndef NO_PASS_ON_BEFORE_TASK
		pass_on();
#endif
		goto run_task
	:: may_look_empty
	fi;
#if NAP
	if
	:: d_step { !woken -> woken++ }
		atomic { stop_being(woken); goto find_task }
	:: skip
	fi;
#endif

wait:	waitlist_wait();
	if
#if !SPARE
	/* It has been idle for too long, and is not the last. */
	:: atomic { !locked && threads > 1 -> locked = 1; threads--; goto leave }
#endif
	:: goto find_task
	fi;

run_task:
	if
	:: skip
	:: goto gone /* the task never returns */
	fi;
	if
	:: d_step { is_called -> unattended = unattended & ~(1 << me) }
		if
		:: atomic { surplus || needs_a_sleeper(0) -> goto find_task }
		:: !surplus && !needs_a_sleeper(0)
		fi
	:: d_step { !is_called -> check(a_busy_worker_heeds_a_shrink, !surplus || locked) }
	fi;
	if
	:: atomic { items -> take_oldest(); goto run_task }
	:: atomic { may_look_empty -> goto find_task }
	fi;

leave:	publish();
#ifndef NO_PASS_ON_AT_EXIT
	pass_on();
#endif
gone:	skip
}

/* A compare-and-swap empties the store buffer, and so does the fence of tide_waitlist_signal(). */
#ifdef NO_BARRIER_AFTER_PUSH
#define past_barrier true
#else
#define past_barrier !buffered[me]
#endif

#define all_asleep (asleep && !on_their_way)

#ifdef LEAVES_WITHOUT_COMPARING
#define may_be_unchanged true
#else
#define may_be_unchanged !all_asleep
#endif

active [SUBMITTERS] proctype submitter()
{
	byte me = _pid - WORKERS, tasks = TASKS;
	WAKER;

next:	do
	:: d_step { tasks && !buffered[me] -> tasks--; buffered[me] = 1 }
		if
		:: !all_asleep ->
			if
			:: atomic { past_barrier && may_be_unchanged -> goto next }
			:: skip /* the compare-and-swap fails */
			fi
		:: all_asleep
		fi;
		if
		:: d_step { past_barrier && needs_signal -> count = 1 }
			waitlist_wake()
		:: past_barrier && !needs_signal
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

#if SPARE
/* A blocked worker comes back, and may block again. */
active proctype blocker()
{
	WAKER;

	spare = 1;
	unattended = EVERYONE;
	if
	:: spare = 0;
#ifndef FEWER_SPARE_WAKES_NOBODY
		if
		:: items ->
			if
			:: d_step { needs_signal -> count = 1 }
				waitlist_wake()
			:: !needs_signal
			fi
		:: !items
		fi
#endif
	:: skip
	fi
}
#endif

/* Judges each state in which no thread can move. */
active proctype at_rest()
{
	timeout ->
	check(a_queued_task_wakes_a_worker, !(asleep > spare && items));
	check(a_shrink_wakes_a_worker, !(asleep && surplus))
}
