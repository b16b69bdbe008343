/* SPDX-License-Identifier: MIT */
/*
 * Concurrency Kit's ring, made resizable by moving between rings.
 *
 * Producers take turns over the single-producer enqueue. The multi-producer one spins until earlier
 * producers have published, and collapses when one of them is preempted. Consumers take no lock.
 *
 * ck reads the other side's index in every call, which makes two cache lines cross cores for each
 * item. So each side has a ck_ring of its own over the one buffer, in which that index is a copy
 * that is brought up to date only when the ring seems full, or empty.
 *
 * There is one ring for each power of two. A move claims the whole backlog with one swap of the
 * consumers' index, and enqueues it on another ring. A late consumer may still read the old buffer
 * before its own swap fails, so buffers stay mapped, and only their pages are given back.
 */
#include <ck_ring.h>
#include <errno.h>
#include <sys/mman.h>

#include "backend.h"
#include "hot_lock.h"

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

/* How long a consumer that lost a swap stays away, so that the winner gets a run of them. */
#define CONTENDED_PAUSE 2000

/* in.c_head <= out.c_head <= out.p_tail <= in.p_tail, and the outer two are under the lock. */
struct ring {
	TIDE_OWN_LINE struct ck_ring in;       /* the producers'; c_head is the copy */
	TIDE_OWN_LINE struct ck_ring out;      /* the consumers'; p_tail is the copy */
	TIDE_OWN_LINE struct tide_item *slots; /* set under the lock, before the ring is current */
};

/* P: written under producer_lock, and read with no lock. */
struct tide_store {
	TIDE_OWN_LINE struct tide_hot_lock producer_lock;

	TIDE_OWN_LINE struct ring *_Atomic current; /* P */
	struct ring *_Atomic advised;		    /* atomic; the largest ring worth keeping */
	_Atomic unsigned int moves;		    /* P: odd during a move */

	struct ring rings[RING_COUNT]; /* those below one that was current are mapped too */
};

const char *tide_store_name(void)
{
	return "ck_ring";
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
	tsan_before_enqueue(ring);
	if (tide_likely(ck_ring_enqueue_spmc_item(&ring->in, ring->slots, &item)))
		return true;
	ck_pr_store_uint(&ring->in.c_head, ck_pr_load_uint(&ring->out.c_head));
	return ck_ring_enqueue_spmc_item(&ring->in, ring->slots, &item);
}

/* After a failed dequeue: false if the ring is empty, or else ready for another try. */
static TIDE_COLD bool ring_catch_up(struct ring *ring)
{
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
	if (tail == head)
		return false;
	tide_race("ring: tail read, not copied");
	ck_pr_fence_release(); /* hands the enqueue's store fence on to the dequeue's load fence */
	/* A swap, since the copy must never go back. */
	ck_pr_cas_uint(&ring->out.p_tail, seen, tail);
	return true;
}

