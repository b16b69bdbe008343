/* SPDX-License-Identifier: MIT */
#include "task/job.h"

/* Callers hold futures beyond the pool's limit, so even a small pool keeps some. */
#define KEEP_MIN ((size_t)4096)
#define KEEP_MAX ((size_t)65536)

struct tide_job_cache *tide_job_cache_create(struct tide_owner *owner, size_t job_size)
{
	struct tide_job_cache *cache = tide_alloc_lines(sizeof(*cache));

	if (!cache)
		return NULL;
	atomic_init(&cache->refs, 1);
	tide_owner_hold(owner);
	cache->owner = owner;
	cache->job_size = job_size;
	return cache;
}

static void cache_put(struct tide_job_cache *cache, size_t refs)
{
	if (atomic_fetch_sub(&cache->refs, refs) != refs)
		return;
	tide_owner_release(cache->owner);
	free(cache);
}

static struct tide_job *bin_take(struct tide_job_bin *bin)
{
	struct tide_job *job = bin->jobs;

	tide_assert_locked(&bin->lock);
	if (job) {
		bin->jobs = job->next_spare;
		bin->count--;
	}
	return job;
}

/* Returns how many were freed. */
static size_t bin_keep(struct tide_job_bin *bin, size_t keep)
{
	size_t freed = 0;

	tide_lock(&bin->lock);
	bin->keep = keep;
	for (; bin->count > keep; freed++)
		free(bin_take(bin));
	tide_unlock(&bin->lock);
	return freed;
}

static size_t cache_keep(struct tide_job_cache *cache, size_t keep)
{
	/* In the order in which jobs move, so that none slips past. */
	size_t freed = bin_keep(&cache->returned, keep);

	return freed + bin_keep(&cache->spare, keep);
}

void tide_job_cache_fit(struct tide_job_cache *cache, size_t places)
{
	/* Twice the places, as about as many dead jobs as live ones may be queued. */
	size_t keep = places < (KEEP_MAX - KEEP_MIN) / 2 ? KEEP_MIN + 2 * places : KEEP_MAX;
	size_t freed = cache_keep(cache, keep);

	if (freed)
		cache_put(cache, freed);
}

void tide_job_cache_close(struct tide_job_cache *cache)
{
	cache_put(cache, cache_keep(cache, 0) + 1);
}

static void take_over_returned(struct tide_job_cache *cache)
{
	tide_assert_locked(&cache->spare.lock);
	tide_lock(&cache->returned.lock);
	cache->spare.jobs = cache->returned.jobs;
	cache->spare.count = cache->returned.count;
	cache->returned.jobs = NULL;
	cache->returned.count = 0;
	tide_unlock(&cache->returned.lock);
}

struct tide_job *tide_job_get(struct tide_job_cache *cache)
{
	struct tide_job *job;

	tide_lock(&cache->spare.lock);
	if (!cache->spare.jobs)
		take_over_returned(cache);
	job = bin_take(&cache->spare);
	if (cache->spare.jobs)
		tide_job_prefetch(cache->spare.jobs, cache->job_size);
	tide_unlock(&cache->spare.lock);
	if (job)
		return job;

	job = malloc(cache->job_size);
	if (job) {
		job->cache = cache;
		atomic_fetch_add(&cache->refs, 1);
	}
	return job;
}

void tide_job_put(struct tide_job *job)
{
	struct tide_job_cache *cache = job->cache;
	struct tide_job_bin *bin = &cache->returned;
	bool kept;

	/* Only a holder adds a reference, so a sole holder has no need to count down. */
	if (atomic_load(&job->refs) > 1 && atomic_fetch_sub(&job->refs, 1) > 1)
		return;

	tide_lock(&bin->lock);
	kept = bin->count < bin->keep;
	if (kept) {
		job->next_spare = bin->jobs;
		bin->jobs = job;
		bin->count++;
	}
	tide_unlock(&bin->lock);
	if (!kept) {
		free(job);
		cache_put(cache, 1);
	}
}

void tide_job_complete(struct tide_job *job, enum tide_outcome outcome)
{
	struct tide_group *group = job->group;

	if (group && outcome != TIDE_COMPLETED)
		tide_group_count_drop(group);
	/* If ours is the only reference, nobody has the future. */
	if (atomic_load(&job->refs) > 1)
		tide_future_make_ready(&job->future, outcome);
	tide_job_put(job);
	tide_race("job: ready, still in its group");
	if (group)
		tide_group_remove_task(group);
}
