// SPDX-License-Identifier: MIT
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/strand.hpp>
#include <asio/thread_pool.hpp>
#include <asio/version.hpp>
#include <chrono>
#include <cstdio>
#include <vector>

#include "subjects/subject.h"

/* Naming the executor's type spares each call the type erasure of any_io_executor. */
using executor = asio::thread_pool::executor_type;
using strands = std::vector<asio::strand<executor>>;
using steady_clock = std::chrono::steady_clock;
using steady_timer =
	asio::basic_waitable_timer<steady_clock, asio::wait_traits<steady_clock>, executor>;

static executor executor_of(void *pool)
{
	return static_cast<asio::thread_pool *>(pool)->get_executor();
}

static const char *version() noexcept
{
	static char text[16];

	snprintf(text, sizeof(text), "%d.%d.%d", ASIO_VERSION / 100000, ASIO_VERSION / 100 % 1000,
		 ASIO_VERSION % 100);
	return text;
}

const struct subject subject = {
	"peer", version(),
	"asio::post() to a thread_pool, or to a strand for each key; steady_timer"
};

const pool_abilities pool_can = []() noexcept {
	pool_abilities can{};

	can.deep_backlog = true;
	return can;
}();

void *pool_create(const pool_settings *settings)
{
	return new asio::thread_pool(settings->workers);
}

void pool_submit(void *pool, void *token)
{
	asio::post(*static_cast<asio::thread_pool *>(pool), [token] { task_run(token); });
}

void pool_destroy(void *pool)
{
	auto *threads = static_cast<asio::thread_pool *>(pool);

	threads->join();
	delete threads;
}

void *keys_create(void *pool, size_t count)
{
	auto *all = new strands;

	all->reserve(count);
	while (all->size() < count)
		all->emplace_back(executor_of(pool));
	return all;
}

void keys_submit(void *keys, size_t key, void *token)
{
	asio::post((*static_cast<strands *>(keys))[key], [token] { task_run(token); });
}

void keys_destroy(void *keys)
{
	delete static_cast<strands *>(keys);
}

void *timers_create(void *pool)
{
	return new steady_timer(executor_of(pool));
}

void timers_arm(void *timers, int64_t delay, void *token)
{
	auto &timer = *static_cast<steady_timer *>(timers);

	timer.expires_after(std::chrono::nanoseconds(delay));
	timer.async_wait([token](const asio::error_code &cancelled) {
		if (!cancelled)
			task_run(token);
	});
}

void timers_destroy(void *timers)
{
	delete static_cast<steady_timer *>(timers);
}
