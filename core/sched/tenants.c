/* SPDX-License-Identifier: MIT */
#include "sched/tenants.h"

#define SHOWN_BY_PLACES (TIDE_TENANTS_SHOWN / 2)

static void tenant_init(struct tide_tenant *tenant)
{
	tenant->weight = 1;
	for (int lane = 0; lane < TIDE_PRIORITIES; lane++) {
		tide_list_init(&tenant->shares[lane].spawns);
		tide_list_init(&tenant->shares[lane].submits);
	}
}

void tide_tenants_init(struct tide_tenants *tenants, struct tide_spawns *spawns)
{
	tide_table_init(&tenants->table, sizeof(struct tide_tenant), 1);
	tenant_init(&tenants->others);
	atomic_init(&tenants->others.refs, 1);
	tenants->spawns = spawns;
}

/* One for each priority, and then that of places. */
static struct tide_heap *nth_heap(struct tide_tenants *tenants, int index)
{
	return index < TIDE_PRIORITIES ? &tenants->by_time[index] : &tenants->by_places;
}

void tide_tenants_destroy(struct tide_tenants *tenants)
{
	tide_sanitizer_acquire(tenants);
	for (int i = 0; i <= TIDE_PRIORITIES; i++)
		tide_heap_destroy(nth_heap(tenants, i));
	tide_table_destroy(&tenants->table);
}

static struct tide_tenant *add_tenant(struct tide_tenants *tenants, uint64_t number)
{
	struct tide_tenant *tenant = NULL;
	int reserved = 0;

	while (reserved <= TIDE_PRIORITIES && tide_heap_reserve(nth_heap(tenants, reserved)))
		reserved++;
	if (reserved > TIDE_PRIORITIES)
		tenant = (struct tide_tenant *)tide_table_add(&tenants->table, number);
	if (tenant)
		tenant_init(tenant);
	while (!tenant && reserved)
		tide_heap_unreserve(nth_heap(tenants, --reserved));
	return tenant;
}

struct tide_tenant *tide_tenant_get(struct tide_tenants *tenants, uint64_t number)
{
	struct tide_tenant *tenant;

	tide_lock(&tenants->lock);
	tide_sanitizer_acquire(tenants);
	tenant = (struct tide_tenant *)tide_table_find(&tenants->table, number);
	if (!tenant)
		tenant = add_tenant(tenants, number);
	if (tenant)
		atomic_fetch_add(&tenant->refs, 1);
	tide_sanitizer_release(tenants);
	tide_unlock(&tenants->lock);
	return tenant;
}

void tide_tenant_put_locked(struct tide_tenants *tenants, struct tide_tenant *tenant)
{
	tide_assert_locked(&tenants->lock);
	if (atomic_fetch_sub(&tenant->refs, 1) > 1)
		return;
	tide_sanitizer_acquire(tenants);
	for (int i = 0; i <= TIDE_PRIORITIES; i++)
		tide_heap_unreserve(nth_heap(tenants, i));
	tide_table_remove(&tenants->table, &tenant->entry);
	tide_sanitizer_release(tenants);
}

void tide_tenant_put(struct tide_tenants *tenants, struct tide_tenant *tenant)
{
	size_t refs = atomic_load(&tenant->refs);

	while (refs > 1) {
		if (atomic_compare_exchange_weak(&tenant->refs, &refs, refs - 1))
			return;
	}
	tide_lock(&tenants->lock);
	tide_tenant_put_locked(tenants, tenant);
	tide_unlock(&tenants->lock);
}

void tide_tenant_set_weight(struct tide_tenants *tenants, struct tide_tenant *tenant,
			    uint32_t weight)
{
	tide_lock(&tenants->lock);
	tenant->weight = weight;
	tide_unlock(&tenants->lock);
}

static void add_places(struct tide_tenants *tenants, struct tide_tenant *tenant, int change)
{
	size_t places = atomic_load(&tenant->places) + (size_t)change;

	atomic_store(&tenant->places, places);
	tenants->places += (size_t)change;
	if (places)
		tide_heap_arm(&tenants->by_places, &tenant->rank_by_places, -(int64_t)places);
	else
		tide_heap_disarm(&tenants->by_places, &tenant->rank_by_places);
}

