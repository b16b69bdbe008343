/* SPDX-License-Identifier: MIT */
/*
 * Concurrency Kit's ring, made resizable by going from ring to ring.
 *
 * Producers take turns over the single-producer enqueue. The multi-producer one spins until earlier
 * producers have published, and collapses when one of them is preempted. Consumers take no lock.
 *
 * ck reads the other side's index in every call, which makes two cache lines cross cores for each
 * item. So each side has a ck_ring of its own over the one buffer, in which that index is a copy
 * that is brought up to date only when the ring seems full, or empty.
 *
 * There is one ring for each power of two. When one is full, producers go on in the next, and
 * consumers follow once they have drained it, so growing copies nothing. To shrink or to sweep, a
 * move claims a ring's backlog with one compare-and-swap of the consumers' index, and enqueues it
 * again. A late consumer may still read the old buffer before its own fails, so buffers stay mapped,
 * and only their pages are given back.
 */
#include <ck_ring.h>
#include <errno.h>
#include <sys/mman.h>

#include "backend.h"
#include "lock.h"

#ifdef TIDE_TSAN
/* ThreadSanitizer cannot see ck's atomics, so it is told of the order that they give. */
#include <sanitizer/tsan_interface.h>
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
#define tsan_before_enqueue(ring) __tsan_release(ring)
#define tsan_before_dequeue() AnnotateIgnoreReadsBegin(__FILE__, __LINE__)
#define tsan_after_dequeue(ring) (AnnotateIgnoreReadsEnd(__FILE__, __LINE__), __tsan_acquire(ring))
#else
#define tsan_before_enqueue(ring) ((void)0)
#define tsan_before_dequeue() ((void)0)
#define tsan_after_dequeue(ring) ((void)0)
#endif

CK_RING_PROTOTYPE(item, tide_item)

/* From 2^8 slots to 2^27: ck's offsets are 32-bit, so a buffer stays under 4 GiB. */
#define SMALLEST_SLOTS 256U
#define RING_COUNT 20

/* The largest backlog that a shrink copies. Beyond it, the move waits until the ring is empty. */
#define SHRINK_COPY_MAX 1024U

/* How long a consumer that lost a compare-and-swap stays away, so that the winner gets a run of them. */
#define CONTENDED_PAUSE 2000

/* Consumers are shown so many items at a time. What lies further on, a sweep's step may move. */
#define SHOWN_AT_ONCE 1024U

/* A ring's pages are brought in for so many slots at a time: 64 KiB. Linux can since 5.14. */
#define POPULATED_AT_ONCE 4096U
#define ADVICE_POPULATE_WRITE 23

/* The view has the number of the consumers' ring, and above that twice the moves, plus one in each. */
#define VIEW_MOVING 32U
_Static_assert(RING_COUNT <= VIEW_MOVING, "a ring's number does not fit the view");

/* in.c_head <= out.c_head <= out.p_tail <= in.p_tail, and the outer two are under the lock. */
struct ring {
	TIDE_OWN_LINE struct ck_ring in;       /* the producers'; c_head is the copy */
	TIDE_OWN_LINE struct ck_ring out;      /* the consumers'; p_tail is the copy */
	TIDE_OWN_LINE struct tide_item *slots; /* set under the lock, before the ring is in use */
};

/* P: written under producer_lock, and read with no lock. */
struct tide_store {
	TIDE_OWN_LINE struct tide_lock producer_lock;

	unsigned int unpopulated; /* under that lock: stretches of the newest ring */

	/* Under that lock. Steps have closed up this ring as far as the gap, which is all fillers. */
	struct ring *stepping;
	unsigned int gap, gap_end;

	TIDE_OWN_LINE struct ring *_Atomic newest; /* P: the producers' */
	_Atomic unsigned int view;    /* by compare-and-swap; a move needs the lock too */
	struct ring *_Atomic advised; /* atomic; the largest ring worth keeping */
	_Atomic unsigned int leavers; /* atomic: consumers that may be giving back a ring's pages */

	struct ring rings[RING_COUNT]; /* those below one that was the newest are mapped too */
};

const char *tide_store_name(void)
{
	return "ck_ring";
}

/* Never called. Its address, which no pushed item can have, marks a slot that holds nothing. */
static void filler(void *arg)
{
	(void)arg;
	abort();
}

static struct ring *oldest_in(struct tide_store *store, unsigned int view)
{
	return &store->rings[view % VIEW_MOVING];
}

