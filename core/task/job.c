/* SPDX-License-Identifier: MIT */
#include "task/job.h"

/* Callers hold futures beyond the pool's limit, so even a small pool keeps some. */
#define KEEP_MIN ((size_t)4096)
#define KEEP_MAX ((size_t)65536)

struct tide_records *tide_records_create(struct tide_pool *pool)
{
	struct tide_records *cache = tide_alloc_lines(sizeof(*cache));

	if (!cache)
		return NULL;
	if (tide_fork_guard_init(&cache->guard)) {
		free(cache);
		return NULL;
	}
	atomic_init(&cache->refs, 1);
	cache->pool = pool;
	return cache;
}

static void cache_put(struct tide_records *cache, size_t refs)
{
	if (atomic_fetch_sub(&cache->refs, refs) != refs)
		return;
	tide_fork_guard_destroy(&cache->guard);
	free(cache);
}

/* Needs the lock. */
static struct tide_future *bin_take(struct tide_bin *bin)
{
	struct tide_future *record = bin->records;

	if (record) {
		bin->records = record->next;
		bin->count--;
	}
	return record;
}

/* Returns how many were freed. */
static size_t bin_keep(struct tide_bin *bin, size_t keep)
{
	size_t freed = 0;

	tide_lock(&bin->lock);
	bin->keep = keep;
	for (; bin->count > keep; freed++)
		free(bin_take(bin));
	tide_unlock(&bin->lock);
	return freed;
}

static size_t cache_keep(struct tide_records *cache, size_t keep)
{
	/* In the order in which records move, so that none slips past. */
	size_t freed = bin_keep(&cache->returned, keep);

	return freed + bin_keep(&cache->spare, keep);
}

void tide_records_fit(struct tide_records *cache, size_t limit)
{
	/* Twice the limit, as about as many dead records as live ones may be queued. */
	size_t keep = limit < (KEEP_MAX - KEEP_MIN) / 2 ? KEEP_MIN + 2 * limit : KEEP_MAX;

	atomic_fetch_sub(&cache->refs, cache_keep(cache, keep));
}

void tide_records_close(struct tide_records *cache)
{
	cache_put(cache, cache_keep(cache, 0) + 1);
}

static void take_over_returned(struct tide_records *cache)
{
	tide_lock(&cache->returned.lock);
	cache->spare.records = cache->returned.records;
	cache->spare.count = cache->returned.count;
	cache->returned.records = NULL;
	cache->returned.count = 0;
	tide_unlock(&cache->returned.lock);
}

struct tide_future *tide_record_get(struct tide_records *cache)
{
	struct tide_future *record;

	tide_lock(&cache->spare.lock);
	if (!cache->spare.records)
		take_over_returned(cache);
	record = bin_take(&cache->spare);
	tide_unlock(&cache->spare.lock);
	if (record)
		return record;

	record = malloc(sizeof(*record));
	if (record) {
		record->cache = cache;
		atomic_fetch_add(&cache->refs, 1);
	}
	return record;
}

void tide_record_put(struct tide_future *record)
{
	struct tide_records *cache = record->cache;
	struct tide_bin *bin = &cache->returned;
	bool kept;

	/* Only a holder adds a reference, so a sole holder has no need to count down. */
	if (atomic_load(&record->refs) > 1 && atomic_fetch_sub(&record->refs, 1) > 1)
		return;

	tide_lock(&bin->lock);
	kept = bin->count < bin->keep;
	if (kept) {
		record->next = bin->records;
		bin->records = record;
		bin->count++;
	}
	tide_unlock(&bin->lock);
	if (!kept) {
		free(record);
		cache_put(cache, 1);
	}
}
