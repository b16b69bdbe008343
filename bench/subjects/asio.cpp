// SPDX-License-Identifier: MIT
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <asio/version.hpp>
#include <cstdio>

#include "subjects/subject.h"

static const char *version() noexcept
{
	static char text[16];

	snprintf(text, sizeof(text), "%d.%d.%d", ASIO_VERSION / 100000, ASIO_VERSION / 100 % 1000,
		 ASIO_VERSION % 100);
	return text;
}

const struct subject subject = { "peer", version(), "asio::post() to a thread_pool" };

const pool_abilities pool_can = []() noexcept {
	pool_abilities can{};

	can.nested = can.deep_backlog = true;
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