/* Whether what was read since the view was @before is true of the store. */
static bool view_holds(struct tide_store *store, unsigned int before)
{
	ck_pr_fence_load(); /* pairs with the fence in begin_move() */
	return !(before & VIEW_MOVING) && atomic_load(&store->view) == before;
}

static size_t ring_bytes(const struct ring *ring)
{
	return ring->in.size * sizeof(struct tide_item);
}

/* Exact for the lock's holder, but for pops in progress, which make it too high. */
static unsigned int ring_backlog(const struct ring *ring)
{
	unsigned int head = ck_pr_load_uint(&ring->out.c_head);

	ck_pr_fence_load(); /* a tail older than the head could equal it; as in ck's dequeue */
	return ck_pr_load_uint(&ring->in.p_tail) - head;
}

static bool ring_map(struct ring *ring)
{
	void *slots;

	if (ring->slots)
		return true;
	slots = mmap(NULL, ring_bytes(ring), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	if (slots == MAP_FAILED)
		return false;
	ring->slots = slots;
	return true;
}

static inline bool ring_enqueue(struct ring *ring, struct tide_item item)
{
	tide_prefetch_ahead_of(&ring->slots[ring->in.p_tail & ring->in.mask]);
	tsan_before_enqueue(ring);
	if (tide_likely(ck_ring_enqueue_spmc_item(&ring->in, ring->slots, &item)))
		return true;
	ck_pr_store_uint(&ring->in.c_head, ck_pr_load_uint(&ring->out.c_head));
	return ck_ring_enqueue_spmc_item(&ring->in, ring->slots, &item);
}

/* After a failed dequeue: true if it is worth another try, and false if not, or not in this view. */
static TIDE_COLD bool ring_catch_up(struct tide_store *store, unsigned int view)
{
	struct ring *ring = oldest_in(store, view);
	unsigned int head = ck_pr_load_uint(&ring->out.c_head);
	unsigned int seen, tail;

	ck_pr_fence_load(); /* this and the next keep the three in their order; as in ck's dequeue */
	seen = ck_pr_load_uint(&ring->out.p_tail);
	if (seen != head) {
		tide_give_way(CONTENDED_PAUSE);
		return true;
	}
	ck_pr_fence_load();
	tail = ck_pr_load_uint(&ring->in.p_tail);
	/* In a later view, this ring may be in use again, with older items ahead of it. */
	if (tail == head || !view_holds(store, view))
		return false;
	tide_race("ring: tail read, not copied");
	ck_pr_fence_release(); /* hands the enqueue's store fence on to the dequeue's load fence */
	/* Compare-and-swap, since the copy must never go back. */
	ck_pr_cas_uint(&ring->out.p_tail, seen,
		       tail - seen > SHOWN_AT_ONCE ? seen + SHOWN_AT_ONCE : tail);
	return true;
}

#if defined(__x86_64__) || defined(__i386__)
#define try_dequeue ck_ring_trydequeue_spmc_item
#else
/*
 * ck's own, as of 0.7.1, orders only stores before its compare-and-swap. On arm64 a producer could then reuse
 * the slot before the copy has read it.
 */
static inline bool try_dequeue(struct ck_ring *out, struct tide_item *slots, struct tide_item *item)
{
	unsigned int head = ck_pr_load_uint(&out->c_head);

	ck_pr_fence_load(); /* the tail must be no older than the head */
	if (ck_pr_load_uint(&out->p_tail) == head)
		return false;
	ck_pr_fence_load(); /* pairs with the enqueue's store fence */
	*item = slots[head & out->mask];
	ck_pr_fence_release(); /* pairs with ring_enqueue(), whose store depends on the head */
	return ck_pr_cas_uint(&out->c_head, head, head + 1);
}
#endif

/* The slot may be in use again by now, which at worst wastes the prefetch. */
static inline void prefetch_next(const struct ring *ring)
{
	unsigned int head = ck_pr_load_uint(&ring->out.c_head);
	const struct tide_item *next = &ring->slots[head & ring->out.mask];

	if (ck_pr_load_uint(&ring->out.p_tail) - head >= TIDE_BACKLOG_TO_PREFETCH && !next->fn)
		tide_prefetch_record(next->arg);
}

static inline bool ring_try_dequeue(struct ring *ring, struct tide_item *item)
{
	bool taken;

	tsan_before_dequeue();
	taken = try_dequeue(&ring->out, ring->slots, item);
	if (taken && !item->fn)
		prefetch_next(ring);
	tsan_after_dequeue(ring);
	return taken;
}

/* Take every item away from the consumers. Returns the index of the first. */
static unsigned int ring_claim(struct ring *ring)
{
	ck_pr_store_uint(&ring->out.p_tail, ring->in.p_tail);
	ck_pr_fence_store_atomic(); /* pairs with the dequeue's load fence, or head could pass tail */
	return ck_pr_fas_uint(&ring->out.c_head, ring->in.p_tail);
}

/* Until end_move(), consumers stay on the ring that this returns, and are shown no more of it. */
static struct ring *begin_move(struct tide_store *store)
{
	unsigned int view = atomic_fetch_add(&store->view, VIEW_MOVING);

	tide_assert_locked(&store->producer_lock);
	ck_pr_fence_memory(); /* pairs with view_holds(): who sees what follows sees the move */
	tide_race("move: announced, not claimed");
	return oldest_in(store, view);
}

static void end_move(struct tide_store *store, const struct ring *oldest)
{
	unsigned int view = atomic_load(&store->view);

	tide_race("move: copied, not current");
	atomic_store(&store->view, view - view % VIEW_MOVING + VIEW_MOVING +
					   (unsigned int)(oldest - store->rings));
}

/*
 * Move a ring's backlog, less what @reap takes, to a ring that it fits. That may be the same one:
 * the enqueues then wrap round only into slots that have been read.
 */
static void move_items(struct ring *from, struct ring *to,
		       bool (*reap)(struct tide_item item, void *context), void *context)
{
	unsigned int tail = from->in.p_tail;

	for (unsigned int i = ring_claim(from); i != tail; i++) {
		struct tide_item item = from->slots[i & from->in.mask];

		if (item.fn != filler && (!reap || !reap(item, context)))
			ring_enqueue(to, item);
	}
}

static void give_back_pages(struct ring *ring)
{
	madvise(ring->slots, ring_bytes(ring), MADV_DONTNEED);
}

/* Follow the advice, if that is cheap now. */
static void shrink(struct tide_store *store)
{
	struct ring *ring = atomic_load(&store->newest);
	struct ring *advised = atomic_load(&store->advised);
	unsigned int backlog = ring_backlog(ring);

	tide_assert_locked(&store->producer_lock);
	/* In this order: a consumer counts itself before it moves the view on. */
	if (ring <= advised || oldest_in(store, atomic_load(&store->view)) != ring ||
	    atomic_load(&store->leavers) || backlog > SHRINK_COPY_MAX ||
	    backlog >= advised->in.size)
		return;
	move_items(begin_move(store), advised, NULL, NULL);
	store->stepping = NULL;
	store->unpopulated = 0;
	atomic_store(&store->newest, advised);
	end_move(store, advised);
	give_back_pages(ring);
}

struct tide_store *tide_store_create(void)
{
	struct tide_store *store = tide_alloc_lines(sizeof(*store));

	if (!store)
		return NULL;
	for (int i = 0; i < RING_COUNT; i++) {
		struct ring *ring = &store->rings[i];

		ck_ring_init(&ring->in, SMALLEST_SLOTS << i);
		ring->in.c_head = ring->in.p_tail = tide_origin(1);
		ring->out = ring->in;
	}
	if (!ring_map(store->rings)) {
		free(store);
		return NULL;
	}
	atomic_init(&store->newest, store->rings);
	atomic_init(&store->view, tide_origin(2 * VIEW_MOVING));
	tide_store_resize(store, SIZE_MAX);
	return store;
}

void tide_store_destroy(struct tide_store *store)
{
	for (int i = 0; i < RING_COUNT && store->rings[i].slots; i++)
		munmap(store->rings[i].slots, ring_bytes(&store->rings[i]));
	free(store);
}

static TIDE_COLD int grow_and_enqueue(struct tide_store *store, struct tide_item item)
{
	struct ring *larger = atomic_load(&store->newest) + 1;

	if (larger == store->rings + RING_COUNT || !ring_map(larger))
		return -ENOMEM;
	store->unpopulated = larger->in.size / POPULATED_AT_ONCE;
	atomic_store(&store->newest, larger);
	tide_race("ring: has a larger one, not enqueued");
	ring_enqueue(larger, item);
	return 0;
}

/* One call is several times cheaper than a fault for each page. If it fails, they fault. */
static TIDE_COLD void populate(struct tide_store *store, struct ring *ring)
{
	store->unpopulated--;
	madvise(&ring->slots[ring->in.p_tail & ring->in.mask],
		POPULATED_AT_ONCE * sizeof(struct tide_item), ADVICE_POPULATE_WRITE);
}

static inline int push_locked(struct tide_store *store, struct tide_item item)
{
	struct ring *ring = atomic_load(&store->newest);

	if (tide_unlikely(ring->in.p_tail % POPULATED_AT_ONCE == 0) && store->unpopulated)
		populate(store, ring);
	return tide_likely(ring_enqueue(ring, item)) ? 0 : grow_and_enqueue(store, item);
}

int tide_store_push(struct tide_store *store, struct tide_item item)
{
	int err;

	tide_lock(&store->producer_lock);
	tide_race("push: holds the lock");
	err = push_locked(store, item);
	tide_unlock(&store->producer_lock);
	return err;
}

size_t tide_store_push_many(struct tide_store *store, const struct tide_item *items, size_t count)
{
	size_t stored = 0;

	tide_lock(&store->producer_lock);
	while (stored < count && !push_locked(store, items[stored]))
		stored++;
	tide_unlock(&store->producer_lock);
	return stored;
}

/* A consumer never waits for the lock: if this try fails, a later pop makes another. */
static TIDE_COLD void shrink_if_drained(struct tide_store *store, struct ring *ring)
{
	if (ring_backlog(ring) || !tide_trylock(&store->producer_lock))
		return;
	shrink(store);
	tide_unlock(&store->producer_lock);
}

/* The view's ring is drained, and will get no more. One of the consumers moves them all on. */
static void leave_ring(struct tide_store *store, unsigned int view)
{
	atomic_fetch_add(&store->leavers, 1);
	tide_race("ring: about to leave one");
	if (atomic_compare_exchange_strong(&store->view, &view, view + 1))
		give_back_pages(oldest_in(store, view));
	atomic_fetch_sub(&store->leavers, 1);
}

static TIDE_COLD enum tide_pop pop_slow(struct tide_store *store, struct tide_item *item)
{
	for (;;) {
		unsigned int view = atomic_load(&store->view);
		struct ring *ring = oldest_in(store, view);
		/* Before the look at the ring, which is then final if it is not the newest. */
		bool is_newest = ring == atomic_load(&store->newest);

		while (ring_catch_up(store, view)) {
			while (ring_try_dequeue(ring, item)) {
				if (item->fn != filler)
					return TIDE_POP_ITEM;
			}
		}
		if (!view_holds(store, view))
			return TIDE_POP_RETRY;
		if (!is_newest)
			leave_ring(store, view);
		else if (ring == atomic_load(&store->newest))
			return TIDE_POP_EMPTY;
	}
}

enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item)
{
	struct ring *ring = oldest_in(store, atomic_load(&store->view));
	enum tide_pop result = TIDE_POP_ITEM;
	bool taken;

	tide_race("pop: has chosen a ring");
	do
		taken = ring_try_dequeue(ring, item);
	while (tide_unlikely(taken && item->fn == filler));
	if (tide_unlikely(!taken)) {
		result = pop_slow(store, item);
		ring = atomic_load(&store->newest);
	}
	if (tide_unlikely(ring > atomic_load_explicit(&store->advised, memory_order_relaxed)))
		shrink_if_drained(store, ring);
	return result;
}

