/* SPDX-License-Identifier: MIT */
/* A coroutine that sleeps and waits without holding a worker. It needs C++20. */
#include <cstdio>

#include <tidepool.hpp>

using namespace std::chrono_literals;

static tide::future<int> answer(tide::pool_ref pool)
{
	co_await pool.schedule(tide::options().delay(1ms)); // from here on, a task of the pool
	int six = co_await pool.spawn([] { return 6; });
	co_return six * 7;
}

int main()
try {
	tide::pool pool;

	std::printf("%d\n", answer(pool).get());
} catch (const std::exception &error) {
	std::fprintf(stderr, "%s\n", error.what());
	return 1;
}
