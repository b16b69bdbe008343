/* SPDX-License-Identifier: MIT */
#include "sched/scheduler.h"

/* With more tasks than this, each cancel does just a step of the sweep. */
#define MOST_SWEPT_AT_ONCE 1024

/* Both lower lanes may fall due at once, and each must get one take in any 32. */
#define MOST_PASSED_OVER 30

/* One take in so many goes to submits first, and another to spawns from outside the workers. */
#define TAKES_FOR_A_TURN 64

static struct tide_store *store_of(struct tide_scheduler *scheduler, int lane)
{
	return atomic_load(&scheduler->stores[lane]);
}

int tide_scheduler_init(struct tide_scheduler *scheduler)
{
	atomic_init(&scheduler->stores[TIDE_NORMAL_LANE], tide_store_create());
	tide_ages_init(&scheduler->ages);
	tide_spawns_init(&scheduler->spawns);
	tide_tenants_init(&scheduler->tenants, &scheduler->spawns);
	for (int lane = 0; lane < TIDE_LANES; lane++)
		tide_sideline_init(&scheduler->sidelines[lane]);
	return store_of(scheduler, TIDE_NORMAL_LANE) ? 0 : -ENOMEM;
}

void tide_scheduler_fit(struct tide_scheduler *scheduler, size_t places)
{
	/* Pairs with tide_scheduler_open_lane(): it sees this, or we see its store. */
	atomic_store(&scheduler->places, places);
	for (int lane = 0; lane < TIDE_LANES; lane++) {
		if (store_of(scheduler, lane))
			tide_store_resize(store_of(scheduler, lane), places);
	}
}

int tide_scheduler_open_lane(struct tide_scheduler *scheduler, int priority)
{
	struct tide_store *store, *none = NULL;
	size_t places;

	if (tide_scheduler_store(scheduler, priority))
		return 0;
	store = tide_store_create();
	if (!store)
		return -ENOMEM;
	tide_scheduler_use(scheduler, TIDE_USES_LANES);
	if (!atomic_compare_exchange_strong(&scheduler->stores[TIDE_LANE_OF(priority)], &none,
					    store)) {
		tide_store_destroy(store);
		return 0;
	}
	do {
		places = atomic_load(&scheduler->places);
		tide_store_resize(store, places);
	} while (places != atomic_load(&scheduler->places));
	return 0;
}

void tide_scheduler_set_paused(struct tide_scheduler *scheduler, bool paused)
{
	if (paused)
		tide_scheduler_use(scheduler, TIDE_USES_LANES);
	atomic_store(&scheduler->paused, paused);
}

static void bury(struct tide_scheduler *scheduler, struct tide_job *job)
{
	if (tide_job_is_for_a_store(job))
		atomic_fetch_sub(&scheduler->dead, 1);
	tide_job_put(job);
}

void tide_scheduler_destroy(struct tide_scheduler *scheduler)
{
	struct tide_item item;

	while (tide_scheduler_pop_aside(scheduler, &item))
		bury(scheduler, tide_job_of(item));
	for (int lane = 0; lane < TIDE_LANES; lane++) {
		struct tide_store *store = store_of(scheduler, lane);

		if (!store)
			continue;
		while (tide_store_take(store, &item))
			bury(scheduler, tide_job_of(item));
		tide_store_destroy(store);
	}
	tide_spawns_destroy(&scheduler->spawns);
	tide_tenants_destroy(&scheduler->tenants);
}

static bool claim_job(struct tide_scheduler *scheduler, struct tide_job *job, enum tide_phase phase)
{
	if (!tide_job_claim(job, TIDE_QUEUED, phase))
		return false;
	tide_ages_remove(&scheduler->ages, job);
	return true;
}

bool tide_scheduler_push_again(struct tide_scheduler *scheduler, struct tide_spawner *spawner,
			       struct tide_job *job)
{
	if (!tide_tenant_job(job))
		return tide_spawns_push(&scheduler->spawns, spawner, job);
	if (!tide_tenants_push(&scheduler->tenants, tide_tenant_job(job)))
		tide_job_put(job);
	return false;
}

