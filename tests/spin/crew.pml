/* SPDX-License-Identifier: MIT */
/*
 * Admission against retirement, resize and shutdown: the tasks held always get enough workers, and
 * a pool terminates when it is shut down and its last task has ended, and no sooner.
 *
 * An entry is one step and an idle worker always wakes, which is what gate.pml and wake.pml show.
 * The pool has no core workers, and an idle worker may time out at any moment. A retiring worker's
 * announcement waits in a store buffer until it passes a barrier. Any allocation or thread creation
 * may fail. There is no start hook, so every worker is able.
 *
 * mirrors core/pool/admit.h: tide_admit
 * mirrors core/pool/admit.c: tide_admit_staff tide_admit_refund
 * mirrors core/workers/workers.c: crew_ceiling has_terminated tide_crew_publish tide_crew_settle
 * mirrors core/workers/workers.c: tide_crew_staff can_spare_one retire_locked tide_crew_exit
 * mirrors core/pool/settings.c: tide_settings_enough_for
 * mirrors core/pool/configure.c: tide_pool_apply_settings
 * mirrors core/pool/pool.c: pool_close
 *
 * holds with SUBMITTERS=2 MAX=2 NEW_MAX=2 SHUTDOWN=0
 * RETIRES_UNANNOUNCED breaks a_queued_task_has_a_worker
 * NO_BARRIER_AFTER_ANNOUNCING breaks a_queued_task_has_a_worker
 * OWN_PLACE_UNCOUNTED breaks a_queued_task_has_a_worker
 * LAST_WORKER_TRUSTS_COUNT breaks a_queued_task_has_a_worker
 *
 * holds with SUBMITTERS=2 MAX=2 NEW_MAX=2 SHUTDOWN=1
 * STOPPING_BEFORE_CLOSED breaks no_task_outlives_the_pool
 * NO_SETTLE breaks a_drained_pool_terminates
 *
 * holds with SUBMITTERS=2 MAX=1 NEW_MAX=2 SHUTDOWN=0
 * RESIZE_COUNTS_FIRST breaks enough_workers
 *
 * holds with SUBMITTERS=2 MAX=2 NEW_MAX=1 SHUTDOWN=0
 *
 * holds at length with SUBMITTERS=3 MAX=2 NEW_MAX=2 SHUTDOWN=0
 * REFUND_STARTS_NOBODY breaks enough_workers
 */
#include "common.pml"

PROMISE enough_workers, a_queued_task_has_a_worker;
PROMISE no_task_outlives_the_pool, a_drained_pool_terminates;

#define WORKERS 2
#define UNLIMITED 255

#define RUNNING 0
#define STOPPING 1
#define TERMINATED 2

byte entered, left, items;
bit closed;

bit locked;
byte max = MAX, threads, unborn; /* under the lock */
byte enough_for, surplus, state; /* published under the lock */
bit buffered;			 /* a store to enough_for that no other thread can see yet */

bit start_failed; /* the judge's */

/* TIDE_THREADS_FIRST */
#define enough_with(workers) ((workers) >= max -> UNLIMITED : (workers))

#define drained (state != RUNNING && entered == left)
#define ceiling (drained -> 0 : max)

#define lock() atomic { !locked -> locked = 1 }
#define unlock() atomic { locked = 0; held = 0 }
#define count_held() held = entered; held = excess(held, left)

/* A drained pool stays so, and a call that just misses that is followed by a settle. */
inline publish()
{
	d_step { !buffered -> enough_for = enough_with(threads); surplus = excess(threads, ceiling) }
	state = (drained && !threads -> TERMINATED : state)
}

inline staff(at_least)
{
	do
	:: d_step { threads < at_least || held > enough_for -> threads++; unborn++ }
		publish()
	:: atomic { threads < at_least || held > enough_for -> start_failed = 1; break }
	:: atomic { threads >= at_least && held <= enough_for -> break }
	od
}

