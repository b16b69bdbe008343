/* SPDX-License-Identifier: MIT */
#include "sched/spawns.h"

/* A thief takes several only from so many, and then no more than this. */
#define FEWEST_TO_SHARE 4
#define MOST_MOVED 32

static void spawner_init(struct tide_spawner *spawner)
{
	for (int lane = 0; lane < TIDE_PRIORITIES; lane++)
		tide_list_init(&spawner->queues[lane].jobs);
}

void tide_spawns_init(struct tide_spawns *spawns)
{
	spawner_init(&spawns->shared);
	atomic_init(&spawns->shared.is_taken, true);
}

void tide_spawns_destroy(struct tide_spawns *spawns)
{
	for (struct tide_spawner *next, *spawner = atomic_load(&spawns->shared.next); spawner;
	     spawner = next) {
		next = atomic_load(&spawner->next);
		free(spawner);
	}
}

static struct tide_spawner *take_spawner(struct tide_spawns *spawns)
{
	struct tide_spawner *last = NULL, *added, *none = NULL;

	for_each_spawner(spawner, spawns) {
		if (!atomic_load(&spawner->is_taken) && !atomic_exchange(&spawner->is_taken, true))
			return spawner;
		last = spawner;
	}
	added = tide_alloc_lines(sizeof(*added));
	if (!added)
		return &spawns->shared;
	spawner_init(added);
	atomic_init(&added->is_taken, true);
	while (!atomic_compare_exchange_strong(&last->next, &none, added)) {
		last = none;
		none = NULL;
	}
	return added;
}

void tide_spawns_engage_slow(struct tide_spawns *spawns, struct tide_own_spawns *own)
{
	if (!own->spawner)
		own->spawner = take_spawner(spawns);
	tide_own_stash = &own->stash;
	own->is_engaged = true;
	atomic_fetch_add(&spawns->state, 1);
}

void tide_spawn_list_member(struct tide_job *job)
{
	if (job->group && !job->is_member)
		tide_job_list(job, false);
}

bool tide_spawns_push(struct tide_spawns *spawns, struct tide_spawner *spawner,
		      struct tide_job *job)
{
	bool is_queued, is_cancelled = false;

	tide_lock(&spawner->lock);
	tide_spawner_count_in(spawns, spawner, job);
	/* Pairs with a claim: that thread then sees the spawner, and removes the job, or we see it. */
	tide_waitlist_barrier();
	is_queued = atomic_load(&job->phase) == TIDE_QUEUED;
	if (is_queued) {
		tide_list_append(&tide_spawner_queue(spawner, job)->jobs, &job->link);
		tide_spawn_list_member(job);
		/* A claimer must wait for this lock, so the group is alive. */
		is_cancelled = tide_job_is_cancelled(job);
	} else {
		tide_spawner_count_out(spawns, spawner, job);
	}
	tide_unlock(&spawner->lock);
	if (!is_queued)
		tide_job_put(job);
	return is_cancelled;
}

static void list_members_of(struct tide_spawner *spawner)
{
	if (!tide_spawner_ready(spawner))
		return;
	tide_lock(&spawner->lock);
	for (int lane = 0; lane < TIDE_PRIORITIES; lane++) {
		struct tide_list *jobs = &spawner->queues[lane].jobs, *link = jobs;

		while (link->prev != jobs && !tide_job_of_link(link->prev)->is_scanned)
			link = link->prev;
		for (; link != jobs; link = link->next) {
			tide_spawn_list_member(tide_job_of_link(link));
			tide_job_of_link(link)->is_scanned = true;
		}
	}
	tide_unlock(&spawner->lock);
}

void tide_spawns_list_members(struct tide_spawns *spawns)
{
	if (!tide_spawns_are_about(spawns))
		return;
	for_each_spawner(spawner, spawns)
		list_members_of(spawner);
}

struct tide_job *tide_spawns_pop(struct tide_spawns *spawns, struct tide_spawner *spawner, int lane,
				 bool newest)
{
	struct tide_list *jobs = &spawner->queues[lane].jobs;
	struct tide_job *job = NULL;

	if (!tide_spawner_count(spawner, lane))
		return NULL;
	tide_race("spawn: seen, not popped");
	tide_lock(&spawner->lock);
	if (!tide_list_is_empty(jobs))
		job = tide_spawner_unlink(spawns, spawner,
					  tide_job_of_link(newest ? jobs->prev : jobs->next));
	tide_unlock(&spawner->lock);
	return job;
}

/*
 * At most half, and those of one group. The subtasks of a tree are thus left to their waiters. The
 * oldest ends up as the thief's newest, and so is next. Returns how many.
 */