bool tide_store_is_empty(struct tide_store *store)
{
	unsigned int view = atomic_load(&store->view);
	struct ring *newest = atomic_load(&store->newest);

	tide_race("is_empty: has chosen a ring");
	for (struct ring *ring = oldest_in(store, view); ring <= newest; ring++) {
		if (ring_backlog(ring))
			return false;
	}
	return view_holds(store, view) && atomic_load(&store->newest) == newest;
}

void tide_store_resize(struct tide_store *store, size_t capacity)
{
	struct ring *advised = store->rings;

	/* One size to spare, or a capacity that swings to and fro would move the ring each time. */
	while (advised->in.size / 2 <= capacity && advised->in.size < TIDE_STORE_KEEP_MAX)
		advised++;

	/* If the ring grows after this look, a pop finds it too large. */
	atomic_store(&store->advised, advised);
	if (atomic_load(&store->newest) <= advised)
		return;
	tide_lock(&store->producer_lock);
	shrink(store);
	tide_unlock(&store->producer_lock);
}

/*
 * For a ring that consumers have yet to reach. A claim would show its items for a moment, and one
 * that chose this ring before a shrink could take them ahead of older ones.
 */
static void close_up(struct ring *ring, bool (*reap)(struct tide_item item, void *context),
		     void *context)
{
	unsigned int kept = ck_pr_load_uint(&ring->out.c_head);

	for (unsigned int i = kept; i != ring->in.p_tail; i++) {
		struct tide_item item = ring->slots[i & ring->in.mask];

		if (item.fn != filler && !reap(item, context))
			ring->slots[kept++ & ring->in.mask] = item;
	}
	ck_pr_store_uint(&ring->in.p_tail, kept);
}