int tide_scheduler_turn_away(struct tide_scheduler *scheduler, struct tide_job *job)
{
	if (claim_job(scheduler, job, TIDE_ENDED))
		return -ENOMEM;
	/* It was found through its group meanwhile, so it needs no store. */
	bury(scheduler, job);
	return 0;
}

int tide_scheduler_push_job(struct tide_scheduler *scheduler, struct tide_job *job)
{
	tide_ages_add(&scheduler->ages, job);
	if (job->group)
		tide_job_list(job, false);
	if (tide_likely(tide_scheduler_enqueue(scheduler, NULL, job)))
		return 0;
	return tide_scheduler_turn_away(scheduler, job);
}

void tide_scheduler_push_aside(struct tide_scheduler *scheduler, struct tide_side_node *node,
			       int priority)
{
	tide_scheduler_use(scheduler, TIDE_USES_LANES);
	tide_sideline_push(&scheduler->sidelines[TIDE_LANE_OF(priority)], node);
}

bool tide_scheduler_remove_aside(struct tide_scheduler *scheduler, struct tide_side_node *node,
				 int priority)
{
	return tide_sideline_remove(&scheduler->sidelines[TIDE_LANE_OF(priority)], node);
}

bool tide_scheduler_pop_aside(struct tide_scheduler *scheduler, struct tide_item *item)
{
	struct tide_spawns *spawns = &scheduler->spawns;
	struct tide_job *job = tide_tenants_pop_any(&scheduler->tenants);
	struct tide_spawner *spawner;

	for (int lane = 0; !job && lane < TIDE_LANES; lane++) {
		if (tide_sideline_pop(&scheduler->sidelines[lane], item))
			return true;
		while (!job && (spawner = tide_spawns_find(spawns, NULL, lane)))
			job = tide_spawns_pop(spawns, spawner, lane, false);
	}
	if (job)
		*item = tide_job_item(job);
	return job != NULL;
}

static bool bury_if_dead(struct tide_item item, void *scheduler)
{
	struct tide_job *job = tide_job_of(item);

	if (!job || atomic_load(&job->phase) == TIDE_QUEUED)
		return false;
	bury(scheduler, job);
	return true;
}

/* Of those that have no tenant. */
static bool others_have_task(struct tide_scheduler *scheduler, int lane)
{
	struct tide_store *store = store_of(scheduler, lane);

	return (store && (!tide_store_is_empty(store) ||
			  (tide_spawns_are_about(&scheduler->spawns) &&
			   tide_spawns_find(&scheduler->spawns, NULL, lane)))) ||
	       tide_sideline_has_any(&scheduler->sidelines[lane]);
}

static bool lane_has_task(struct tide_scheduler *scheduler, int lane)
{
	return others_have_task(scheduler, lane) ||
	       tide_tenants_have_task(&scheduler->tenants, lane);
}

bool tide_scheduler_any_lane_has_task(struct tide_scheduler *scheduler)
{
	if (tide_scheduler_is_paused(scheduler))
		return false;
	for (int lane = 0; lane < TIDE_LANES; lane++) {
		if (lane_has_task(scheduler, lane))
			return true;
	}
	return false;
}

/* Dead jobs are passed over here, or they would use up a lane's turn. */
static bool pop_live(struct tide_scheduler *scheduler, int lane, struct tide_item *item)
{
	struct tide_store *store = store_of(scheduler, lane);

	if (!store || (lane != TIDE_NORMAL_LANE && tide_store_is_empty(store)))
		return false;
	while (tide_store_take(store, item)) {
		if (!bury_if_dead(*item, scheduler))
			return true;
	}
	return false;
}

/* The store and the sideline take turns. */
static bool pop_submitted(struct tide_scheduler *scheduler, struct tide_turns *turns, int lane,
			  struct tide_item *item)
{
	struct tide_sideline *sideline = &scheduler->sidelines[lane];

