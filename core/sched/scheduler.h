/* SPDX-License-Identifier: MIT */
/*
 * Which ready task is next. The scheduler knows nothing of places or workers.
 *
 * Each priority has a lane: spawns, and then a store beside a sideline for work items. Tenants keep
 * their own. A pool that uses no spawn, tenant, priority, work item or pause only ever looks at the store of the normal lane.
 *
 * A store cannot give up an item from its middle, so a job that is cancelled, or run by its waiter,
 * stays there as a dead one. Whoever pops a job therefore has to claim it.
 */
#ifndef TIDE_SCHEDULER_H
#define TIDE_SCHEDULER_H

#include "sched/ages.h"
#include "sched/sideline.h"
#include "sched/spawn_order.h"
#include "sched/tenant_order.h"
#include "sync/store.h"
#include "task/group.h"

#define TIDE_LANES TIDE_PRIORITIES
#define TIDE_LANE_OF(priority) ((priority)-TIDE_PRIORITY_LOW)
#define TIDE_NORMAL_LANE TIDE_LANE_OF(TIDE_PRIORITY_NORMAL)

/* A sweep visits every item, so it waits for enough dead ones to pay for that. */
#define TIDE_SWEEP_MARGIN 64

#define TIDE_USES_SPAWNS 1U
#define TIDE_USES_LANES 2U /* priorities, tenants, work items or a pause */

/* A worker's own memory of what it has taken, by which nothing starves. It starts zeroed. */
struct tide_turns {
	unsigned int passed_over[TIDE_LANES]; /* takes in a row, while the lane had a task */
	bool sideline_first[TIDE_LANES];
	unsigned int takes_beside_spawns[TIDE_LANES];
	struct tide_spawn_turn spawn_turns[TIDE_LANES];
	struct tide_own_spawns spawns;
	struct tide_charge charge;
};

/* Atomic, with no lock. */
struct tide_scheduler {
	TIDE_OWN_LINE struct tide_store *_Atomic stores[TIDE_LANES]; /* each set once */
	_Atomic unsigned int uses; /* TIDE_USES_ flags, each set for good before it matters */
	_Atomic bool paused;
	_Atomic size_t places; /* the last advice to the stores */

	TIDE_OWN_LINE struct tide_ages ages;
	_Atomic ptrdiff_t dead; /* counted after the fact, so it may be below 0 */

	TIDE_OWN_LINE struct tide_sideline sidelines[TIDE_LANES];

	struct tide_spawns spawns;
	struct tide_tenants tenants;
};

/* Returns 0 or -ENOMEM. */
int tide_scheduler_init(struct tide_scheduler *scheduler);

/* Only dead jobs may be left. */
void tide_scheduler_destroy(struct tide_scheduler *scheduler);

/* Give back storage beyond what so many tasks need. Calls must not overlap. */
void tide_scheduler_fit(struct tide_scheduler *scheduler, size_t places);

/* Before the first task of a priority. Returns 0 or -ENOMEM. */
int tide_scheduler_open_lane(struct tide_scheduler *scheduler, int priority);

void tide_scheduler_set_paused(struct tide_scheduler *scheduler, bool paused);

/* Returns 0, or -ENOMEM with nothing changed. The caller then wakes a worker. */
int tide_scheduler_push_job(struct tide_scheduler *scheduler, struct tide_job *job);

/* For a new job that its store had no memory for. -ENOMEM, or 0 if it has been claimed anyway. */
int tide_scheduler_turn_away(struct tide_scheduler *scheduler, struct tide_job *job);

static inline struct tide_store *tide_scheduler_store(struct tide_scheduler *scheduler,
						      int priority)
{
	return atomic_load(&scheduler->stores[TIDE_LANE_OF(priority)]);
}

/* For a spawn or a tenant's job that has been ready before, or parked. As tide_spawns_push(). */
bool tide_scheduler_push_again(struct tide_scheduler *scheduler, struct tide_spawner *spawner,
			       struct tide_job *job);

/* This one cannot fail, takes no lock, and ends in a full barrier. */
void tide_scheduler_push_aside(struct tide_scheduler *scheduler, struct tide_side_node *node,
			       int priority);

/* Undo that, if it is still there. */
bool tide_scheduler_remove_aside(struct tide_scheduler *scheduler, struct tide_side_node *node,
				 int priority);

