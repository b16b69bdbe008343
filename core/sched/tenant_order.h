/* SPDX-License-Identifier: MIT */
/*
 * Which tenant a worker serves next, within one priority: the one that has had the least of the
 * workers' time, over its weight.
 *
 * A tenant is charged for all the time from a worker's take of its task until that worker's next
 * take, so what the task runs inside its waits is charged once. Until then it is charged what is
 * expected, or every free worker would pick the same tenant. One that was idle starts level with those
 * that are being served. The tasks that have no tenant count as one, but stay where they are.
 */
#ifndef TIDE_TENANT_ORDER_H
#define TIDE_TENANT_ORDER_H

#include "sched/tenants.h"

/* One worker's. It starts zeroed. */
struct tide_charge {
	struct tide_tenant *tenant; /* whose task it has taken, with a reference; or NULL */
	int64_t since, expected;
	int lane;
	bool is_new; /* made by the take in progress */
};

/*
 * Settle the worker's last charge, and pop a job with the task's reference. NULL if there is none, or
 * if @others_have_task and it is their turn.
 */
struct tide_job *tide_tenants_next(struct tide_tenants *tenants, struct tide_charge *charge,
				   struct tide_own_spawns *own, int lane, bool others_have_task);

/* For a worker that has a charge, and goes on to no tenant's task. */
void tide_tenants_settle(struct tide_tenants *tenants, struct tide_charge *charge);

#endif