static bool ring_dequeue(struct ring *ring, struct tide_item *item)
{
	bool taken;

	tsan_before_dequeue();
	do
		taken = ck_ring_trydequeue_spmc_item(&ring->out, ring->slots, item);
	while (tide_unlikely(!taken) && ring_catch_up(ring));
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

/*
 * Move the backlog, less what @reap takes, to a ring that it fits. That may be the current one:
 * the enqueues then wrap round only into slots that have been read.
 */
static void move_to(struct tide_store *store, struct ring *to,
		    bool (*reap)(struct tide_item item, void *context), void *context)
{
	struct ring *from = atomic_load(&store->current);
	unsigned int tail = from->in.p_tail;

	tide_assert_locked(&store->producer_lock.word);
	atomic_fetch_add(&store->moves, 1);
	ck_pr_fence_memory(); /* pairs with moved_since(): who sees the claim sees the odd count */
	tide_race("move: announced, not claimed");
	for (unsigned int i = ring_claim(from); i != tail; i++) {
		struct tide_item item = from->slots[i & from->in.mask];

		if (!reap || !reap(item, context))
			ring_enqueue(to, item);
	}
	tide_race("move: copied, not current");
	atomic_store(&store->current, to);
	atomic_fetch_add(&store->moves, 1);

	if (to != from)
		madvise(from->slots, ring_bytes(from), MADV_DONTNEED);
}

/* Whether a ring that was found empty since moves was @before may have been emptied by a move. */
static bool moved_since(struct tide_store *store, unsigned int before)
{
	ck_pr_fence_load(); /* pairs with the fence in move_to() */
	return (before & 1) || atomic_load(&store->moves) != before;
}

/* Follow the advice, if that is cheap now. */
static void shrink(struct tide_store *store)
{
	struct ring *ring = atomic_load(&store->current);
	struct ring *advised = atomic_load(&store->advised);
	unsigned int backlog;

	tide_assert_locked(&store->producer_lock.word);
	if (ring <= advised)
		return;
	backlog = ring_backlog(ring);
	if (backlog <= SHRINK_COPY_MAX && backlog < advised->in.size)
		move_to(store, advised, NULL, NULL);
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
	atomic_init(&store->current, store->rings);
	atomic_init(&store->moves, tide_origin(2));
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
	struct ring *larger = atomic_load(&store->current) + 1;

	if (larger == store->rings + RING_COUNT || !ring_map(larger))
		return -ENOMEM;
	move_to(store, larger, NULL, NULL);
	ring_enqueue(larger, item);
	return 0;
}

int tide_store_push(struct tide_store *store, struct tide_item item)
{
	int err = 0;

	tide_hot_lock(&store->producer_lock);
	tide_race("push: holds the lock");
	if (tide_unlikely(!ring_enqueue(atomic_load(&store->current), item)))
		err = grow_and_enqueue(store, item);
	tide_hot_unlock(&store->producer_lock);
	return err;
}

size_t tide_store_push_many(struct tide_store *store, const struct tide_item *items, size_t count)
{
	size_t stored = 0;

	tide_hot_lock(&store->producer_lock);
	while (stored < count && (ring_enqueue(atomic_load(&store->current), items[stored]) ||
				  !grow_and_enqueue(store, items[stored])))
		stored++;
	tide_hot_unlock(&store->producer_lock);
	return stored;
}

/* A consumer never waits for the lock: if this try fails, a later pop makes another. */
static TIDE_COLD void shrink_if_drained(struct tide_store *store, struct ring *ring)
{
	if (ring_backlog(ring) || !tide_trylock(&store->producer_lock.word))
		return;
	shrink(store);
	tide_hot_unlock(&store->producer_lock);
}

enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item)
{
	unsigned int moves = atomic_load(&store->moves);
	struct ring *ring = atomic_load(&store->current);
	enum tide_pop result = TIDE_POP_ITEM;

	tide_race("pop: has chosen a ring");
	if (!ring_dequeue(ring, item))
		result = moved_since(store, moves) ? TIDE_POP_RETRY : TIDE_POP_EMPTY;
	if (tide_unlikely(ring > atomic_load_explicit(&store->advised, memory_order_relaxed)))
		shrink_if_drained(store, ring);
	return result;
}

bool tide_store_is_empty(struct tide_store *store)
{
	unsigned int moves = atomic_load(&store->moves);
	struct ring *ring = atomic_load(&store->current);

	tide_race("is_empty: has chosen a ring");
	return !ring_backlog(ring) && !moved_since(store, moves);
}

void tide_store_resize(struct tide_store *store, size_t capacity)
{
	struct ring *advised = store->rings;

	/* One size to spare, or a capacity that swings to and fro would move the ring each time. */
	while (advised->in.size / 2 <= capacity && advised->in.size < TIDE_STORE_KEEP_MAX)
		advised++;

	/* If the ring grows after this look, a pop finds it too large. */
	atomic_store(&store->advised, advised);
	if (atomic_load(&store->current) <= advised)
		return;
	tide_hot_lock(&store->producer_lock);
	shrink(store);
	tide_hot_unlock(&store->producer_lock);
}

void tide_store_sweep(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		      void *context)
{
	tide_hot_lock(&store->producer_lock);
	move_to(store, atomic_load(&store->current), reap, context);
	tide_hot_unlock(&store->producer_lock);
}