static size_t move_siblings(struct tide_spawner *thief, struct tide_spawner *victim, int lane,
			    const struct tide_group *group)
{
	struct tide_spawn_queue *from = &victim->queues[lane], *to = &thief->queues[lane];
	size_t most = tide_least(tide_spawner_count(victim, lane) / 2, MOST_MOVED), moved;

	for (moved = 0; moved < most; moved++) {
		struct tide_job *job = tide_job_of_link(from->jobs.next);

		/* One that is timed must keep its rank, by which the oldest is found. */
		if (job->group != group || job->ready_since)
			break;
		if (!job->is_member)
			tide_prefetch_whole(job->later, sizeof(*job) + 1);
		/* A search of the spawners could miss it in both. */
		tide_spawn_list_member(job);
		tide_list_remove(&job->link);
		tide_list_insert_before(to->jobs.next, &job->link);
		/* Pairs with the load in tide_spawns_remove(), to which the thief may be new. */
		atomic_store(&job->spawner, thief);
	}
	tide_race("spawn: moved, not counted");
	tide_spawn_queue_add(from, -moved);
	tide_spawn_queue_add(to, moved);
	tide_spawn_queue_restart_turns(to);
	return moved;
}

struct tide_job *tide_spawns_steal(struct tide_spawns *spawns, struct tide_own_spawns *own,
				   struct tide_spawner *victim, int lane)
{
	struct tide_list *jobs = &victim->queues[lane].jobs;
	struct tide_spawner *thief = own->spawner;
	struct tide_job *job = NULL;

	if (tide_spawner_count(victim, lane) < FEWEST_TO_SHARE || thief == &spawns->shared)
		return tide_spawns_pop(spawns, victim, lane, false);
	tide_lock(&victim->lock);
	if (!tide_list_is_empty(jobs)) {
		const struct tide_group *group = tide_job_of_link(jobs->next)->group;

		job = tide_spawner_unlink(spawns, victim, tide_job_of_link(jobs->next));
		/* Only a try, since two thieves may each be the other's victim. */
		if (tide_trylock(&thief->lock)) {
			own->owes_a_wake |= move_siblings(thief, victim, lane, group) != 0;
			tide_unlock(&thief->lock);
		}
	}
	tide_unlock(&victim->lock);
	return job;
}

bool tide_spawns_remove(struct tide_spawns *spawns, struct tide_job *job)
{
	struct tide_spawner *spawner;
	bool removed = false;

	/* It may be moving to another. */
	while (!removed && (spawner = atomic_load(&job->spawner))) {
		tide_lock(&spawner->lock);
		removed = atomic_load(&job->spawner) == spawner;
		if (removed)
			tide_spawner_unlink(spawns, spawner, job);
		tide_unlock(&spawner->lock);
	}
	return removed;
}

void tide_spawns_disengage(struct tide_spawns *spawns, struct tide_own_spawns *own)
{
	struct tide_job *job;

	/* On their way they are in no queue, so a cancel must find them through their groups. */
	list_members_of(own->spawner);
	for (int lane = 0; own->spawner != &spawns->shared && lane < TIDE_PRIORITIES; lane++) {
		while ((job = tide_spawns_pop(spawns, own->spawner, lane, false)))
			tide_spawns_push(spawns, &spawns->shared, job);
	}
	own->is_engaged = false;
	tide_sanitizer_release(spawns);
	atomic_fetch_sub(&spawns->state, 1);
}

void tide_spawns_retire(struct tide_spawns *spawns, struct tide_own_spawns *own)
{
	tide_own_stash = NULL;
	tide_stash_empty_groups(&own->stash);
	tide_stash_empty_jobs(&own->stash);
	if (own->spawner && own->spawner != &spawns->shared)
		atomic_store(&own->spawner->is_taken, false);
	own->spawner = NULL;
}

/* Each thief begins after its own, so that they do not all go for one victim. */
struct tide_spawner *tide_spawns_find(struct tide_spawns *spawns, struct tide_spawner *after,
				      int lane)
{
	struct tide_spawner *last = after ? after : &spawns->shared, *spawner = last;

	do {
		spawner = atomic_load(&spawner->next);
		if (!spawner)
			spawner = &spawns->shared;
		if (tide_spawner_count(spawner, lane))
			return spawner;
	} while (spawner != last);
	return NULL;
}

struct tide_spawn_counts tide_spawns_count(struct tide_spawns *spawns)
{
	struct tide_spawn_counts counts = { 0 };

	for_each_spawner(spawner, spawns) {
		counts.running += atomic_load(&spawner->running);
		counts.accepted += atomic_load(&spawner->accepted);
	}
	/* After all that run, so that one which is being taken is missed rather than counted twice. */
	counts.ready = atomic_load(&spawns->elsewhere);
	for_each_spawner(spawner, spawns) {
		counts.ready += tide_spawner_ready(spawner);
		tide_race("spawn: some counted, not all");
	}
	return counts;
}

int64_t tide_spawns_oldest(struct tide_spawns *spawns)
{
	int64_t since = INT64_MAX;

	for_each_spawner(spawner, spawns) {
		tide_lock(&spawner->lock);
		for (int lane = 0; lane < TIDE_PRIORITIES; lane++) {
			struct tide_list *jobs = &spawner->queues[lane].jobs;

			if (!tide_list_is_empty(jobs) && tide_job_of_link(jobs->next)->ready_since)
				since = tide_earlier(since,
						     tide_job_of_link(jobs->next)->ready_since);
		}
		tide_unlock(&spawner->lock);
	}
	return since == INT64_MAX ? 0 : tide_now() - since;
}