	if (!(turns->sideline_first[lane] && tide_sideline_pop(sideline, item))) {
		turns->sideline_first[lane] = true;
		if (pop_live(scheduler, lane, item))
			return true;
		if (!tide_sideline_pop(sideline, item))
			return false;
	}
	turns->sideline_first[lane] = false;
	return true;
}

/* A lane that has had a spawn has a store too. */
static bool pop_of_others(struct tide_scheduler *scheduler, struct tide_turns *turns, int lane,
			  struct tide_item *item)
{
	unsigned int take;
	struct tide_job *job;

	if (!store_of(scheduler, lane) ||
	    (!turns->spawns.is_engaged && !tide_spawns_are_about(&scheduler->spawns)))
		return pop_submitted(scheduler, turns, lane, item);
	take = ++turns->takes_beside_spawns[lane] % TAKES_FOR_A_TURN;
	if (!take && pop_submitted(scheduler, turns, lane, item))
		return true;
	job = tide_spawns_next(&scheduler->spawns, &turns->spawns, &turns->spawn_turns[lane], lane,
			       take == TAKES_FOR_A_TURN / 2);
	if (!job) {
		turns->takes_beside_spawns[lane] = 0;
		return pop_submitted(scheduler, turns, lane, item);
	}
	*item = tide_job_item(job);
	return true;
}

static bool pop_of_tenant(struct tide_scheduler *scheduler, struct tide_turns *turns, int lane,
			  bool may_yield, struct tide_item *item)
{
	struct tide_job *job = NULL;

	if (tide_tenants_have_task(&scheduler->tenants, lane))
		job = tide_tenants_next(&scheduler->tenants, &turns->charge, &turns->spawns, lane,
					may_yield && others_have_task(scheduler, lane));
	if (job)
		*item = tide_job_item(job);
	return job != NULL;
}

static bool pop_lane(struct tide_scheduler *scheduler, struct tide_turns *turns, int lane,
		     struct tide_item *item)
{
	turns->passed_over[lane] = 0;
	return pop_of_tenant(scheduler, turns, lane, true, item) ||
	       pop_of_others(scheduler, turns, lane, item) ||
	       pop_of_tenant(scheduler, turns, lane, false, item);
}

/* The lane that it came from, or -1. */
static int pop_in_turn(struct tide_scheduler *scheduler, struct tide_turns *turns,
		       struct tide_item *item)
{
	for (int lane = TIDE_NORMAL_LANE; lane >= 0; lane--) {
		if (turns->passed_over[lane] >= MOST_PASSED_OVER &&
		    pop_lane(scheduler, turns, lane, item))
			return lane;
	}
	for (int lane = TIDE_LANES - 1; lane >= 0; lane--) {
		if (pop_lane(scheduler, turns, lane, item))
			return lane;
	}
	return -1;
}

static bool is_spawn(struct tide_item item)
{
	return tide_job_of(item) && tide_job_of(item)->is_spawn;
}

static bool pop_by_priority(struct tide_scheduler *scheduler, struct tide_turns *turns,
			    struct tide_item *item)
{
	int taken = tide_scheduler_is_paused(scheduler) ? -1 : pop_in_turn(scheduler, turns, item);

	if (turns->charge.tenant && (taken < 0 || !turns->charge.is_new))
		tide_tenants_settle(&scheduler->tenants, &turns->charge);
	turns->charge.is_new = false;
	if (taken < 0)
		return false;
	for (int lane = 0; lane <= TIDE_NORMAL_LANE; lane++) {
		if (lane != taken && lane_has_task(scheduler, lane))
			turns->passed_over[lane]++;
		else
			turns->passed_over[lane] = 0;
	}
	return true;
}

bool tide_scheduler_pop_any_lane(struct tide_scheduler *scheduler, struct tide_turns *turns,
				 struct tide_item *item)
{
	bool found = tide_scheduler_uses(scheduler, TIDE_USES_LANES)
			     ? pop_by_priority(scheduler, turns, item)
			     : pop_of_others(scheduler, turns, TIDE_NORMAL_LANE, item);

