/* SPDX-License-Identifier: MIT */
/* The pool's torture: reading its labels, its tenants and its dump while everything else goes on. */
#include <fcntl.h>
#include <unistd.h>

#include "play.h"

void read_labels(void)
{
	struct tide_label_info first = TIDE_LABEL_INFO_INIT, then = TIDE_LABEL_INFO_INIT;
	size_t count = 1;

	CHECK_OK(tide_pool_labels(pool, &first, &count));
	if (!count)
		return;
	CHECK_EQ(count, 1);
	CHECK_OK(tide_pool_labels(pool, &then, &count));
	CHECK(then.label && then.label == first.label);
	CHECK_GE(then.completed, first.completed);
	CHECK_GE(then.dropped, first.dropped);
	CHECK_GE(then.run_time, first.run_time);
	CHECK_GE(then.longest_run, first.longest_run);
}

/* Returns the places that the listed ones hold. */
static size_t list_tenants(void)
{
	struct tide_tenant_info tenants[TIDE_TENANTS_SHOWN] = { TIDE_TENANT_INFO_INIT };
	const size_t by_places = TIDE_TENANTS_SHOWN / 2;
	size_t count = ARRAY_SIZE(tenants), places = 0;

	CHECK_OK(tide_pool_tenants(pool, tenants, &count));
	CHECK_LE(count, ARRAY_SIZE(tenants));
	for (size_t i = 0; i < count; i++) {
		CHECK(tenants[i].tenant && tenants[i].recent_time >= 0);
		CHECK(tenants[i].weight || !tenants[i].places);
		/* The first half are in order, and the rest hold no more than the last of those. */
		CHECK(!i ||
		      tenants[i].places <= tenants[(i < by_places ? i : by_places) - 1].places);
		places += tenants[i].places;
	}
	return places;
}

void read_tenants(void)
{
	CHECK_LE(list_tenants(), TICKETS);
}

void check_tenants_at_rest(void)
{
	CHECK_EQ(list_tenants(), 0);
}

void take_a_dump(void)
{
	int nowhere = open("/dev/null", O_WRONLY);

	CHECK_OK(tide_pool_dump(pool, nowhere));
	close(nowhere);
}
