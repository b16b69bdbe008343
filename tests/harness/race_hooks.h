/* SPDX-License-Identifier: MIT */
/* What core/base/race.h means in the tests' copy of the library. races.c is the other side. */
#ifndef TEST_RACE_HOOKS_H
#define TEST_RACE_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

/* The linker gathers pointers to these, so that even a point that is never reached is known. */
struct race_site {
	const char *name;
	struct race *race; /* set before main(); an inline function's sites share one */
};

void race_arrive(struct race *race);
bool race_wakes_early(void);

/* How many steps from its wrap each counter starts. Change it only while no pool or queue exists. */
extern uint64_t race_headroom;

#define tide_race(name)                                                                        \
	do {                                                                                   \
		static struct race_site site = { name, 0 };                                    \
		static struct race_site *listed __attribute__((used, section("race_sites"))) = \
			&site;                                                                 \
		race_arrive(site.race);                                                        \
	} while (0)

#define tide_wakes_early() race_wakes_early()
#define tide_origin(step) (0 - race_headroom * (step))

/* locks.c keeps the locks that each thread holds. */
void lock_taken(const void *lock);
void lock_released(const void *lock);
void check_lock_is_held(const void *lock, const char *file, int line);
void check_no_lock_is_held(const char *file, int line);

#define tide_note_locked(lock) lock_taken(lock)
#define tide_note_unlocked(lock) lock_released(lock)
#define tide_assert_locked(lock) check_lock_is_held(lock, __FILE__, __LINE__)
#define tide_assert_no_lock() check_no_lock_is_held(__FILE__, __LINE__)

#endif
