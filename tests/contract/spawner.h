/* SPDX-License-Identifier: MIT */
/* What the cases about spawns share. A worker's spawns and an outsider's are kept apart. */
#ifndef TEST_SPAWNER_H
#define TEST_SPAWNER_H

#include "parallel.h"
#include "shorthand.h"

static inline int try_spawn(struct tide_task task)
{
	return tide_spawn(pool, &task, NULL);
}

#define SPAWN(task) CHECK_OK(try_spawn(task))

static inline struct tide_future *spawned(struct tide_task task)
{
	struct tide_future *future;

	CHECK_OK(tide_spawn(pool, &task, &future));
	return future;
}

/* Submit a task that keeps its worker until spawner_stop(), and wait until it runs. */
void spawner_start(void);
void spawner_stop(void);

/* Open a pool whose only worker is the spawner. */
void open_with_spawner(size_t capacity);

/* spawner_stop(), and wait until the pool is idle. */
void finish_spawns(void);

/* Whether order_spawn() is carried out by its caller, and not by the spawner. */
extern bool from_outside;

struct tide_future *order_future(struct tide_task task);
void order_spawn(struct tide_task task);

/* Define a case for a worker's spawns, and one for those of another thread. */
#define TEST_BOTH_SIDES(name)        \
	static void name(void);      \
	TEST(name##_from_a_worker)   \
	{                            \
		name();              \
	}                            \
	TEST(name##_from_outside)    \
	{                            \
		from_outside = true; \
		name();              \
	}                            \
	static void name(void)

/* Run a binary tree in which each task spawns two and waits, and check that all of it ran. */
void run_tree(unsigned int levels);

#endif
