/* SPDX-License-Identifier: MIT */
/*
 * One work item, against any mix of calls: it never runs beside itself, a run starts after each
 * queue that is not cancelled, a cancel that succeeds leaves it at rest, a flush waits for the right
 * run, and nobody touches it after its last reference.
 *
 * A loop around a compare-and-swap is one step, since only its last round has an effect. A worker
 * comes whenever the item is on the sideline, which is what rouse.pml shows. A waiter looks and lies
 * down in one step, which is what wake.pml shows. Every access is sequentially consistent.
 *
 * mirrors core/pool/work_items.c: tide_work_queue tide_work_flush tide_work_cancel tide_work_release
 * mirrors core/sched/work.c: tide_work_make_pending tide_work_begin_run tide_work_end_run
 * mirrors core/sched/work.c: put_to_rest tide_work_put tide_work_put_back
 * mirrors core/sched/work.c: tide_work_begin_cancel tide_work_end_cancel
 * mirrors core/sched/work.c: tide_work_await_run run_is_over
 * mirrors core/sched/work.c: tide_work_arm tide_work_disarm fire_work tide_work_fire_now
 * mirrors core/sched/sideline.c: tide_sideline_push tide_sideline_pop tide_sideline_remove
 * mirrors core/workers/runner.c: take_work
 *
 * The CALLERS share CALLS calls, and the item may be released once they have returned. These are
 * off unless given: SELF, for a function that may use one of the calls to queue its own item; TIMER,
 * for calls that schedule it, once or with a period; and PAUSE, for workers that may put it back.
 *
 * holds with WORKERS=2 CALLERS=2 CALLS=3 SELF=1
 * LISTED_WHILE_RUNNING breaks never_beside_itself
 * END_CLEARS_PENDING breaks a_run_follows_a_queue
 * PUSHED_BEFORE_TELLING breaks untouched_once_freed
 *
 * holds with WORKERS=1 CALLERS=2 CALLS=2
 * QUEUE_IGNORES_CANCELS breaks a_cancel_leaves_it_at_rest
 *
 * holds at length with WORKERS=2 CALLERS=2 CALLS=4 SELF=1 TIMER=1 PAUSE=1
 * CANCEL_CLEARS_LISTED breaks listed_only_once
 * HELD_AFTER_PUSH breaks untouched_once_freed
 * PUT_BEFORE_TELLING breaks untouched_once_freed
 * ARM_IGNORES_CANCELS breaks a_cancel_leaves_it_at_rest
 * STOP_CLEARED_AFTER_SWAP breaks just_a_cancelled_run_is_stopped
 * FLUSH_AWAITS_ONE_RUN breaks a_flush_outlasts_its_run
 * REST_TELLS_NOBODY breaks every_wait_ends
 */
#include "common.pml"

PROMISE never_beside_itself, a_run_follows_a_queue, a_cancel_leaves_it_at_rest, listed_only_once;
PROMISE just_a_cancelled_run_is_stopped, a_flush_outlasts_its_run, every_wait_ends;
PROMISE untouched_once_freed, a_released_item_is_freed;

/* work->state. Its count of runs is kept as how many more each waiter wants to see end. */
bit pending, listed, running;
byte cancels, awaited[CALLERS];

byte refs = 1;
bit stop;
byte asleep; /* a bit for each waiter */

bit timers_locked, armed;

bit on_sideline;

byte calls = CALLS, in_calls;
bit released;

/* The judge's. */
bit owed;		      /* a run has yet to start */
bit run_cancelled, stop_sent; /* of the present run */
byte in_function;
byte flush_needs_start, flush_needs_end; /* a bit for each caller */

#define touch() check(untouched_once_freed, refs)
#define tell_waiters() d_step { touch(); asleep = 0 }
#define hold() d_step { touch(); refs++ }
#define put() d_step { touch(); refs-- }

inline push()
{
	d_step { touch(); check(listed_only_once, !on_sideline); on_sideline = 1 }
}

/* Sets "mine" if the node was there. */
inline take_node()
{
	if
	:: d_step { on_sideline -> touch(); on_sideline = 0; mine = 1 }
	:: !on_sideline
	fi
}

#ifdef LISTED_WHILE_RUNNING
#define is_active listed
#else
#define is_active (listed || running)
#endif

#ifdef QUEUE_IGNORES_CANCELS
#define is_barred false
#else
#define is_barred cancels
#endif

inline make_pending()
{
	if
	:: d_step { is_barred -> touch() }
	:: d_step { !is_barred && is_active -> touch(); pending = 1; owed = !cancels }
	:: d_step { !is_barred && !is_active -> touch(); pending = 1; owed = !cancels; listed = 1 }
#ifdef HELD_AFTER_PUSH
		push();
		hold()
#else
		hold();
		push()
#endif
	fi
}

inline put_to_rest()
{
#if defined(REST_TELLS_NOBODY)
	put()
#elif defined(PUT_BEFORE_TELLING)
	put();
	tell_waiters()
#else
	tell_waiters();
	put()
#endif
}

#define clear_stop() d_step { touch(); stop = 0; mine = 0 }

