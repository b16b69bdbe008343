/* SPDX-License-Identifier: MIT */
/*
 * Handles by which the tests provoke what is rare. They compile to nothing, except in the tests'
 * own copy of the library.
 *
 * tide_race(name)	a point at which it matters what other threads do next. The tests count
 *			each arrival, and delay or freeze the thread.
 * tide_wakes_early()	whether a sleep is to end for no reason.
 * tide_origin(step)	where a counter that may wrap starts: 0, or a few steps short of that.
 * tide_assert_locked(lock)
 *			this thread holds that struct tide_lock.
 * tide_assert_no_lock()
 *			it holds none, as before a hook or anything else that may take long.
 */
#ifndef TIDE_RACE_H
#define TIDE_RACE_H

#ifdef TIDE_RACES
#include "race_hooks.h"
#else
#define tide_race(name) ((void)0)
#define tide_wakes_early() 0
#define tide_origin(step) 0
#define tide_assert_locked(lock) ((void)(lock))
#define tide_assert_no_lock() ((void)0)
#define tide_note_locked(lock) ((void)0)
#define tide_note_unlocked(lock) ((void)0)
#endif

#endif
