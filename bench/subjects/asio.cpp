// SPDX-License-Identifier: MIT
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <asio/version.hpp>

#include "subjects/subject.h"

#define TEXT_OF(macro) TEXT(macro)
#define TEXT(number) #number

const struct subject subject = { "peer", TEXT_OF(ASIO_VERSION), "asio::post() to a thread_pool" };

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
