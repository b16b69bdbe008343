/* SPDX-License-Identifier: MIT */
#include "sched/tenant_order.h"

/* As for tasks with no tenant: one take in so many goes to its submits first. */
#define TAKES_FOR_A_SUBMIT 64

/* How long its oldest spawn is passed over. Longer for each that waits, since a turn may add more. */
#define OLDEST_SPAWN_WAITS TIDE_MS(5)
#define AND_FOR_EACH 10000

static void settle_locked(struct tide_tenants *tenants, struct tide_charge *charge, int64_t now)
{
	struct tide_tenant *tenant = charge->tenant;
	int64_t time = now > charge->since ? now - charge->since : 1;
	struct tide_share_of_time *share;

	if (!tenant)
		return;
	share = &tenant->shares[charge->lane];
	share->used += time / tenant->weight + 1;
	share->expected -= charge->expected;
	tenant->usual_time += (time - tenant->usual_time) / 4;
	tenant->last_charged = now;
	tenant->running--;
	tide_tenant_rank(tenants, tenant, charge->lane);
	tide_usage_decay(&tenants->usage, now);
	if (tenant != &tenants->others)
		tide_usage_add(&tenants->usage, tenant->entry.number, time);
	tide_tenant_put_locked(tenants, tenant);
	charge->tenant = NULL;
}

void tide_tenants_settle(struct tide_tenants *tenants, struct tide_charge *charge)
{
	int64_t now = tide_now();

	tide_lock(&tenants->lock);
	settle_locked(tenants, charge, now);
	tide_unlock(&tenants->lock);
}

/* If none of its running tasks has ended for a while, they are longer than its usual ones. */
static int64_t expected_time(const struct tide_tenant *tenant, int64_t now)
{
	int64_t by_silence = (now - tenant->last_charged) * tenant->running;

	return by_silence > tenant->usual_time ? by_silence : tenant->usual_time;
}

static void begin_charge(struct tide_tenants *tenants, struct tide_charge *charge,
			 struct tide_tenant *tenant, int lane, int64_t now)
{
	struct tide_share_of_time *share = &tenant->shares[lane];

	*charge =
		(struct tide_charge){ tenant, now, expected_time(tenant, now) / tenant->weight + 1,
				      lane, true };
	atomic_fetch_add(&tenant->refs, 1);
	if (!tenant->running++)
		tenant->last_charged = now;
	share->expected += charge->expected;
	if (share->used > tenants->newcomers_start_at[lane])
		tenants->newcomers_start_at[lane] = share->used;
}

static bool is_turn_of_others(struct tide_tenants *tenants, const struct tide_share_of_time *rival,
			      int lane)
{
	struct tide_share_of_time *share = &tenants->others.shares[lane];

	if (!share->expected && share->used < tenants->newcomers_start_at[lane])
		share->used = tenants->newcomers_start_at[lane];
	return share->used + share->expected < rival->used + rival->expected;
}

static struct tide_list *next_of_share(struct tide_share_of_time *share, int64_t now)
{
	bool is_due = share->oldest_spawn_due && now >= share->oldest_spawn_due;

	if (!share->spawn_count ||
	    (++share->takes % TAKES_FOR_A_SUBMIT == 0 && !tide_list_is_empty(&share->submits)))
		return share->submits.next;
	if (is_due || !share->oldest_spawn_due)
		share->oldest_spawn_due =
			now + OLDEST_SPAWN_WAITS + AND_FOR_EACH * (int64_t)share->spawn_count;
	return is_due ? share->spawns.next : share->spawns.prev;
}

struct tide_job *tide_tenants_next(struct tide_tenants *tenants, struct tide_charge *charge,
				   struct tide_own_spawns *own, int lane, bool others_have_task)
{
	struct tide_large_job *large = NULL;
	struct tide_tenant *tenant;
	int64_t now = tide_now();

	tide_lock(&tenants->lock);
	settle_locked(tenants, charge, now);
	tenant = tide_tenants_first(tenants, lane);
	if (tenant && others_have_task && is_turn_of_others(tenants, &tenant->shares[lane], lane)) {
		begin_charge(tenants, charge, &tenants->others, lane, now);
	} else if (tenant) {
		large = tide_job_of_tenant_link(next_of_share(&tenant->shares[lane], now));
		if (large->job.is_spawn)
			tide_spawns_engage(tenants->spawns, own);
		begin_charge(tenants, charge, tenant, lane, now);
		tide_tenants_unlink(tenants, large);
	}
	tide_unlock(&tenants->lock);
	return large ? &large->job : NULL;
}
