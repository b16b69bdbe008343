/* SPDX-License-Identifier: MIT */
/*
 * The pool that a process's libraries share.
 *
 * Threads that race for the first use each make one, and the losers destroy theirs, which have no
 * thread yet. So there is no lock for a fork() to leave held, and nothing to set up or tear down: the
 * call works from a static initialiser, and during exit().
 */
#include <ctype.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "base/pin.h"
#include "pool/lifetime.h"

#define ROOM_FOR_BLOCKED 256
#define THREADS_VARIABLE "TIDEPOOL_THREADS"

/* No lock. It is set once in each process, and the pool is never freed. */
static struct tide_pool *_Atomic pool_of_process;

/* 0 unless @text is a count that a machine could have. */
static unsigned int parse_thread_count(const char *text)
{
	unsigned int count = 0;

	for (; *text >= '0' && *text <= '9' && count <= TIDE_CPUS_MAX; text++)
		count = 10 * count + (unsigned int)(*text - '0');
	return *text || count > TIDE_CPUS_MAX ? 0 : count;
}

/* If the variable is ignored, @warning says why. */
static unsigned int threads_from_environment(char *warning, size_t size)
{
	const char *text = getenv(THREADS_VARIABLE);
	unsigned int count;

	if (!text || !*text)
		return TIDE_AUTO;
	if (getauxval(AT_SECURE)) {
		snprintf(warning, size,
			 THREADS_VARIABLE " is ignored in a setuid or privileged program");
		return TIDE_AUTO;
	}
	count = parse_thread_count(text);
	if (count)
		return count;
	snprintf(warning, size,
		 THREADS_VARIABLE " is ignored: \"%.32s\" is not a number from 1 to %d", text,
		 TIDE_CPUS_MAX);
	/* It ends up in logs. */
	for (; *warning; warning++) {
		if (iscntrl((unsigned char)*warning))
			*warning = '?';
	}
	return TIDE_AUTO;
}

static struct tide_pool *make_default_pool(void)
{
	struct tide_pool *pool = tide_alloc_lines(sizeof(*pool));
	struct tide_config config = TIDE_CONFIG_INIT;

	if (!pool)
		return NULL;
	pool->is_default = true;
	pool->settings.room_for_blocked = ROOM_FOR_BLOCKED;
	config.name = "default";
	config.core_threads = threads_from_environment(pool->warning, sizeof(pool->warning));
	config.queue_capacity = TIDE_UNBOUNDED;
	config.inherit_signals = false;
	if (!tide_pool_init(pool, &config))
		return pool;
	free(pool);
	return NULL;
}

/* @former is NULL, or the pool of the process that this one was forked from. */
static TIDE_COLD struct tide_pool *install_default_pool(struct tide_pool *former)
{
	struct tide_pool *pool = make_default_pool();

	if (!pool) {
		tide_fail(-ENOMEM, "no memory for the default pool");
		return NULL;
	}
	/* A child has inherited the pin, and the loader's locks may be held by threads that are gone. */
	if (!former)
		tide_pin_library();
	tide_sanitizer_release(&pool_of_process);
	/* Pairs with the load in tide_default_pool(), which then sees the whole pool. */
	if (!atomic_compare_exchange_strong(&pool_of_process, &former, pool)) {
		pool->is_default = false;
		tide_pool_destroy(pool);
		return former;
	}
	if (*pool->warning)
		tide_refuse("%s", pool->warning);
	return pool;
}

struct tide_pool *tide_default_pool(void)
{
	struct tide_pool *pool = atomic_load(&pool_of_process);

	if (tide_unlikely(!pool || tide_forked(&pool->guard)))
		pool = install_default_pool(pool);
	tide_sanitizer_acquire(&pool_of_process);
	return pool;
}