static void sweep_locked(struct tide_store *store,
			 bool (*reap)(struct tide_item item, void *context), void *context)
{
	struct ring *oldest, *first_in_use;

	first_in_use = oldest = begin_move(store);
	move_items(oldest, oldest, reap, context);
	for (struct ring *ring = oldest + 1; ring <= atomic_load(&store->newest); ring++)
		close_up(ring, reap, context);
	store->stepping = NULL;
	/* No pop may come for a long time, to leave the rings that are now empty. */
	while (first_in_use < atomic_load(&store->newest) && !ring_backlog(first_in_use))
		first_in_use++;
	end_move(store, first_in_use);
	while (oldest < first_in_use)
		give_back_pages(oldest++);
	shrink(store);
}

void tide_store_sweep(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		      void *context)
{
	tide_lock(&store->producer_lock);
	sweep_locked(store, reap, context);
	tide_unlock(&store->producer_lock);
}

struct peek {
	bool (*visit)(struct tide_item item, void *context); /* NULL once it has had enough */
	void *context;
};

static bool show_and_keep(struct tide_item item, void *context)
{
	struct peek *peek = context;

	if (peek->visit && !peek->visit(item, peek->context))
		peek->visit = NULL;
	return false;
}

/* Consumers take no lock, so only a sweep keeps them from the items. That copies the backlog. */
bool tide_store_peek(struct tide_store *store, bool (*visit)(struct tide_item item, void *context),
		     void *context)
{
	if (!tide_trylock(&store->producer_lock))
		return false;
	sweep_locked(store, show_and_keep, &(struct peek){ visit, context });
	tide_unlock(&store->producer_lock);
	return true;
}

