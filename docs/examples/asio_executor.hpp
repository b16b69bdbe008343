/* SPDX-License-Identifier: MIT */
/*
 * An Asio executor on a tidepool, for asio::post(), strands and bind_executor(). A wait for its
 * handlers is none of the pool's, so inside a task put it in a blocking region.
 */
#include <asio/execution.hpp>
#include <asio/execution_context.hpp>
#include <system_error>
#include <tidepool.h>

struct asio_executor {
	tide_pool *pool;
	asio::execution_context *services; /* keeps the strands, and must outlive the handlers */

	template <class Fn> void execute(Fn fn) const
	{
		tide_task task = TIDE_TASK_INIT;

		task.arg = new Fn(std::move(fn));
		task.fn = [](void *arg) noexcept { (*static_cast<Fn *>(arg))(); };
		task.done = [](void *arg, tide_outcome) noexcept { delete static_cast<Fn *>(arg); };
		if (int err = tide_spawn(pool, &task, nullptr)) {
			task.done(task.arg, TIDE_DISCARDED);
			throw std::system_error(-err, std::generic_category(), "tide_spawn");
		}
	}

	asio::execution_context &query(asio::execution::context_t) const noexcept
	{
		return *services;
	}

	static constexpr auto query(asio::execution::blocking_t) noexcept
	{
		return asio::execution::blocking_t::never_t();
	}

	bool operator==(const asio_executor &other) const noexcept
	{
		return pool == other.pool && services == other.services;
	}

	bool operator!=(const asio_executor &other) const noexcept
	{
		return !(*this == other);
	}
};