/* Pop from any sideline, spawner or tenant, even while paused. False if there is none. */
bool tide_scheduler_pop_aside(struct tide_scheduler *scheduler, struct tide_item *item);

/* Move a popped item to @phase. False if it was dead, and is now forgotten. */
bool tide_scheduler_claim(struct tide_scheduler *scheduler, struct tide_item item,
			  enum tide_phase phase);

/*
 * Pop and claim the oldest submit of the lowest priority, to drop it: of the tenant that has the most of
 * the @held places, if it can. Failing that it has no tenant, unless @asker, which may be NULL, holds
 * as many as those. False if none is up to @most.
 */
bool tide_scheduler_evict(struct tide_scheduler *scheduler, int most, size_t held,
			  struct tide_tenant *asker, struct tide_item *item);

/* Revoke those of its ready @members that @group has cancelled, and append them to @claimed. */
void tide_scheduler_extract(struct tide_scheduler *scheduler, struct tide_group *group,
			    struct tide_members *members, struct tide_list *claimed);

/*
 * The caller has moved a queued job to TIDE_DEAD. The store keeps the task's reference, and whoever
 * pops or removes the job drops that, so the caller needs one of its own from before the move.
 */
void tide_scheduler_note_dead(struct tide_scheduler *scheduler, struct tide_job *job);

/* All of that, for a job that has yet to end. With true, the caller has a reference to drop it by. */
bool tide_scheduler_revoke(struct tide_scheduler *scheduler, struct tide_job *job);

/* The same, to @phase, for a caller whose own reference stands in for the task's if it succeeds. */
bool tide_scheduler_claim_in_place(struct tide_scheduler *scheduler, struct tide_job *job,
				   enum tide_phase phase);

/* Remove dead jobs from the stores, if they outnumber the @live tasks: all, or of many some. */
void tide_scheduler_sweep(struct tide_scheduler *scheduler, size_t live);

bool tide_scheduler_pop_any_lane(struct tide_scheduler *scheduler, struct tide_turns *turns,
				 struct tide_item *item);
bool tide_scheduler_any_lane_has_task(struct tide_scheduler *scheduler);

static inline bool tide_scheduler_is_paused(struct tide_scheduler *scheduler)
{
	return atomic_load(&scheduler->paused);
}

/* If not, a sweep would do nothing. */
static inline bool tide_scheduler_has_many_dead(struct tide_scheduler *scheduler)
{
	return atomic_load(&scheduler->dead) > TIDE_SWEEP_MARGIN;
}

static inline bool tide_scheduler_uses(struct tide_scheduler *scheduler, unsigned int flag)
{
	return atomic_load(&scheduler->uses) & flag;
}

/* Before the first spawn or tenant. */
static inline void tide_scheduler_use(struct tide_scheduler *scheduler, unsigned int flag)
{
	if (!tide_scheduler_uses(scheduler, flag))
		atomic_fetch_or(&scheduler->uses, flag);
}

/* Only the last step of a push. A spawn goes to @home, if set. False if the store has no memory. */
static inline bool tide_scheduler_enqueue(struct tide_scheduler *scheduler,
					  struct tide_spawner *home, struct tide_job *job)
{
	if (tide_likely(tide_job_is_for_a_store(job)))
		return !tide_store_put(tide_scheduler_store(scheduler, job->priority),
				       tide_job_item(job));
	tide_scheduler_push_again(scheduler, home ? home : &scheduler->spawns.shared, job);
	return true;
}

/* False if there is none. A pause may begin meanwhile, so the caller looks for that afterwards. */
static inline bool tide_scheduler_pop(struct tide_scheduler *scheduler, struct tide_turns *turns,
				      struct tide_item *item)
{
	if (tide_unlikely(atomic_load(&scheduler->uses)))
		return tide_scheduler_pop_any_lane(scheduler, turns, item);
	return tide_store_take(tide_scheduler_store(scheduler, TIDE_PRIORITY_NORMAL), item);
}

/* Whether a pop is worth trying. It writes nothing, so idle workers can poll it. */
static inline bool tide_scheduler_has_task(struct tide_scheduler *scheduler)
{
	if (tide_unlikely(atomic_load(&scheduler->uses)))
		return tide_scheduler_any_lane_has_task(scheduler);
	return !tide_store_is_empty(tide_scheduler_store(scheduler, TIDE_PRIORITY_NORMAL));
}

#endif
