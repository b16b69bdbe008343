/* SPDX-License-Identifier: MIT */
/*
 * A reduce whose result does not depend on who runs it.
 *
 * The range is cut into leaves, and those are joined as a binary tree: 0 with 1 and 2 with 3, then
 * those pairs, and so on. A node with no right neighbour moves up as it is. That tree is all that the
 * caller can see, and it is worked out in two tiers. As many subtrees as have room for their partial
 * results on the stack are dealt out by a loop, which balances best. Within a subtree, forks keep one
 * partial result for each level that is in progress.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tidepool/parallel.h>

#include "base/sizes.h"
#include "pool/range_check.h"

/* Enough for the widest vector types. */
#define PARTIAL_ALIGNMENT 64

/* Bytes of stack: for the partial results of the subtrees, and for any single one. */
#define ROOM_FOR_SUBTREES 2048
#define ROOM_FOR_PARTIAL 128

/* With no grain. A change to these changes the last bits of users' sums. */
#define FEWEST_LEAVES 64
#define MOST_LEAVES 1024

/* Constant, but for the last. */
struct reduction {
	struct tide_pool *pool;
	size_t begin, end, grain, leaves; /* the last leaf takes in the remainder */
	const void *identity;
	size_t size;
	tide_fold_fn *fold;
	tide_join_fn *join;
	void *arg;
	_Atomic bool lacks_memory; /* no lock */
};

/* The leaves from @first up to @last, and where their result goes. */
struct subtree {
	struct reduction *reduction;
	size_t first, last;
	void *partial;
};

/* Subtrees of @span leaves each, whose results are @stride bytes apart. */
struct tier {
	struct reduction *reduction;
	size_t span, stride;
	char *partials;
};

struct spare_partial {
	_Alignas(PARTIAL_ALIGNMENT) char room[ROOM_FOR_PARTIAL];
};

/* NULL for lack of memory. */
static void *get_partial(struct spare_partial *spare, size_t size)
{
	return size <= sizeof(spare->room)
		       ? spare->room
		       : aligned_alloc(PARTIAL_ALIGNMENT, tide_round_up(size, PARTIAL_ALIGNMENT));
}

static void put_partial(struct spare_partial *spare, void *partial)
{
	if (partial != spare->room)
		free(partial);
}

/* The leaves number about the root of the length, so that their cost fades as the range grows. */
static size_t grain_for(size_t length)
{
	size_t leaves = FEWEST_LEAVES;

	while (leaves < MOST_LEAVES && 4 * leaves * leaves <= length)
		leaves *= 2;
	return tide_most(length / leaves, 1);
}

static size_t start_of_leaf(const struct reduction *reduction, size_t leaf)
{
	return leaf == reduction->leaves ? reduction->end
					 : reduction->begin + leaf * reduction->grain;
}

static void reduce_subtree(void *arg);

static void reduce_halves(const struct subtree *whole)
{
	struct reduction *reduction = whole->reduction;
	struct subtree left = *whole, right = *whole;
	struct spare_partial spare;
	size_t half = 1;

	while (2 * half < whole->last - whole->first)
		half *= 2;
	left.last = right.first = whole->first + half;
	right.partial = get_partial(&spare, reduction->size);
	if (!right.partial) {
		/* Every partial result is still made and joined, so none that owns memory is lost. */
		memcpy(whole->partial, reduction->identity, reduction->size);
		atomic_store(&reduction->lacks_memory, true);
		return;
	}
	tide_parallel_invoke(reduction->pool, reduce_subtree, &left, reduce_subtree, &right);
	reduction->join(reduction->arg, left.partial, right.partial);
	put_partial(&spare, right.partial);
}

static void reduce_subtree(void *arg)
{
	const struct subtree *subtree = arg;
	const struct reduction *reduction = subtree->reduction;

	if (subtree->last - subtree->first > 1) {
		reduce_halves(subtree);
		return;
	}
	memcpy(subtree->partial, reduction->identity, reduction->size);
	reduction->fold(reduction->arg, subtree->partial, start_of_leaf(reduction, subtree->first),
			start_of_leaf(reduction, subtree->last));
}

static void reduce_subtrees(void *arg, size_t begin, size_t end)
{
	const struct tier *tier = arg;

	for (size_t i = begin; i < end; i++)
		reduce_subtree(&(struct subtree){
			tier->reduction, i * tier->span,
			tide_least((i + 1) * tier->span, tier->reduction->leaves),
			tier->partials + i * tier->stride });
}

static void reduce_tree(struct reduction *reduction, void *result)
{
	_Alignas(PARTIAL_ALIGNMENT) char room[ROOM_FOR_SUBTREES];
	struct tier tier = { reduction, 1, tide_round_up(reduction->size, _Alignof(max_align_t)),
			     reduction->size > sizeof(room) ? result : room };
	size_t most = tide_most(sizeof(room) / tier.stride, 1), count = reduction->leaves;

	for (; count > most; count = (count + 1) / 2)
		tier.span *= 2;
	tide_parallel_for(reduction->pool, 0, count, 0, reduce_subtrees, &tier);
	for (size_t step = 1; step < count; step *= 2) {
		for (size_t i = 0; i + step < count; i += 2 * step)
			reduction->join(reduction->arg, tier.partials + i * tier.stride,
					tier.partials + (i + step) * tier.stride);
	}
	if (tier.partials != result)
		memcpy(result, tier.partials, reduction->size);
}

static int no_memory_for_partial(size_t size)
{
	return tide_fail(-ENOMEM, "no memory for a partial result of %zu bytes", size);
}

static int reduce_from_identity(struct reduction *reduction, void *result)
{
	struct spare_partial spare;
	void *identity = get_partial(&spare, reduction->size);

	if (!identity)
		return no_memory_for_partial(reduction->size);
	reduction->identity = memcpy(identity, result, reduction->size);
	reduce_tree(reduction, result);
	reduction->identity = NULL;
	put_partial(&spare, identity);
	return atomic_load(&reduction->lacks_memory) ? no_memory_for_partial(reduction->size) : 0;
}

int tide_parallel_reduce(struct tide_pool *pool, size_t begin, size_t end, size_t grain,
			 void *result, size_t size, tide_fold_fn *fold, tide_join_fn *join,
			 void *arg)
{
	struct reduction reduction = {
		pool, begin, end, .size = size, .fold = fold, .join = join, .arg = arg,
	};
	int err;

	if (!pool || !result)
		return tide_refuse("%s is NULL", pool ? "result" : "pool");
	if (!fold || !join)
		return tide_refuse("%s is NULL", fold ? "join" : "fold");
	if (!size || size > PTRDIFF_MAX)
		return tide_refuse("size (%zu) is not that of any result", size);
	err = tide_range_check(begin, end);
	if (err || begin == end)
		return err;

	reduction.grain = grain ? grain : grain_for(end - begin);
	reduction.leaves = tide_most((end - begin) / reduction.grain, 1);
	return reduce_from_identity(&reduction, result);
}