inline end_run()
{
	d_step {
		touch();
#ifdef END_CLEARS_PENDING
		pending = 0;
#endif
		running = 0;
		mine = pending && !listed;
		listed = listed || pending;
		run_cancelled = 0;
		stop_sent = 0;
		for (i : 0 .. CALLERS - 1) {
			awaited[i] = excess(awaited[i], 1)
		}
		skip
	}
	if
	:: d_step { mine -> mine = 0 }
#ifdef PUSHED_BEFORE_TELLING
		push();
		tell_waiters()
#else
		tell_waiters();
		push()
#endif
	:: !mine -> put_to_rest()
	fi
}

inline run_function()
{
#if SELF
	if
	:: d_step { calls -> calls-- }
		make_pending()
	:: skip
	fi;
#endif
	d_step {
		check(just_a_cancelled_run_is_stopped, (stop -> run_cancelled : !stop_sent));
		in_function--;
		flush_needs_end = 0
	}
}

active [WORKERS] proctype worker()
{
	bit mine;

end:	do
	:: on_sideline ->
		take_node();
		if
		:: !mine
#if PAUSE
		:: d_step { mine -> mine = 0 }
			push()
#endif
		:: mine ->
#ifndef STOP_CLEARED_AFTER_SWAP
			clear_stop();
#endif
			if
			:: d_step { !pending -> touch(); listed = 0; mine = 0 }
				put_to_rest()
			:: d_step {
					pending ->
					touch();
					check(never_beside_itself, !in_function);
					pending = 0;
					listed = 0;
					running = 1;
					in_function++;
					owed = 0;
					flush_needs_end = flush_needs_start;
					flush_needs_start = 0
				}
#ifdef STOP_CLEARED_AFTER_SWAP
				clear_stop();
#endif
				run_function();
				end_run()
			fi
		fi
	od
}

/* Entered with the timers' lock, which it drops. */
inline fire()
{
	if
	:: d_step { touch(); armed = 0 }
	:: touch() /* it has a period */
	fi;
	make_pending();
	timers_locked = 0
}

inline begin_cancel()
{
	d_step {
		touch();
		was_listed = listed;
		was_running = running;
		pending = 0;
		cancels++;
#ifdef CANCEL_CLEARS_LISTED
		listed = 0;
#endif
		owed = 0;
		run_cancelled = running;
		flush_needs_start = 0
	}
#if TIMER
	d_step { !timers_locked -> armed = 0 }
#endif
	if
	:: d_step { was_running -> touch(); was_running = 0; stop = 1; stop_sent = running }
	:: d_step { was_listed -> was_listed = 0 }
		take_node();
		if
		:: mine ->
			clear_stop();
			d_step { touch(); pending = 0; listed = 0 }
			put_to_rest()
		:: else
		fi
	:: else
	fi;
	tell_waiters()
}

#ifdef FLUSH_AWAITS_ONE_RUN
#define runs_to_await (running || pending)
#else
#define runs_to_await (running + pending)
#endif

#define my_bit (1 << me)
#define run_is_over (!awaited[me] || !(pending || running))

/* After the first look at the state. If it goes on, the result is 0. */
#define await_run(timed_out)								\
	do										\
	:: atomic { !(asleep & my_bit) && run_is_over -> awaited[me] = 0; break }	\
	:: d_step { !(asleep & my_bit) && !run_is_over -> asleep = asleep | my_bit }	\
	:: atomic { !(asleep & my_bit) && !run_is_over -> awaited[me] = 0; goto timed_out }	\
	od

#ifdef ARM_IGNORES_CANCELS
#define may_arm true
#else
#define may_arm !cancels
#endif

active [CALLERS] proctype caller()
{
	byte me = _pid - WORKERS;
	bit mine, was_listed, was_running;

end:	if
	:: d_step { calls && !released -> calls--; in_calls++ }
	:: d_step { !me && !in_calls && !released -> released = 1 }
		begin_cancel();
		put();
		goto end
	:: atomic { !me && !calls && !released -> goto keeps } /* a release would hide a lost run */
	fi;
	if
	:: make_pending()
#if TIMER
	/* No other thread can tell that the timer is armed until the lock is dropped. */
	:: d_step { !timers_locked -> armed = armed || may_arm }
#endif
	:: begin_cancel();
		awaited[me] = runs_to_await;
		await_run(cancelled);
		check(a_cancel_leaves_it_at_rest, !pending && !running && !in_function && !armed);
cancelled:	cancels--
	::
#if TIMER
		if
		:: d_step { !timers_locked && armed -> timers_locked = 1 }
			fire()
		:: !timers_locked && !armed
		fi;
#endif
		d_step {
			awaited[me] = runs_to_await;
			flush_needs_start = flush_needs_start | owed << me;
			flush_needs_end = flush_needs_end | (in_function > 0) << me
		}
		await_run(returns);
		check(a_flush_outlasts_its_run, !((flush_needs_start | flush_needs_end) & my_bit))
	fi;
returns:
	atomic {
		flush_needs_start = flush_needs_start & ~my_bit;
		flush_needs_end = flush_needs_end & ~my_bit;
		in_calls--;
		goto end
	}
keeps:	skip
}

#if TIMER
active proctype timekeeper()
{
	byte ticks = 2;

end:	do
	:: d_step { ticks && armed && !timers_locked -> ticks--; timers_locked = 1 }
		fire()
	od
}
#endif

active proctype at_rest()
{
	timeout ->
	check(every_wait_ends, !asleep);
	check(a_run_follows_a_queue, !owed);
	check(a_released_item_is_freed, refs == !released)
}
