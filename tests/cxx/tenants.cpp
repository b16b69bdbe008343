/* SPDX-License-Identifier: MIT */
/* options::tenant(), by each way of starting a task. */
#include "support.hpp"

/* Its row, or zeroes. A tenant has a weight only while it has a task. */
static tide_tenant_info row_of(tide::pool &pool, uint64_t tenant)
{
	tide_tenant_info rows[TIDE_TENANTS_SHOWN] = { TIDE_TENANT_INFO_INIT };
	std::size_t count = TIDE_TENANTS_SHOWN;

	CHECK(tide_pool_tenants(pool.native(), rows, &count) == 0);
	while (count--) {
		if (rows[count].tenant == tenant)
			return rows[count];
	}
	return TIDE_TENANT_INFO_INIT;
}

TEST(a_task_has_its_tenant_and_weight)
{
	tide::pool pool;
	auto look = [&] { return row_of(pool, 7); };
	tide_tenant_info row = pool.submit(tide::options().tenant(7), look).get();

	CHECK(row.places == 1 && row.weight == 1);
	row = pool.submit(tide::options().tenant(7, 3), look).get();
	CHECK(row.places == 1 && row.weight == 3);
}

TEST(a_spawn_hands_its_tenant_to_what_it_submits)
{
	tide::pool pool;
	auto look = [&] { return row_of(pool, 7); };
	auto submit_and_look = [&] { return pool.submit(look).get(); };
	tide_tenant_info row = pool.spawn(tide::options().tenant(7, 5), submit_and_look).get();

	CHECK(row.places == 1 && row.weight == 5);
}

TEST(a_post_and_a_scope_have_theirs)
{
	tide::pool pool;
	tide::scope scope(pool);
	tide_tenant_info posted = {}, scoped = {};
	latch looked;

	pool.post(tide::options().tenant(7, 2), [&] {
		posted = row_of(pool, 7);
		looked.open();
	});
	looked.wait();
	scope.spawn(tide::options().tenant(8, 4),
		    [&] { scoped = pool.submit([&] { return row_of(pool, 8); }).get(); });
	scope.wait();
	CHECK(posted.weight == 2 && scoped.weight == 4);
}
