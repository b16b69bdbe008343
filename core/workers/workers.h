/* SPDX-License-Identifier: MIT */
/*
 * A pool's workers: how many there are in each state, and what follows from that. start.c adds to
 * them, retire.c takes away, blocked.c counts those that block, and report.c reads them.
 *
 * A pool that holds a queued task always has a worker, if only a failing one that tries again.
 *
 * I: set at creation, and constant.
 * L: under workers->lock.
 * P: worked out from those by tide_workers_publish(), and read with no lock.
 */
#ifndef TIDE_WORKERS_H
#define TIDE_WORKERS_H

#include <pthread.h>
#include <tidepool/stats.h>

#include "base/attributes.h"
#include "sched/teams.h"
#include "task/stopwatch.h"
#include "workers/activity.h"
#include "workers/demand.h"
#include "workers/flood.h"
#include "workers/quota_watch.h"
#include "workers/tab.h"

#define TIDE_NO_TRIM UINT_MAX

/* In the order of a worker's life. It is on the list from TIDE_CREATED until it has left its last task. */
enum tide_worker_state {
	TIDE_RESERVED, /* some thread has undertaken to create it */
	TIDE_CREATED,  /* it waits until fewer than max are in the states below */
	TIDE_STARTING, /* in the first call of its start hook, or creating its replacement */
	TIDE_WORKING,
	TIDE_FAILING, /* either of those has failed, and it tries again */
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

/* Its thread frees it. T: only its thread uses it. */
struct tide_worker {
	TIDE_OWN_LINE struct tide_list link; /* L */
	enum tide_worker_state state;	     /* L */
	unsigned int number;		     /* L, and constant from TIDE_CREATED on */
	pid_t tid;			     /* L; 0 until its thread has arrived */
	bool is_demoted; /* L, by its thread: it could not take on the attributes of the pool's creator */
	_Atomic bool is_replaced;     /* L: another thread has made it leave, since it is demoted */
	bool is_successor;	      /* I: it takes the place of some demoted worker */
	struct tide_worker *replaces; /* I: or of this one, whose task ended its thread */
	bool *counted;		      /* L, while reserved: see count_as_created() */
	struct tide_workers *workers; /* I */
	struct tide_thread_hooks hooks; /* T */
	struct tide_context context;	/* T */
	_Atomic uint64_t completed;	/* written by its thread alone: tasks that it has run */
	_Atomic bool busy;		/* likewise: it may be running a task; see pause.h */
	unsigned int reasons_blocked;	/* T: the waits and blocking regions that it is in */
	struct tide_turns turns;	/* T */
	struct tide_pace pace;		/* T */
	struct tide_seat *seat; /* T: in the parallel call that it has helped last, or NULL */
	struct tide_poll_account seated_polls; /* T: of its polls for that call's next offer */
	unsigned int tries_for_seat;	       /* T: that have failed for lack of memory */
	struct tide_activity activity;
	struct tide_tab tab; /* T */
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
	TIDE_OWN_LINE _Atomic unsigned int available; /* P: workers that take tasks, or soon will */
	_Atomic size_t enough_for; /* P: the greatest load for which those are sure to be enough */
	_Atomic unsigned int attention; /* P: rises when busy workers should read the next three */
	_Atomic unsigned int newcomers; /* P: workers that are created, and have yet to run */
	_Atomic unsigned int surplus;	/* P: how many are to leave now */
	_Atomic unsigned int
		spare; /* P: how many were added for workers that are no longer blocked */
	_Atomic unsigned int helpers_up_to; /* P: a parallel call starts workers up to so many */
	_Atomic bool start_has_failed;	 /* no lock: since the last outermost parallel call began */
	_Atomic uint32_t pool_state;	 /* P: an enum tide_state */
	_Atomic int64_t idle_limit;	 /* P: how long a worker may be idle before it leaves */
	_Atomic bool demoted_ones_leave; /* P: when first idle, since others are not demoted */
	_Atomic bool wants_successor;	 /* P: a submit should try to replace a demoted worker */
	struct tide_workers_setup setup; /* I */
	struct tide_labels labels;

	TIDE_OWN_LINE struct tide_waitlist idle; /* workers that wait for work */

