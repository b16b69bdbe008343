/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_PARALLEL_H
#define TIDEPOOL_PARALLEL_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A piece of a loop: it deals with the indices from @begin up to, but not including, @end. */
typedef void tide_range_fn(void *arg, size_t begin, size_t end);

/**
 * tide_parallel_for() - run a loop on the calling thread and on idle workers
 * @pool: the pool
 * @begin: the first index
 * @end: one past the last; at most PTRDIFF_MAX, so that a negative number is caught
 * @grain: each piece is shorter than twice this, and no shorter than this unless the whole loop
 *	is. With 0 the pool decides.
 * @fn: called for pieces that cover the range exactly once, in any order
 * @arg: its first argument
 *
 * It returns when every piece has, and what they did is then visible. It may be called from any
 * thread, task or piece, and nests to any depth. One call, with all that nests in it, uses at most
 * core_threads threads at once, or more up to max_threads if there are that many CPUs. It starts
 * workers for that. If the pool is busy, paused, shut down or out of memory, or was made before a
 * fork() and this is the child, the caller does it all.
 *
 * Pieces must return. They may share a thread, so they must not wait for each other. A caller that
 * waits for its pieces runs nothing but these, so it may hold a lock. They run in the caller's
 * floating-point modes, and may wait for the pool's tasks.
 *
 * Pieces are not tasks: they take no place, and no hook or counter sees them. In one,
 * tide_should_stop() is that of the task that made the call.
 *
 * Return: 0 on success.
 * * -EINVAL - @pool or @fn is NULL, @begin is over @end, or @end is over PTRDIFF_MAX
 */
TIDE_API int tide_parallel_for(struct tide_pool *pool, size_t begin, size_t end, size_t grain,
			       tide_range_fn *fn, void *arg);

/**
 * tide_parallel_invoke() - call two functions, side by side if a worker is idle
 * @pool: the pool
 * @a: the first
 * @a_arg: its argument
 * @b: the second
 * @b_arg: its argument
 *
 * The two are pieces, and all that tide_parallel_for() says of those holds. A fork that no worker
 * takes up allocates nothing and costs nanoseconds, so a recursion can fork at every level.
 *
 * Return: 0 once both have returned.
 * * -EINVAL - @pool, @a or @b is NULL
 */
TIDE_API int tide_parallel_invoke(struct tide_pool *pool, tide_fn *a, void *a_arg, tide_fn *b,
				  void *b_arg);

/**
 * tide_blocking_begin() - tell the pool that this worker is about to block
 *
 * Until the matching tide_blocking_end(), another worker takes its turn, within max_threads. Pairs
 * nest, and end with the task. On a thread that is no worker, the call does nothing. Every wait
 * of this library's does this by itself.
 */
TIDE_API void tide_blocking_begin(void);

/**
 * tide_blocking_end() - undo a tide_blocking_begin()
 *
 * A worker that was added meanwhile finishes its task. It then takes no other until it is needed
 * again, and leaves after keep_alive. With no begin to undo, the call does nothing.
 */
TIDE_API void tide_blocking_end(void);

#ifdef __cplusplus
}
#endif

#endif
