/* SPDX-License-Identifier: MIT */
/*
 * A pool's workers: how many there are in each state, and what follows from that. start.c adds to
 * them, retire.c takes away, pause.c and standby.c hold them, blocked.c counts those that block,
 * and report.c reads them.
 *
 * A pool that holds a queued task always has a worker, if only a failing one that tries again.
 *
 * I: set at creation, and constant.
 * L: under workers->lock.
 * P: published under workers->lock by tide_workers_publish(), and read with no lock.
 */
#ifndef TIDE_WORKERS_H
#define TIDE_WORKERS_H

#include <pthread.h>
#include <tidepool/stats.h>

#include "base/attributes.h"
#include "task/context.h"
#include "task/stopwatch.h"
#include "workers/demand.h"
#include "workers/flood.h"

#define TIDE_NO_TRIM UINT_MAX

/* In the order of a worker's life. It is on the list from TIDE_CREATED until it has left its last task. */
enum tide_worker_state {
	TIDE_RESERVED, /* some thread has undertaken to create it */
	TIDE_CREATED,  /* it waits until fewer than max are in the states below */
	TIDE_STARTING, /* in the first call of its start hook, or creating its replacement */
	TIDE_WORKING,
	TIDE_FAILING, /* either of those has failed, and it tries again */
	TIDE_STANDBY, /* it takes no task until it is recalled; all before this are on duty */
	TIDE_LEAVING, /* until its stop hook has returned */
	TIDE_WORKER_STATES
};

/* What became of a worker's attempt to start, or to be replaced. */
enum tide_attempt {
	TIDE_SUCCEEDED,
	TIDE_TRY_AGAIN, /* the worker is failing, and needed */
	TIDE_GAVE_UP	/* the worker is leaving */
};

struct tide_thread_hooks {
	int (*on_start)(void *context, void **worker_data);
	void (*on_stop)(void *context, void *worker_data);
};

struct tide_worker_settings {
	struct tide_limits limits;
	unsigned int width; /* of a parallel call */
	int64_t keep_alive;
	bool core_timeout;
	size_t stack_size;
	struct tide_thread_hooks hooks;
};

/* Its thread frees it. */
struct tide_worker {
	TIDE_OWN_LINE struct tide_list link; /* L */
	enum tide_worker_state state;	     /* L */
	bool unlike_creator;		     /* L, by its thread: it was refused some attribute */
	unsigned int number;		     /* L, and constant from TIDE_CREATED on */
	bool *counted;			     /* L, while reserved: see count_as_created() */
	bool is_successor; /* I: it takes the place of a worker that is unlike the creator, */
	struct tide_worker *replaces;	    /* I: or of this one; valid while reserved */
	_Atomic bool is_replaced;	    /* L: another thread has made it leave */
	struct tide_workers *workers;	    /* I */
	struct tide_thread_hooks hooks;	    /* its thread's */
	struct tide_context context;	    /* its thread's */
	_Atomic uint64_t completed;	    /* written by its thread alone */
	_Atomic bool busy;		    /* likewise: it may be running a task; see pause.h */
	pid_t tid;			    /* L; 0 until its thread has arrived */
	struct tide_turns turns;	    /* its thread's */
	unsigned int reasons_blocked;	    /* its thread's */
	_Atomic uint32_t bell;		    /* L, and a futex: for its sleep on standby */
	struct tide_poll_account lingering; /* its thread's */
	int64_t last_helped;		    /* its thread's */
	struct tide_pace pace;		    /* its thread's */
	uint64_t fresh_at; /* its thread's: last_stop is about now, if it has completed so many */
	struct tide_stopwatch stopwatch;
};

struct tide_workers_setup {
	struct tide_owner *owner;
	struct tide_demand *demand;
	struct tide_scheduler *scheduler;
	struct tide_teams *teams;
	const char *name;
	void *(*thread_main)(void *worker);
	struct tide_runner *runner; /* for thread_main */
};

struct tide_workers {
	/* Read for each task, and seldom written. */
	TIDE_OWN_LINE _Atomic size_t enough_for; /* P: a greater load may want another worker, */
	_Atomic unsigned int counted_on;	 /* P: if more than this of it is not parked */
	_Atomic unsigned int notices; /* P: goes up when busy workers should read the next three */
	_Atomic bool has_newcomer;    /* P: some worker is TIDE_CREATED */
	_Atomic unsigned int surplus; /* P: how many are to leave now */
	_Atomic unsigned int spare_stand_ins; /* P: how many are to stand by now */
	_Atomic unsigned int helpers_up_to;   /* P: a parallel call starts workers up to so many */
	_Atomic bool start_has_failed;	/* no lock: since the last outermost parallel call began */
	_Atomic uint32_t pool_state;	/* P: an enum tide_state */
	_Atomic int64_t idle_limit;	/* P: how long a worker may be idle */
	_Atomic bool unlike_ones_leave; /* P: some are like the creator, and some not */
	_Atomic bool
		wants_successor; /* P: some worker is unlike the creator, and can be replaced */
	struct tide_workers_setup setup; /* I */

	TIDE_OWN_LINE struct tide_waitlist idle; /* workers that wait for a task */