	/* Threads that wait for the pool to be idle, or for a change in the fields below. */
	TIDE_OWN_LINE struct tide_waitlist observers;
	_Atomic unsigned int running_inline; /* no lock: tasks inside their submits */

	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_worker_settings settings;	   /* L */
	struct tide_list list;			   /* L: by number */
	unsigned int in_state[TIDE_WORKER_STATES]; /* L */
	unsigned int blocked;			   /* L: workers in a wait or a blocking region */
	unsigned int own_need; /* L: workers that the load has called for, were none blocked */
	unsigned int demoted_working;	   /* L: working ones that are demoted */
	bool is_creating_successor;	   /* L */
	bool successor_was_demoted;	   /* L: so replacing workers is in vain */
	unsigned int trim_to;		   /* L: what a trim in progress comes down to */
	unsigned int peak;		   /* L: the most that there have been */
	uint64_t started, failures;	   /* L: of creations and start hooks */
	int last_failure;		   /* L: what a creation or start hook returned */
	bool hook_failed_last;		   /* L: which of the two */
	bool has_last_exited;		   /* L */
	pthread_t last_exited;		   /* L: the next to exit joins it, or else destroy */
	struct tide_refs exiting;	   /* threads that have yet to become that */
	uint64_t completed;		   /* L: tasks run by workers that have left */
	struct tide_histogram wait, run;   /* L: their timings */
	struct tide_attributes attributes; /* I: of the pool's creator */
	struct tide_quota_watch quota;
};

/* For the pool's creator to call. Both, and tide_workers_configure(), come before any start. */
void tide_workers_init(struct tide_workers *workers, bool inherit_signals);
void tide_workers_connect(struct tide_workers *workers, const struct tide_workers_setup *setup);

/* How many CPUs the workers may run on. */
unsigned int tide_workers_cpus(const struct tide_workers *workers);

/* For a thread of the pool that is no worker: the creator's attributes, and a name. */
void tide_workers_adopt_thread(struct tide_workers *workers, const char *role);
size_t tide_workers_stack_size(struct tide_workers *workers);

/* One more worker is blocked, or one fewer. The caller then starts those that are missing. */
void tide_workers_add_blocked(struct tide_workers *workers, int change);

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
	return atomic_load(&workers->available) != 0;
}

/* Whether an idle worker would find something to do. It writes nothing. */
static inline bool tide_workers_have_work(struct tide_workers *workers)
{
	return tide_scheduler_has_task(workers->setup.scheduler) ||
	       tide_teams_find(workers->setup.teams);
}

/* The last access to the pool of each submit that got places. If it @signals, a worker comes. */
static inline void tide_workers_end_submit(struct tide_workers *workers, size_t places,
					   bool signals)
{
	tide_waitlist_signal_and_leave(&workers->idle, places, signals);
}

/* The rest is for the files named above, and needs the lock. */

/* Those that exist, and are not leaving. */
static inline unsigned int tide_workers_count(struct tide_workers *workers)
{
	const unsigned int *in_state = workers->in_state;

	tide_assert_locked(&workers->lock);
	return in_state[TIDE_CREATED] + in_state[TIDE_STARTING] + in_state[TIDE_WORKING] +
	       in_state[TIDE_FAILING];
}

/* Those, and the reserved ones. */
static inline unsigned int tide_workers_promised(struct tide_workers *workers)
{
	return tide_workers_count(workers) + workers->in_state[TIDE_RESERVED];
}

/* The rule of wanted.h, applied to the present settings and load. */
unsigned int tide_workers_wanted_now(struct tide_workers *workers);

/* Have submits count on just so many, until the next publish. */
void tide_workers_make_available(struct tide_workers *workers, unsigned int threads);

/* The most that may stay. */
unsigned int tide_workers_ceiling(struct tide_workers *workers);

void tide_worker_set_state(struct tide_worker *worker, enum tide_worker_state state);

/* After any change: bring the P fields up to date, and tell the sleepers whom that concerns. */
void tide_workers_publish(struct tide_workers *workers);

static inline struct tide_worker *tide_worker_of(struct tide_list *link)
{
	return tide_container_of(link, struct tide_worker, link);
}

#endif