void tide_tenants_count_place(struct tide_tenants *tenants, struct tide_large_job *large)
{
	large->holds_tenant_place = true;
	tide_lock(&tenants->lock);
	add_places(tenants, large->tenant, 1);
	tide_unlock(&tenants->lock);
}

void tide_tenants_end(struct tide_tenants *tenants, struct tide_large_job *large)
{
	if (!large->holds_tenant_place) {
		tide_tenant_put(tenants, large->tenant);
		return;
	}
	tide_lock(&tenants->lock);
	add_places(tenants, large->tenant, -1);
	tide_tenant_put_locked(tenants, large->tenant);
	tide_unlock(&tenants->lock);
}

void tide_tenant_rank(struct tide_tenants *tenants, struct tide_tenant *tenant, int lane)
{
	struct tide_share_of_time *share = &tenant->shares[lane];

	tide_assert_locked(&tenants->lock);
	if (share->spawn_count || !tide_list_is_empty(&share->submits))
		tide_heap_arm(&tenants->by_time[lane], &share->rank, share->used + share->expected);
	else
		tide_heap_disarm(&tenants->by_time[lane], &share->rank);
}

struct tide_tenant *tide_tenants_first(struct tide_tenants *tenants, int lane)
{
	struct tide_timer *rank = tide_heap_first(&tenants->by_time[lane], INT64_MAX);

	return rank ? tide_container_of(tide_container_of(rank, struct tide_share_of_time, rank) -
						lane,
					struct tide_tenant, shares)
		    : NULL;
}

static int lane_of_job(const struct tide_large_job *large)
{
	return large->job.priority - TIDE_PRIORITY_LOW;
}

static void link_job(struct tide_tenants *tenants, struct tide_large_job *large)
{
	int lane = lane_of_job(large);
	struct tide_tenant *tenant = large->tenant;
	struct tide_share_of_time *share = &tenant->shares[lane];

	tide_list_append(large->job.is_spawn ? &share->spawns : &share->submits,
			 &large->tenant_link);
	if (large->job.is_spawn) {
		share->spawn_count++;
		tide_spawns_count_elsewhere(tenants->spawns, 1);
	}
	atomic_fetch_add(&tenants->ready[lane], 1);
	if (tide_timer_is_armed(&share->rank))
		return;
	/* Idleness earns no credit. */
	if (!share->expected && share->used < tenants->newcomers_start_at[lane])
		share->used = tenants->newcomers_start_at[lane];
	tide_tenant_rank(tenants, tenant, lane);
}

bool tide_tenants_push(struct tide_tenants *tenants, struct tide_large_job *large)
{
	bool is_queued;

	tide_lock(&tenants->lock);
	is_queued = atomic_load(&large->job.phase) == TIDE_QUEUED;
	if (is_queued)
		link_job(tenants, large);
	tide_unlock(&tenants->lock);
	return is_queued;
}

void tide_tenants_unlink(struct tide_tenants *tenants, struct tide_large_job *large)
{
	int lane = lane_of_job(large);
	struct tide_share_of_time *share = &large->tenant->shares[lane];

	tide_list_remove(&large->tenant_link);
	large->tenant_link.next = NULL;
	if (large->job.is_spawn) {
		if (!--share->spawn_count)
			share->oldest_spawn_due = 0;
		tide_spawns_count_elsewhere(tenants->spawns, -1);
	}
	atomic_fetch_sub(&tenants->ready[lane], 1);
	tide_tenant_rank(tenants, large->tenant, lane);
}

bool tide_tenants_remove(struct tide_tenants *tenants, struct tide_large_job *large)
{
	bool was_queued;

	tide_lock(&tenants->lock);
	was_queued = large->tenant_link.next != NULL;
	if (was_queued)
		tide_tenants_unlink(tenants, large);
	tide_unlock(&tenants->lock);
	return was_queued;
}

