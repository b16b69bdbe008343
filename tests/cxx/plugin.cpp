// SPDX-License-Identifier: MIT
/* Its static initialiser waits for a task that posts, while dlopen() holds the loader's lock. */
#include <tidepool.hpp>

static int add_up() noexcept
try {
	std::atomic<int> sum{ 0 };
	{
		tide::pool pool(2);
		tide::scope tasks(pool);

		pool.submit([&] { pool.post([&sum, more = 20L] { sum += int(more); }); }).wait();
		tasks.spawn([&] { sum += 1; });
		sum += pool.spawn([] { return 20; }).then([](int n) { return n + 1; }).get();
	}
	return sum;
} catch (...) {
	return -1;
}

extern "C" {
int plugin_answer = add_up();
}
