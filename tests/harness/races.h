/* SPDX-License-Identifier: MIT */
/* Control of the points that the library marks with tide_race(). As shipped, it has none. */
#ifndef TEST_RACES_H
#define TEST_RACES_H

#include <sys/types.h>

#include "harness.h"
#include "race_hooks.h"
#include "threads.h"

struct race {
	const char *name;

	/* Relaxed, so as to hide no race from ThreadSanitizer. */
	_Atomic uint64_t arrivals, delays;
	_Atomic uint64_t delay_one_in;	  /* 0: never */
	_Atomic uint64_t freeze_all_but;  /* a thread's id, while a freeze waits for its victim */
	void (*_Atomic on_arrival)(void); /* if set, each thread that arrives calls it */
};

/* Constant from main() on. */
extern struct race races[];
extern size_t race_count;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define for_each_race(race) for (struct race *race = races; race < races + race_count; race++)

struct race *race_named(const char *name);

/* One sleep in so many ends before it has begun, and is counted. 0: none. */
extern _Atomic uint64_t early_wake_one_in, early_wakes;

/* If set, it is called at every point, and just after each of the library's locks is taken. */
extern void (*_Atomic race_visitor)(void);
void race_visit(void);

/* How many times the calling thread has taken a lock of the library. */
uint64_t locks_taken(void);

/* Freeze the next thread to arrive, other than the caller. */
void race_freeze(struct race *race);

/* Start a call, and wait until it, or some other thread, is frozen at @race. */
void call_start_frozen(struct race *race, struct call *call, int (*fn)(void *arg), void *arg);

/* Freeze the calling thread. Safe in a signal handler. */
void freeze(void);

/* Until any thread is frozen. */
void await_frozen(void);

/* The thread that has been frozen longest. */
void thaw(void);

/* The name of the last point that a thread came to, or NULL. */
const char *race_last_of(pid_t thread);

#endif