	/* Threads that wait for the pool to be idle, or for a change in the fields below. */
	TIDE_OWN_LINE struct tide_waitlist observers;
	_Atomic unsigned int running_inline; /* no lock: tasks inside their submits */

	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_worker_settings settings;	   /* L */
	struct tide_list list;			   /* L: by number */
	unsigned int in_state[TIDE_WORKER_STATES]; /* L */
	unsigned int unlike_working;		   /* L: working ones that are unlike the creator */
	bool is_creating_successor;		   /* L */
	bool successor_was_unlike;		   /* L: so replacing workers is in vain */
	unsigned int blocked;			   /* L */
	unsigned int stand_ins;			   /* L: on duty, and added for blocked ones */
	unsigned int trim_to;			   /* L: what a trim in progress comes down to */
	unsigned int peak;			   /* L */
	uint64_t started, failures;		   /* L */
	int last_failure;			   /* L: what a creation or start hook returned */
	bool hook_failed_last;			   /* L: which of the two */
	bool has_last_exited;			   /* L */
	pthread_t last_exited;		   /* L: the next to exit joins it, or else destroy */
	uint64_t completed;		   /* L: by workers that have left */
	struct tide_histogram wait, run;   /* L: likewise */
	struct tide_attributes attributes; /* I: of the pool's creator */
};

/* For the pool's creator to call. Both, and tide_workers_configure(), come before any start. */
void tide_workers_init(struct tide_workers *workers, bool inherit_signals);
void tide_workers_connect(struct tide_workers *workers, const struct tide_workers_setup *setup);

/* How many CPUs the workers may run on. */
unsigned int tide_workers_cpus(const struct tide_workers *workers);

/* For a thread of the pool that is no worker: the creator's attributes, and a name. */
void tide_workers_adopt_thread(struct tide_workers *workers, const char *role);
size_t tide_workers_stack_size(struct tide_workers *workers);

/* The gate is closed: from now on they leave once the pool is idle. */
void tide_workers_stop(struct tide_workers *workers);

/* If the pool has become idle, tell those who wait for that, and let a stopping one terminate. */
void tide_workers_notice_idleness(struct tide_workers *workers);

/* As tide_waitlist_await(). @is_over is asked with no lock held. */
int tide_workers_sleep(struct tide_workers *workers, bool (*is_over)(struct tide_workers *workers),
		       int64_t deadline, uint32_t *alerts_seen);

/* Conditions for that. */
bool tide_workers_are_idle(struct tide_workers *workers);
bool tide_workers_have_terminated(struct tide_workers *workers);

/* Once they have terminated: wait until no thread of the pool exists, nor any submit is in it. */
void tide_workers_destroy(struct tide_workers *workers);

static inline bool tide_workers_are_stopping(struct tide_workers *workers)
{
	return atomic_load(&workers->pool_state) != TIDE_RUNNING;
}

/* Stopping, with nothing left to do. */
static inline bool tide_workers_are_drained(struct tide_workers *workers)
{
	return tide_workers_are_stopping(workers) && tide_workers_are_idle(workers);
}

/* Whether tide_workers_notice_idleness() would do anything. It takes no lock. */
static inline bool tide_workers_have_idleness_to_notice(struct tide_workers *workers)
{
	return (tide_workers_are_stopping(workers) ||
		tide_waitlist_has_sleepers(&workers->observers)) &&
	       tide_workers_are_idle(workers);
}

static inline bool tide_workers_exist(struct tide_workers *workers)
{
	return atomic_load(&workers->counted_on) != 0;
}

/* A task has been queued: have a worker come for it. */
static inline void tide_workers_signal(struct tide_workers *workers)
{
	tide_waitlist_signal(&workers->idle);
}

/* The same, as the last access to the pool of each submit that got a place, even one that fails. */
static inline void tide_workers_sign_off(struct tide_workers *workers, size_t places, bool signals)
{
	tide_waitlist_sign_off(&workers->idle, places, signals);
}

/* The worker may be a while, so the end of its last task will not do for the next one's start. */
static inline void tide_worker_lose_time(struct tide_worker *worker)
{
	worker->fresh_at = 0;
}

/* The rest is for the files named above, and needs the lock. */

/* Those on the list. */
static inline unsigned int tide_workers_count(struct tide_workers *workers)
{
	const unsigned int *in_state = workers->in_state;

	tide_assert_locked(&workers->lock);
	return in_state[TIDE_CREATED] + in_state[TIDE_STARTING] + in_state[TIDE_WORKING] +
	       in_state[TIDE_FAILING] + in_state[TIDE_STANDBY];
}

/* Those, and the reserved ones. */
static inline unsigned int tide_workers_promised(struct tide_workers *workers)
{
	return tide_workers_count(workers) + workers->in_state[TIDE_RESERVED];
}

/* Of those, the ones that take tasks, or will. */
static inline unsigned int tide_workers_on_duty(struct tide_workers *workers)
{
	return tide_workers_promised(workers) - workers->in_state[TIDE_STANDBY];
}

/* Move up to @count workers from standby to @state, which may be that again, and wake them. */
unsigned int tide_workers_call_standby(struct tide_workers *workers, size_t count,
				       enum tide_worker_state state);

/* The rule of wanted.h, applied to the present settings and load. */
unsigned int tide_workers_wanted_now(struct tide_workers *workers);

/* Have submits count on just so many. */
void tide_workers_count_on(struct tide_workers *workers, unsigned int threads);

/* The most that may stay. */
unsigned int tide_workers_ceiling(struct tide_workers *workers);

void tide_worker_set_state(struct tide_worker *worker, enum tide_worker_state state);

/* After any change: bring the P fields up to date, and tell the sleepers whom that concerns. */
void tide_workers_publish(struct tide_workers *workers);

/* The part of that which is enough after a change of blocked. */
void tide_workers_publish_duty(struct tide_workers *workers);

static inline struct tide_worker *tide_worker_of(struct tide_list *link)
{
	return tide_container_of(link, struct tide_worker, link);
}

#endif
