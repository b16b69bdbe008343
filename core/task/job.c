/* SPDX-License-Identifier: MIT */
#include "task/job.h"

#include "base/sizes.h"

#define JOBS_FROM_MALLOC 2048

_Thread_local struct tide_stash *tide_own_stash;

struct tide_job_cache *tide_job_cache_create(struct tide_owner *owner, unsigned int kind,
					     size_t job_size)
{
	struct tide_job_cache *cache = tide_alloc_lines(sizeof(*cache));

	if (!cache)
		return NULL;
	atomic_init(&cache->refs, 1);
	tide_owner_hold(owner);
	cache->owner = owner;
	cache->job_size = job_size;
	cache->kind = kind;
	tide_slabs_init(&cache->slabs, job_size);
	return cache;
}

static void cache_put(struct tide_job_cache *cache)
{
	if (!tide_count_down(&cache->refs))
		return;
	tide_owner_release(cache->owner);
	free(cache);
}

static struct tide_job *job_of_spare(struct tide_spare_object *spare)
{
	return tide_container_of(spare, struct tide_job, spare);
}

static void free_job(struct tide_job *job)
{
	struct tide_job_cache *cache = job->cache;

	job->further = NULL;
	if (!job->slab_tag)
		free(job);
	else if (!tide_slabs_put(&cache->slabs, &job->spare, job->slab_tag))
		return;
	cache_put(cache);
}

static void free_jobs(struct tide_spare_object *chain)
{
	while (chain) {
		struct tide_job *job = job_of_spare(chain);

		chain = chain->next;
		free_job(job);
	}
}

void tide_job_cache_fit(struct tide_job_cache *cache, size_t places)
{
	/* Twice the places, as about as many dead jobs as live ones may be queued. */
	tide_slabs_keep(&cache->slabs, tide_size_add(places, places));
}

static struct tide_spare_object *empty_bin(struct tide_job_bin *bin, bool for_good)
{
	struct tide_spare_object *jobs;

	tide_lock(&bin->lock);
	jobs = bin->jobs;
	bin->jobs = NULL;
	memset(bin->lately, 0, sizeof(bin->lately));
	bin->is_closed = for_good;
	tide_unlock(&bin->lock);
	return jobs;
}

void tide_job_cache_close(struct tide_job_cache *cache)
{
	tide_slabs_keep(&cache->slabs, 0);
	free_jobs(empty_bin(&cache->returned, true));
	free_jobs(empty_bin(&cache->spare, true));
	cache_put(cache);
}

static void prepare_job(void *object, tide_slab_tag tag, void *cache)
{
	struct tide_job *job = object;

	job->cache = cache;
	job->slab_tag = tag;
	job->further = NULL;
}

static TIDE_COLD struct tide_job *allocate_job(struct tide_job_cache *cache)
{
	struct tide_job *job = aligned_alloc(TIDE_JOB_ALIGN, cache->job_size);

	if (!job)
		return NULL;
	prepare_job(job, 0, cache);
	atomic_fetch_add(&cache->from_malloc, 1);
	atomic_fetch_add(&cache->refs, 1);
	return job;
}

/* A chain of jobs, or NULL if the next is to come from malloc(), if only for want of a slab. */
static struct tide_spare_object *restock(struct tide_job_cache *cache)
{
	struct tide_spare_object *jobs = empty_bin(&cache->returned, false);

	if (jobs || atomic_load(&cache->from_malloc) < JOBS_FROM_MALLOC)
		return jobs;
	jobs = tide_slabs_take(&cache->slabs);
	if (jobs)
		return jobs;
	jobs = tide_slabs_grow(&cache->slabs, prepare_job, cache);
	if (jobs)
		atomic_fetch_add(&cache->refs, 1);
	return jobs;
}

struct tide_job *tide_job_get_shared(struct tide_job_cache *cache)
{
	struct tide_spare_object *first;

	tide_lock(&cache->spare.lock);
	first = cache->spare.jobs ? cache->spare.jobs : restock(cache);
	if (first) {
		cache->spare.jobs = first->next;
		if (first->next)
			tide_prefetch_whole(job_of_spare(first->next), cache->job_size);
		if (job_of_spare(first)->further)
			tide_prefetch_whole(job_of_spare(first)->further, cache->job_size);
	}
	tide_unlock(&cache->spare.lock);
	return first ? job_of_spare(first) : allocate_job(cache);
}

static bool return_to_bin(struct tide_job_bin *bin, struct tide_job *job)
{
	bool kept;

	tide_lock(&bin->lock);
	kept = !bin->is_closed;
	if (kept) {
		struct tide_job **oldest = &bin->lately[bin->turn++ % TIDE_JOBS_AHEAD];

		job->further = *oldest;
		*oldest = job;
		job->spare.next = bin->jobs;
		bin->jobs = &job->spare;
	}
	tide_unlock(&bin->lock);
	return kept;
}

void tide_job_put_shared(struct tide_job *job)
{
	if (job->slab_tag || !return_to_bin(&job->cache->returned, job))
		free_job(job);
}

void tide_stash_empty_jobs(struct tide_stash *stash)
{
	struct tide_spare_object *spare;

	for (int kind = 0; kind < TIDE_JOB_KINDS; kind++) {
		while ((spare = tide_pile_pop(&stash->jobs[kind])))
			tide_job_put_shared(job_of_spare(spare));
	}
}
