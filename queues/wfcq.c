/* SPDX-License-Identifier: MIT */
/*
 * liburcu's wfcqueue, with nodes carved from recycled blocks.
 *
 * Producers claim a node by compare-and-swap, and take no lock, not even to start a new block. Consumers
 * exclude each other, as wfcqueue requires. Only the nonblocking calls are used: the blocking ones sleep for
 * 10 ms when they meet a half-finished enqueue.
 *
 * liburcu is LGPL, so _LGPL_SOURCE stays undefined and none of its code is inlined.
 */
#include <errno.h>
#include <urcu/wfcqueue.h>

#include "spares.h"

/* How long a producer that lost a compare-and-swap stays away, so that the winner gets a run of them. */
#define CONTENDED_PAUSE 2000

struct node {
	struct cds_wfcq_node link; /* first, so that a link is its node */
	void (*fn)(void *arg);
	void *_Atomic arg;
};

/* Blocks are aligned to this at least. So a node finds its page, and that names the block. */
#define PAGE_BYTES ((uintptr_t)4096)
#define PAGE_NODES 170
#define BLOCK_PAGES (TIDE_BLOCK_BYTES / PAGE_BYTES)
#define BLOCK_NODES (BLOCK_PAGES * PAGE_NODES)

/* The count of a block's claimed nodes fits in the low bits of its address. */
#define CLAIMED_MASK (PAGE_BYTES - 1)
_Static_assert(BLOCK_NODES <= CLAIMED_MASK, "a block has too many nodes to count");

struct page {
	_Alignas(PAGE_BYTES) struct block *block; /* constant while any node is claimed */
	size_t consumed;			  /* C: of the whole block, in its first page */
	struct node nodes[PAGE_NODES];
};

struct block {
	struct page pages[BLOCK_PAGES];
};
_Static_assert(sizeof(struct block) == TIDE_BLOCK_BYTES, "a page has too many nodes");

struct side_queue {
	struct __cds_wfcq_head head;
	struct cds_wfcq_tail tail;
};

/* C: consumer_lock. */
struct tide_store {
	TIDE_OWN_LINE struct tide_lock consumer_lock;
	struct __cds_wfcq_head head; /* C */
	unsigned int
		pops_in_a_row; /* C: a sign of a backlog, whose length the queue does not know */

	/* What a sweep has kept, and then what it has yet to offer. The main queue is newer. */
	struct side_queue kept, unswept; /* C */
	_Atomic unsigned int keepings; /* C, and read with no lock; odd while those may hold any */

	TIDE_OWN_LINE struct cds_wfcq_tail tail; /* liburcu exchanges it */
	_Atomic uintptr_t open_block;		 /* by compare-and-swap */

	TIDE_OWN_LINE struct tide_spares spares;
};

const char *tide_store_name(void)
{
	return "wfcq";
}

static struct block *block_of(uintptr_t open)
{
	return (struct block *)(open & ~CLAIMED_MASK);
}

static bool is_full(uintptr_t open)
{
	return (open & CLAIMED_MASK) == BLOCK_NODES;
}

/* Several producers may each bring a block. False if there is no memory, and still no room. */
static TIDE_COLD bool refill(struct tide_store *store, uintptr_t full)
{
	struct block *block = tide_spares_get(&store->spares);

	if (!block)
		return atomic_load(&store->open_block) != full;
	for (size_t i = 0; i < BLOCK_PAGES; i++)
		block->pages[i].block = block;
	block->pages[0].consumed = 0;
	tide_race("refill: has a block, not opened");
	if (!atomic_compare_exchange_strong(&store->open_block, &full, (uintptr_t)block))
		tide_spares_put(&store->spares, block);
	return true;
}

/* Claim from 1 to @most nodes in a row. Returns how many, and the word that names the first. */
static inline size_t nodes_claim(struct tide_store *store, size_t most, uintptr_t *first)
{
	/* The word is the whole state, so it does no harm if a recycled block repeats a value. */
	for (;;) {
		uintptr_t open = atomic_load_explicit(&store->open_block, memory_order_relaxed);
		size_t left = BLOCK_NODES - (open & CLAIMED_MASK);
		size_t count = most == 1 || most < left ? most : left;

		*first = open;
		if (tide_unlikely(is_full(open))) {
			if (!refill(store, open))
				return 0;
		} else if (atomic_compare_exchange_strong(&store->open_block, &open,
							  open + count)) {
			return count;
		} else {
			tide_give_way(CONTENDED_PAUSE);
		}
	}
}

static inline struct node *node_at(uintptr_t claimed)
{
	unsigned int index = claimed & CLAIMED_MASK;

	return &block_of(claimed)->pages[index / PAGE_NODES].nodes[index % PAGE_NODES];
}

/* It is the producer's last write to the node. */
static inline struct node *node_fill(struct node *node, struct tide_item item, struct node *next)
{
	tide_prefetch_ahead_of(node);
	node->link.next = next ? &next->link : NULL;
	node->fn = item.fn;
	/* Pairs with node_item(). liburcu orders this too, but where no sanitizer can see it. */
	atomic_store_explicit(&node->arg, item.arg, memory_order_release);
	return node;
}

