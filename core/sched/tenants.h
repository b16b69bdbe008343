/* SPDX-License-Identifier: MIT */
/*
 * The tenants that have tasks: how many places each holds, and its ready tasks, which are kept here in
 * place of a store or a spawner. A tenant exists only while a task or a submit refers to it.
 */
#ifndef TIDE_TENANTS_H
#define TIDE_TENANTS_H

#include "sched/spawns.h"
#include "sched/tenant_usage.h"
#include "task/table.h"

/* A tenant's part in one priority. tenant_order.h explains the times. */
struct tide_share_of_time {
	struct tide_timer rank;		  /* in the heap, while it has a ready task */
	struct tide_list spawns, submits; /* oldest first */
	size_t spawn_count;
	int64_t used, expected;
	int64_t oldest_spawn_due; /* for a turn */
	unsigned int takes;
};

/* Under the tenants' lock, unless it says otherwise. */
struct tide_tenant {
	struct tide_entry entry;
	_Atomic size_t refs;   /* no lock, but the last is dropped under it */
	_Atomic size_t places; /* also read with none */
	struct tide_timer rank_by_places;
	uint32_t weight;
	unsigned int running; /* tasks that workers have taken, and not yet charged for */
	int64_t last_charged; /* or when the first of those was taken */
	int64_t usual_time;   /* of one */
	struct tide_share_of_time shares[TIDE_PRIORITIES];
};

/* Under the lock. The atomics are also read with none. */
struct tide_tenants {
	TIDE_OWN_LINE struct tide_lock lock;
	_Atomic size_t ready[TIDE_PRIORITIES];
	struct tide_table table;
	struct tide_heap by_time[TIDE_PRIORITIES]; /* the least first */
	int64_t newcomers_start_at[TIDE_PRIORITIES];
	struct tide_heap by_places; /* the most first */
	size_t places;		    /* of all */
	struct tide_tenant others;  /* stands for the tasks that have none, and is in no heap */
	struct tide_usage usage;
	struct tide_spawns *spawns; /* constant */
};

void tide_tenants_init(struct tide_tenants *tenants, struct tide_spawns *spawns);
void tide_tenants_destroy(struct tide_tenants *tenants);

/* With a reference. NULL for lack of memory. */
struct tide_tenant *tide_tenant_get(struct tide_tenants *tenants, uint64_t number);
void tide_tenant_put(struct tide_tenants *tenants, struct tide_tenant *tenant);
void tide_tenant_put_locked(struct tide_tenants *tenants, struct tide_tenant *tenant);

void tide_tenant_set_weight(struct tide_tenants *tenants, struct tide_tenant *tenant,
			    uint32_t weight);

/* The rest are for a job that has a tenant. */
void tide_tenants_count_place(struct tide_tenants *tenants, struct tide_large_job *large);

/* It takes over the task's reference, unless the job has been claimed meanwhile and this is false. */
bool tide_tenants_push(struct tide_tenants *tenants, struct tide_large_job *large);

/* As tide_spawns_remove(). The second needs the lock, and the job to be queued. */
bool tide_tenants_remove(struct tide_tenants *tenants, struct tide_large_job *large);
void tide_tenants_unlink(struct tide_tenants *tenants, struct tide_large_job *large);

/* Before its place is freed. */
void tide_tenants_end(struct tide_tenants *tenants, struct tide_large_job *large);

/*
 * Pop the oldest submit of the lowest lane up to @most, of the tenant that holds the most. NULL if it
 * has none, or if the tasks with no tenant hold more of the @held places.
 */
struct tide_job *tide_tenants_evict(struct tide_tenants *tenants, int most, size_t held);

/* Whether the tasks with no tenant have more of the @held places than @tenant has. */
bool tide_tenants_others_hold_more(struct tide_tenants *tenants, struct tide_tenant *tenant,
				   size_t held);

/* Pop any job, or NULL. */
struct tide_job *tide_tenants_pop_any(struct tide_tenants *tenants);

/* Returns how many rows. */
size_t tide_tenants_describe(struct tide_tenants *tenants,
			     struct tide_tenant_info rows[TIDE_TENANTS_SHOWN]);

/* After a change of its times or its tasks. It needs the lock. */
void tide_tenant_rank(struct tide_tenants *tenants, struct tide_tenant *tenant, int lane);

/* The tenant that is first in a lane's heap, or NULL. It needs the lock. */
struct tide_tenant *tide_tenants_first(struct tide_tenants *tenants, int lane);

static inline struct tide_large_job *tide_job_of_tenant_link(struct tide_list *link)
{
	return tide_container_of(link, struct tide_large_job, tenant_link);
}

static inline bool tide_tenants_have_task(struct tide_tenants *tenants, int lane)
{
	return atomic_load(&tenants->ready[lane]) != 0;
}

#endif
