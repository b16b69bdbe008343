/* SPDX-License-Identifier: MIT */
/* Shorthand for the cases about tenants. */
#ifndef TEST_TENANT_ROWS_H
#define TEST_TENANT_ROWS_H

#include "shorthand.h"

/* Its row in tide_pool_tenants(), or zeroes. */
static inline struct tide_tenant_info tenant_row(uint64_t tenant)
{
	struct tide_tenant_info rows[TIDE_TENANTS_SHOWN] = { TIDE_TENANT_INFO_INIT };
	size_t count = ARRAY_SIZE(rows);

	CHECK_OK(tide_pool_tenants(pool, rows, &count));
	CHECK_LE(count, ARRAY_SIZE(rows));
	while (count--) {
		if (rows[count].tenant == tenant)
			return rows[count];
	}
	return (struct tide_tenant_info)TIDE_TENANT_INFO_INIT;
}

static inline void spawn_task(struct tide_task task)
{
	CHECK_OK(tide_spawn(pool, &task, NULL));
}

static inline void submit_times(size_t count, struct tide_task task)
{
	while (count--)
		SUBMIT(task);
}

#endif
