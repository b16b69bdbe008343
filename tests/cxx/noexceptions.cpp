// SPDX-License-Identifier: MIT
/* The forms that return their error, built with -fno-exceptions and -fno-rtti. */
#include "support.hpp"

#ifdef __cpp_exceptions
#error "this file is to be built with -fno-exceptions"
#endif

TEST(every_call_works)
{
	std::error_code error = std::make_error_code(std::errc::io_error);
	tide::pool pool(one_worker(8), error);
	CHECK(!error);
	tide::group batch(error);
	CHECK(!error);
	tide::work item(pool, {}, small(), error);
	CHECK(!error);
	tide::future<int> answer;
	int value = 0;

	CHECK(!pool.try_submit(answer, [] { return 42; }) && !answer.try_get(value) && value == 42);
	CHECK(!pool.try_post(tide::options().in(batch), small()) && !batch.try_wait() && runs == 1);
	CHECK(!item.try_queue() && !item.try_flush() && runs == 2);
	CHECK(!pool.try_parallel_for(0, 10, [](std::size_t) { runs++; }) && runs == 12);
	CHECK(!pool.try_parallel_invoke(small(), small()) && runs == 14);
	CHECK(!pool.try_resize(2, 2, 0) && !pool.try_shutdown() && !pool.try_wait_terminated());
}

TEST(scopes_and_continuations_work)
{
	tide::pool pool(2);
	std::error_code error;
	tide::scope tasks(pool, error);
	std::vector<tide::future<int>> parts(1);

	CHECK(!error && !tasks.try_spawn(small()) && !tasks.try_wait() && runs == 1);
	CHECK(!pool.try_spawn(parts[0], [] { return 42; }));
	CHECK(tide::when_all(std::move(parts)).then([](auto all) { return all[0]; }).get() == 42);
}

TEST(errors_are_returned)
{
	held_pool held(one_worker(1));
	tide::future<void> queued, refused;

	CHECK(!held.pool.try_submit(queued, small()));
	CHECK(held.pool.try_post(small()) == std::errc::resource_unavailable_try_again);
	CHECK(held.pool.try_submit(refused, small()) == std::errc::resource_unavailable_try_again);
	CHECK(!refused.valid() && refused.try_get() == std::errc::invalid_argument);
	CHECK(queued.try_wait(0s) == std::errc::timed_out);
	CHECK(queued.cancel() && queued.try_get() == std::errc::operation_canceled);
	CHECK(alive == 0 && runs == 0);
}

TEST(a_pool_that_was_not_made_refuses_everything)
{
	tide_config config = one_worker(1);
	std::error_code error;

	config.max_threads = 0;
	tide::pool pool(config, error);
	CHECK(error == std::errc::invalid_argument &&
	      std::strstr(tide_last_error(), "max_threads"));
	CHECK(pool.try_post(small()) == std::errc::invalid_argument);
	tide::work item(pool, {}, small(), error);
	CHECK(error == std::errc::invalid_argument && item.try_queue() == error && alive == 0);
}

TEST(the_throwing_forms_abort)
{
	check_aborts("max_threads", [] { tide::pool().resize(5, 2, 0); });
}

TEST(a_callable_that_ends_its_thread_is_destroyed)
{
	tide::pool pool(1);

	CHECK(!pool.try_post(small(true)) && !pool.try_post(tide::options(), small(true)));
	CHECK(!pool.try_wait_idle() && runs == 2 && alive == 0);
}