/* A node that holds @item and is ready to be enqueued, or NULL. */
static inline struct node *node_make(struct tide_store *store, struct tide_item item)
{
	uintptr_t claimed;

	return nodes_claim(store, 1, &claimed) ? node_fill(node_at(claimed), item, NULL) : NULL;
}

static struct tide_item node_item(struct node *node)
{
	/* Pairs with the release in node_fill(). */
	void *arg = atomic_load_explicit(&node->arg, memory_order_acquire);

	return (struct tide_item){ node->fn, arg };
}

static void node_free(struct tide_store *store, struct node *node)
{
	struct block *block = ((struct page *)((uintptr_t)node & ~CLAIMED_MASK))->block;

	if (tide_unlikely(++block->pages[0].consumed == BLOCK_NODES))
		tide_spares_put(&store->spares, block);
}

static struct cds_wfcq_node *dequeue(struct __cds_wfcq_head *head, struct cds_wfcq_tail *tail)
{
	return __cds_wfcq_dequeue_nonblocking(__cds_wfcq_head_cast(head), tail);
}

static bool may_have_kept(struct tide_store *store)
{
	return atomic_load_explicit(&store->keepings, memory_order_relaxed) & 1;
}

static bool has_none(struct side_queue *queue)
{
	return cds_wfcq_empty(__cds_wfcq_head_cast(&queue->head), &queue->tail);
}

static void note_if_none_kept(struct tide_store *store)
{
	if (has_none(&store->kept) && has_none(&store->unswept))
		atomic_fetch_add(&store->keepings, 1);
}

static TIDE_COLD struct cds_wfcq_node *dequeue_aside(struct tide_store *store)
{
	struct side_queue *queue = has_none(&store->kept) ? &store->unswept : &store->kept;
	struct cds_wfcq_node *link = dequeue(&queue->head, &queue->tail);

	note_if_none_kept(store);
	return link;
}

struct tide_store *tide_store_create(void)
{
	struct tide_store *store = tide_alloc_lines(sizeof(*store));

	if (!store)
		return NULL;
	__cds_wfcq_init(&store->head, &store->tail);
	__cds_wfcq_init(&store->kept.head, &store->kept.tail);
	__cds_wfcq_init(&store->unswept.head, &store->unswept.tail);
	atomic_init(&store->keepings, tide_origin(2));
	atomic_init(&store->open_block, BLOCK_NODES);
	tide_store_resize(store, SIZE_MAX);
	return store;
}

void tide_store_destroy(struct tide_store *store)
{
	uintptr_t open = atomic_load(&store->open_block);
	struct tide_item item;

	tide_spares_keep(&store->spares, 0);
	while (tide_store_pop(store, &item) == TIDE_POP_ITEM)
		;
	if (!is_full(open))
		tide_spares_put(&store->spares, block_of(open));
	free(store);
}

int tide_store_push(struct tide_store *store, struct tide_item item)
{
	struct node *node = node_make(store, item);

	if (tide_unlikely(!node))
		return -ENOMEM;
	tide_race("push: has a node, not linked");
	cds_wfcq_enqueue(__cds_wfcq_head_cast(&store->head), &store->tail, &node->link);
	return 0;
}

static void prefetch_next(struct tide_store *store)
{
	struct cds_wfcq_node *link =
		__cds_wfcq_first_nonblocking(__cds_wfcq_head_cast(&store->head), &store->tail);
	struct tide_item next;

	if (!link || link == CDS_WFCQ_WOULDBLOCK)
		return;
	next = node_item((struct node *)link);
	if (!next.fn)
		tide_prefetch_record(next.arg);
}

enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item)
{
	enum tide_pop result = TIDE_POP_ITEM;
	struct cds_wfcq_node *link;

	tide_lock(&store->consumer_lock);
	link = tide_unlikely(may_have_kept(store)) ? dequeue_aside(store)
						   : dequeue(&store->head, &store->tail);
	if (!link) {
		result = TIDE_POP_EMPTY;
		store->pops_in_a_row = 0;
	} else if (link == CDS_WFCQ_WOULDBLOCK) {
		result = TIDE_POP_RETRY;
	} else {
		tide_race("pop: unlinked, not read");
		*item = node_item((struct node *)link);
		node_free(store, (struct node *)link);
		if (!item->fn && ++store->pops_in_a_row > 4 * TIDE_BACKLOG_TO_PREFETCH)
			prefetch_next(store);
	}
	tide_unlock(&store->consumer_lock);
	return result;
}

/* Items may go from the main queue to the kept one and out, while others refill the main one. */
bool tide_store_is_empty(struct tide_store *store)
{
	unsigned int keepings = atomic_load(&store->keepings);
	bool main_is_empty = cds_wfcq_empty(__cds_wfcq_head_cast(&store->head), &store->tail);

	tide_race("is_empty: between the queues");
	cmm_smp_rmb(); /* pairs with the exchanges in liburcu's splice, which follow the odd count */
	return main_is_empty && !(keepings & 1) && atomic_load(&store->keepings) == keepings;
}