static struct tide_job *pop_oldest(struct tide_tenants *tenants, struct tide_list *jobs)
{
	struct tide_large_job *large =
		tide_list_is_empty(jobs) ? NULL : tide_job_of_tenant_link(jobs->next);

	if (!large)
		return NULL;
	tide_tenants_unlink(tenants, large);
	return &large->job;
}

static struct tide_tenant *tenant_by_places(struct tide_timer *rank)
{
	return rank ? tide_container_of(rank, struct tide_tenant, rank_by_places) : NULL;
}

struct tide_job *tide_tenants_evict(struct tide_tenants *tenants, int most, size_t held)
{
	struct tide_tenant *tenant;
	struct tide_job *job = NULL;

	tide_lock(&tenants->lock);
	tenant = tenant_by_places(tide_heap_first(&tenants->by_places, INT64_MAX));
	if (tenant && atomic_load(&tenant->places) >= tide_excess(held, tenants->places)) {
		for (int lane = 0; !job && lane <= most; lane++)
			job = pop_oldest(tenants, &tenant->shares[lane].submits);
	}
	tide_unlock(&tenants->lock);
	return job;
}

bool tide_tenants_others_hold_more(struct tide_tenants *tenants, struct tide_tenant *tenant,
				   size_t held)
{
	bool hold_more;

	tide_lock(&tenants->lock);
	hold_more = tide_excess(held, tenants->places) > atomic_load(&tenant->places);
	tide_unlock(&tenants->lock);
	return hold_more;
}

struct tide_job *tide_tenants_pop_any(struct tide_tenants *tenants)
{
	struct tide_job *job = NULL;

	tide_lock(&tenants->lock);
	for (int lane = 0; !job && lane < TIDE_PRIORITIES; lane++) {
		struct tide_tenant *tenant = tide_tenants_first(tenants, lane);

		if (tenant && !(job = pop_oldest(tenants, &tenant->shares[lane].submits)))
			job = pop_oldest(tenants, &tenant->shares[lane].spawns);
	}
	tide_unlock(&tenants->lock);
	return job;
}

static size_t add_row(struct tide_tenants *tenants, struct tide_tenant_info *rows, size_t count,
		      uint64_t number)
{
	struct tide_tenant *tenant = (struct tide_tenant *)tide_table_find(&tenants->table, number);

	for (size_t i = 0; i < count; i++) {
		if (rows[i].tenant == number)
			return count;
	}
	rows[count] =
		(struct tide_tenant_info){ .size = sizeof(*rows),
					   .places = tenant ? atomic_load(&tenant->places) : 0,
					   .tenant = number,
					   .recent_time = tide_usage_of(&tenants->usage, number),
					   .weight = tenant ? tenant->weight : 0 };
	return count + 1;
}

size_t tide_tenants_describe(struct tide_tenants *tenants,
			     struct tide_tenant_info rows[TIDE_TENANTS_SHOWN])
{
	struct tide_tenant *fullest[SHOWN_BY_PLACES];
	size_t count = 0, taken = 0;

	tide_lock(&tenants->lock);
	tide_usage_decay(&tenants->usage, tide_now());
	/* By taking them off the heap for a moment, however many there are. */
	while (taken < SHOWN_BY_PLACES && (fullest[taken] = tenant_by_places(tide_heap_first(
						   &tenants->by_places, INT64_MAX)))) {
		tide_heap_disarm(&tenants->by_places, &fullest[taken]->rank_by_places);
		count = add_row(tenants, rows, count, fullest[taken++]->entry.number);
	}
	for (size_t i = 0; i < taken; i++)
		add_places(tenants, fullest[i], 0);
	for (int i = 0; i < TIDE_TENANTS_SHOWN - SHOWN_BY_PLACES && tenants->usage.users[i].time;
	     i++)
		count = add_row(tenants, rows, count, tenants->usage.users[i].number);
	tide_unlock(&tenants->lock);
	return count;
}
