/* SPDX-License-Identifier: MIT */
/*
 * Takes the place of the fixture, whose latches order memory. Nothing here does, so the only
 * order that a sanitizer sees is the one that the library gives.
 */
#ifndef TEST_STAGE_H
#define TEST_STAGE_H

#include <tidepool.h>

#include "harness.h"

/* Enough tasks for several segments, blocks and sizes of ring. */
#define BACKLOG 10000

static inline void cue(atomic_uint *count)
{
	atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

static inline void await_cue(atomic_uint *count, unsigned int least)
{
	AWAIT(atomic_load_explicit(count, memory_order_relaxed) >= least);
}

/* A task that stays until its argument is cued once more. It cues that itself, as it starts. */
static inline void stay(void *count)
{
	cue(count);
	await_cue(count, 2);
}

static inline struct tide_pool *pool_of(unsigned int threads, size_t capacity,
					enum tide_overflow overflow)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	config.core_threads = threads;
	config.queue_capacity = capacity;
	config.overflow = overflow;
	CHECK_OK(tide_pool_create(&pool, &config));
	return pool;
}

#endif