	/* So that others need not look through the spawners at each take. */
	if (turns->spawns.is_engaged && (!found || !is_spawn(*item)) &&
	    !tide_spawner_ready(turns->spawns.spawner))
		tide_spawns_disengage(&scheduler->spawns, &turns->spawns);
	return found;
}

bool tide_scheduler_claim(struct tide_scheduler *scheduler, struct tide_item item,
			  enum tide_phase phase)
{
	struct tide_job *job = tide_job_of(item);

	if (!job || claim_job(scheduler, job, phase))
		return true;
	bury(scheduler, job);
	return false;
}

bool tide_scheduler_evict(struct tide_scheduler *scheduler, int most, size_t held,
			  struct tide_tenant *asker, struct tide_item *item)
{
	struct tide_job *job;

	while (tide_scheduler_uses(scheduler, TIDE_USES_LANES) &&
	       (job = tide_tenants_evict(&scheduler->tenants, TIDE_LANE_OF(most), held))) {
		*item = tide_job_item(job);
		if (tide_scheduler_claim(scheduler, *item, TIDE_ENDED))
			return true;
	}
	if (asker && !tide_tenants_others_hold_more(&scheduler->tenants, asker, held))
		return false;
	for (int lane = 0; lane <= TIDE_LANE_OF(most); lane++) {
		while (pop_live(scheduler, lane, item)) {
			if (tide_scheduler_claim(scheduler, *item, TIDE_ENDED))
				return true;
		}
	}
	return false;
}

void tide_scheduler_extract(struct tide_scheduler *scheduler, struct tide_group *group,
			    struct tide_members *members, struct tide_list *claimed)
{
	struct tide_list revoked;

	tide_list_init(&revoked);
	tide_spawns_list_members(&scheduler->spawns);
	tide_members_revoke(members, tide_group_epoch(group), &revoked);
	for_each_link_safe(link, &revoked) {
		struct tide_job *job = tide_job_of_member(link);

		tide_member_unlink(link);
		tide_scheduler_note_dead(scheduler, job);
		tide_ages_remove(&scheduler->ages, job);
		tide_list_append(claimed, &job->link);
	}
}

bool tide_scheduler_claim_in_place(struct tide_scheduler *scheduler, struct tide_job *job,
				   enum tide_phase phase)
{
	if (!claim_job(scheduler, job, phase))
		return false;
	tide_scheduler_note_dead(scheduler, job);
	return true;
}

void tide_scheduler_note_dead(struct tide_scheduler *scheduler, struct tide_job *job)
{
	if (tide_job_is_for_a_store(job))
		atomic_fetch_add(&scheduler->dead, 1);
	else if (tide_tenant_job(job)
			 ? tide_tenants_remove(&scheduler->tenants, tide_tenant_job(job))
			 : tide_spawns_remove(&scheduler->spawns, job))
		tide_job_put(job);
}

bool tide_scheduler_revoke(struct tide_scheduler *scheduler, struct tide_job *job)
{
	tide_job_hold(job);
	if (tide_job_claim(job, TIDE_QUEUED, TIDE_DEAD)) {
		tide_scheduler_note_dead(scheduler, job);
		return true;
	}
	tide_job_put(job);
	return false;
}

void tide_scheduler_sweep(struct tide_scheduler *scheduler, size_t live)
{
	ptrdiff_t beyond_margin = atomic_load(&scheduler->dead) - TIDE_SWEEP_MARGIN;

	if (beyond_margin <= 0 || (size_t)beyond_margin <= live)
		return;
	for (int lane = 0; lane < TIDE_LANES; lane++) {
		struct tide_store *store = store_of(scheduler, lane);

		if (store && live > MOST_SWEPT_AT_ONCE)
			tide_store_sweep_step(store, bury_if_dead, scheduler);
		else if (store)
			tide_store_sweep(store, bury_if_dead, scheduler);
	}
}