inline apply_settings()
{
#ifdef RESIZE_COUNTS_FIRST
	count_held();
	publish();
#else
	publish();
	count_held();
#endif
	staff(0)
}

inline settle()
{
#ifdef NO_SETTLE
	skip
#else
	if
	:: drained -> lock(); publish(); unlock()
	:: else
	fi
#endif
}

inline retire_if(unwanted)
{
	lock();
	if
	:: unwanted ->
#ifndef RETIRES_UNANNOUNCED
		buffered = 1;
#endif
#ifndef NO_BARRIER_AFTER_ANNOUNCING
		!buffered;
#endif
#ifdef LAST_WORKER_TRUSTS_COUNT
		count_held();
#else
		if
		:: enough_with(threads - 1) -> count_held()
		:: else -> held = left; held = entered - held /* tide_gate_is_vacant() */
		fi;
#endif
		if
		:: d_step { !buffered && held <= enough_with(threads - 1) -> threads-- }
			publish();
			unlock();
			goto end_unborn
		:: held > enough_with(threads - 1)
		fi
	:: else
	fi;
	publish();
	unlock()
}

active proctype store_buffer()
{
end:	do
	:: d_step { buffered -> buffered = 0; enough_for = enough_with(threads - 1) }
	od
}

/* A process that has retired serves for the next thread that is started. */
active [WORKERS] proctype worker()
{
	byte held;

end_unborn:
	atomic { unborn -> unborn-- }
take_tasks:
	if
	:: surplus -> retire_if(threads > ceiling)
	:: else
	fi;
	if
	:: d_step { items -> items-- }
		if
		:: atomic { left++; goto take_tasks }
		:: goto gone /* the task never returns */
		fi
	:: !items
	fi;
	settle();
	if
	:: retire_if(true) /* keep-alive has run out */
	:: skip;
end_idle:	items || surplus
	fi;
	goto take_tasks;
gone:	skip
}

#ifdef OWN_PLACE_UNCOUNTED
#define OWN_PLACE 0
#else
#define OWN_PLACE 1
#endif

active [SUBMITTERS] proctype submitter()
{
	byte held, enough;

	if
	:: d_step { !closed -> entered++ }
	:: closed -> goto done
	fi;
	if
	:: enough = enough_for
	:: goto refund /* no memory for a record */
	fi;
	if
	/* left_seen is as fresh as can be... */
	:: atomic { entered - left <= enough -> enough = 0 }
	/* ...or too old to help. */
	:: atomic { enough != UNLIMITED -> enough = 0 }
		count_held();
		if
		:: most(held, OWN_PLACE) > enough_for ->
			lock();
			count_held();
			staff(OWN_PLACE);
			if
			:: threads -> unlock()
			:: else -> unlock(); goto refund
			fi
		:: else
		fi
	fi;
	if
	:: atomic { items++; held = 0; goto done }
	:: skip /* no memory for the push */
	fi;
refund:	left++;
#ifndef REFUND_STARTS_NOBODY
	lock();
	count_held();
	staff(0);
	unlock();
#endif
	settle();
done:	skip
}

active proctype operator()
{
	byte held;

	skip;
#if NEW_MAX != MAX
	d_step { !locked -> locked = 1; max = NEW_MAX }
	apply_settings();
	unlock();
#endif
#if SHUTDOWN
	lock();
#ifdef STOPPING_BEFORE_CLOSED
	state = STOPPING;
	apply_settings();
	closed = 1;
#else
	closed = 1;
	state = STOPPING;
	apply_settings();
#endif
	unlock()
#endif
}

active proctype judge()
{
	if
	:: atomic { state == TERMINATED && entered != left -> check(no_task_outlives_the_pool, false) }
	:: timeout ->
		check(a_queued_task_has_a_worker, !items || threads);
		check(enough_workers, start_failed || threads >= least(max, entered - left));
		check(a_drained_pool_terminates, !drained || state == TERMINATED)
	fi
}