void tide_store_resize(struct tide_store *store, size_t capacity)
{
	tide_spares_keep(&store->spares,
			 tide_blocks_to_keep(atomic_load(&store->spares.keep),
					     tide_blocks_for(capacity, BLOCK_NODES)));
}

static void splice_all(struct __cds_wfcq_head *to_head, struct cds_wfcq_tail *to_tail,
		       struct __cds_wfcq_head *from_head, struct cds_wfcq_tail *from_tail)
{
	unsigned int tries = 0;

	while (__cds_wfcq_splice_nonblocking(__cds_wfcq_head_cast(to_head), to_tail,
					     __cds_wfcq_head_cast(from_head),
					     from_tail) == CDS_WFCQ_RET_WOULDBLOCK)
		tide_back_off(&tries);
}

/* liburcu appends a chain only from another queue, so the nodes are linked up as one. */
size_t tide_store_push_many(struct tide_store *store, const struct tide_item *items, size_t count)
{
	struct __cds_wfcq_head head;
	struct cds_wfcq_tail tail;
	size_t stored = 0, run;
	uintptr_t claimed;

	__cds_wfcq_init(&head, &tail);
	while (stored < count && (run = nodes_claim(store, count - stored, &claimed))) {
		for (size_t i = 0; i < run; i++, stored++) {
			struct node *node = node_at(claimed + i);

			if (stored)
				node_fill((struct node *)tail.p, items[stored - 1], node);
			else
				tail.p->next = &node->link;
			tail.p = &node->link;
		}
	}
	if (stored)
		node_fill((struct node *)tail.p, items[stored - 1], NULL);
	splice_all(&store->head, &store->tail, &head, &tail);
	return stored;
}

/* A survivor moves to a new node if there is one, or a few of them would each pin a block. */
static void keep(struct tide_store *store, struct node *node)
{
	struct node *copy = node_make(store, node_item(node));

	if (copy) {
		node_free(store, node);
		node = copy;
	} else {
		cds_wfcq_node_init(&node->link);
	}
	cds_wfcq_enqueue(__cds_wfcq_head_cast(&store->kept.head), &store->kept.tail, &node->link);
}

/* A step goes on with the sweep in progress, if there is one. A @whole sweep starts over. */
static void sweep(struct tide_store *store, bool whole,
		  bool (*reap)(struct tide_item item, void *context), void *context)
{
	struct side_queue *kept = &store->kept, *unswept = &store->unswept;
	size_t left = whole ? SIZE_MAX : TIDE_SWEEP_STEP;
	struct cds_wfcq_node *link;
	unsigned int tries = 0;

	tide_lock(&store->consumer_lock);
	atomic_fetch_or(&store->keepings, 1);
	if (whole || has_none(unswept)) {
		splice_all(&kept->head, &kept->tail, &unswept->head, &unswept->tail);
		splice_all(&unswept->head, &unswept->tail, &kept->head, &kept->tail);
		splice_all(&unswept->head, &unswept->tail, &store->head, &store->tail);
	}
	tide_race("sweep: holds every item");
	while (left-- && (link = dequeue(&unswept->head, &unswept->tail))) {
		if (link == CDS_WFCQ_WOULDBLOCK)
			tide_back_off(&tries);
		else if (reap(node_item((struct node *)link), context))
			node_free(store, (struct node *)link);
		else
			keep(store, (struct node *)link);
	}
	note_if_none_kept(store);
	tide_unlock(&store->consumer_lock);
}

void tide_store_sweep(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		      void *context)
{
	sweep(store, true, reap, context);
}

void tide_store_sweep_some(struct tide_store *store,
			   bool (*reap)(struct tide_item item, void *context), void *context)
{
	sweep(store, false, reap, context);
}

/* It stops short at an enqueue that is half done. False if @visit has had enough. */
static bool peek_queue(struct __cds_wfcq_head *head, struct cds_wfcq_tail *tail,
		       bool (*visit)(struct tide_item item, void *context), void *context)
{
	struct cds_wfcq_node *link = __cds_wfcq_first_nonblocking(__cds_wfcq_head_cast(head), tail);

	while (link && link != CDS_WFCQ_WOULDBLOCK) {
		if (!visit(node_item((struct node *)link), context))
			return false;
		link = __cds_wfcq_next_nonblocking(__cds_wfcq_head_cast(head), tail, link);
	}
	return true;
}

bool tide_store_peek(struct tide_store *store, bool (*visit)(struct tide_item item, void *context),
		     void *context)
{
	if (!tide_trylock(&store->consumer_lock))
		return false;
	if (peek_queue(&store->kept.head, &store->kept.tail, visit, context) &&
	    peek_queue(&store->unswept.head, &store->unswept.tail, visit, context))
		peek_queue(&store->head, &store->tail, visit, context);
	tide_unlock(&store->consumer_lock);
	return true;
}
