/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_PARALLEL_H
#define TIDEPOOL_PARALLEL_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A piece of a loop: it deals with the indices from @begin up to, but not including, @end. */
typedef void tide_range_fn(void *arg, size_t begin, size_t end);

/* The same, for a piece that has @slot to itself. */
typedef void tide_slot_fn(void *arg, unsigned int slot, size_t begin, size_t end);

/* A piece of a reduce: it adds the indices from @begin up to @end to *@partial. */
typedef void tide_fold_fn(void *arg, void *partial, size_t begin, size_t end);

/* Adds *@right to *@left, whose indices come just before its own. */
typedef void tide_join_fn(void *arg, void *left, const void *right);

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
 * tide_parallel_width() - how many threads a loop or a fork would use now
 * @pool: the pool
 *
 * That is the most, the caller included; busy workers do not come. The pool may be resized at any
 * time, so the result bounds nothing by itself. Give it to tide_parallel_for_slots() for that.
 *
 * Return: at least 1. Just 1 if the pool is paused, shut down or NULL, or was made before a fork()
 * and this is the child.
 */
TIDE_API unsigned int tide_parallel_width(struct tide_pool *pool);

/**
 * tide_parallel_for_slots() - run a loop whose threads each need scratch space
 * @pool: the pool
 * @slots: how many threads there is space for; usually tide_parallel_width()
 * @begin: the first index
 * @end: one past the last
 * @grain: as for tide_parallel_for()
 * @fn: called for pieces that cover the range exactly once, each with a slot below @slots
 * @arg: its first argument
 *
 * This is tide_parallel_for(), on at most @slots threads. No two pieces of the call have one slot at
 * once, through any resize or nesting, and each sees what the earlier ones in its slot did. A slot is
 * not a thread: it may pass from one to another, and some slots may never be used.
 *
 * Return: 0 on success.
 * * -EINVAL - @slots is 0, or as for tide_parallel_for()
 */
TIDE_API int tide_parallel_for_slots(struct tide_pool *pool, unsigned int slots, size_t begin,
				     size_t end, size_t grain, tide_slot_fn *fn, void *arg);

/**
 * tide_parallel_reduce() - work out one result from a range, the same on any pool
 * @pool: the pool
 * @begin: the first index
 * @end: one past the last
 * @grain: as for tide_parallel_for(). With 0 it follows from the length of the range alone, for up
 *	to about a thousand pieces. Give one if @result is large.
 * @result: comes in as the identity, such as 0 for a sum, and receives the result
 * @size: of *@result, which is copied and moved as bytes. Copies are aligned for any type of that
 *	size, up to 64 bytes.
 * @fold: called for pieces that cover the range exactly once, each with its own copy of the identity
 * @join: called for neighbouring partial results, until one is left. It need not be commutative.
 * @arg: the first argument of both
 *
 * The cuts and the joins depend only on the range and the grain, so a sum of doubles has the same
 * bits on any pool and machine. Every partial result but the last is the right side of exactly one
 * join, which may free what it owns. All that tide_parallel_for() says of pieces holds for both
 * functions. A thread keeps one partial result for each halving of the range, on its stack if @size
 * is at most 128.
 *
 * Return: 0 on success.
 * * -EINVAL - @size is 0, @result, @fold or @join is NULL, or as for tide_parallel_for()
 * * -ENOMEM - only if @size is over 128. *@result then lacks some or all of the pieces.
 */
TIDE_API int tide_parallel_reduce(struct tide_pool *pool, size_t begin, size_t end, size_t grain,
				  void *result, size_t size, tide_fold_fn *fold, tide_join_fn *join,
				  void *arg);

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