/* Indices wrap, so they are compared by their difference. */
static unsigned int later_of(unsigned int a, unsigned int b)
{
	return (int)(a - b) > 0 ? a : b;
}

/*
 * The first index that no consumer can reach during a move, unless that is beyond the tail. One may
 * have checked the view just before, and still get to show itself more.
 */
static unsigned int out_of_reach(struct ring *ring)
{
	/* No load, since consumers show with no full barrier, and it could miss several showings. */
	return ck_pr_faa_uint(&ring->out.p_tail, 0) + SHOWN_AT_ONCE;
}

static void begin_steps(struct tide_store *store, struct ring *ring)
{
	store->stepping = ring;
	store->gap = store->gap_end = out_of_reach(ring);
}

/* Carry the gap towards the tail. False once it is there, and the tail has moved back over it. */
static bool step(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		 void *context)
{
	struct ring *ring = store->stepping;
	unsigned int tail = ring->in.p_tail, reach = out_of_reach(ring);

	if ((int)(tail - reach) <= 0)
		return false;
	/* Consumers may have gone into the gap, or any way beyond it. */
	if (store->gap_end - reach > tail - reach)
		begin_steps(store, ring);
	store->gap = later_of(store->gap, reach);
	/* Or so far that the indices have wrapped round to it. */
	if (ring->slots[store->gap & ring->in.mask].fn != filler)
		store->gap = store->gap_end;
	for (int i = 0; i < TIDE_SWEEP_STEP && store->gap_end != tail; i++) {
		struct tide_item *slot = &ring->slots[store->gap_end++ & ring->in.mask];
		struct tide_item item = *slot;

		slot->fn = filler;
		if (item.fn != filler && !reap(item, context))
			ring->slots[store->gap++ & ring->in.mask] = item;
	}
	if (store->gap_end == tail)
		ck_pr_store_uint(&ring->in.p_tail, store->gap);
	return store->gap_end != tail;
}

void tide_store_sweep_some(struct tide_store *store,
			   bool (*reap)(struct tide_item item, void *context), void *context)
{
	struct ring *oldest;

	tide_lock(&store->producer_lock);
	oldest = begin_move(store);
	if (!store->stepping || store->stepping < oldest)
		begin_steps(store, oldest);
	if (!step(store, reap, context))
		begin_steps(store, store->stepping < atomic_load(&store->newest)
					   ? store->stepping + 1
					   : oldest);
	end_move(store, oldest);
	tide_unlock(&store->producer_lock);
}
