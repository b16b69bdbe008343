// SPDX-License-Identifier: MIT
/* Tasks, loops and work items through <tidepool.hpp>. One file, since each takes seconds to compile. */
#include <memory>
#include <stdexcept>

#include "throwing.hpp"

static void count_run()
{
	runs++;
}

/* One callable in each of the ways that it can travel, but for the word, which has no destructor. */
static tide::future<void> send_each_kind(tide::pool &pool, bool ends_thread = false)
{
	pool.post(small(ends_thread));
	pool.post(large(ends_thread));
	pool.post(tide::options().label("with options"), small(ends_thread));
	return pool.submit(small(ends_thread));
}

constexpr int kinds = 4;

TEST(futures_hold_any_type)
{
	tide::pool pool;
	int target = 0;

	CHECK(pool.submit([] { return 6 * 7; }).get() == 42);
	CHECK(*pool.submit([p = std::make_unique<int>(5)]() mutable {
			   return std::move(p);
		   }).get() == 5);
	CHECK(&pool.submit([&]() -> int & { return target; }).get() == &target);
	pool.submit(count_run).get();
	CHECK(runs == 1);
}

TEST(a_result_is_taken_once_and_outlives_the_pool)
{
	auto make = [] { return small(); };
	tide::future<small> first = tide::pool().submit(make), second = std::move(first);

	CHECK(second.valid() && alive == 1 && second.outcome() == TIDE_COMPLETED);
	second.get();
	CHECK(!second.valid() && !second.cancel() && alive == 0);
	CHECK_REFUSED(second.get(), EINVAL, "no task");

	second = tide::pool().submit(make);
	second = {};
	CHECK(alive == 0);
}

TEST(a_future_may_go_before_its_task)
{
	held_pool held(one_worker(8));

	CHECK(!held.pool.submit(small()).wait(1ms));
	CHECK(alive == 1);
	held.release();
	CHECK(runs == 1 && alive == 0);
}

TEST(get_rethrows_also_if_the_caller_ran_the_task)
{
	held_pool held(one_worker(0, TIDE_CALLER_RUNS));
	auto thrower = [] { throw 7; };
	auto ran_inline = held.pool.submit(thrower);

	CHECK(ran_inline.wait(0s) && number_thrown_by([&] { ran_inline.get(); }) == 7);
	held.release();
	CHECK(number_thrown_by([&] { held.pool.submit(thrower).get(); }) == 7);
	CHECK(held.pool.stats().caller_ran == 1);
}

TEST(posts_keep_their_captures_and_their_order)
{
	static int64_t next;
	tide::pool pool(one_worker(100, TIDE_BLOCK));
	auto expect = [](int64_t turn) { CHECK(next++ == turn); };

	for (int64_t i = 0; i < 3000; i += 3) {
		pool.post([turn = int(i)] { CHECK(next++ == turn); });
		pool.post([=, one = int64_t(1)] { expect(i + one); });
		pool.post([=, p = std::make_unique<int64_t>(i + 2)] { expect(*p); });
	}
	pool.wait_idle();
	CHECK(next == 3000);
}

TEST(callables_that_run_are_destroyed_before_the_wait_ends)
{
	tide::pool pool(1);
	auto last = send_each_kind(pool);

	last.wait();
	CHECK(runs == kinds && alive == 0);
}

TEST(abandoned_callables_are_destroyed)
{
	held_pool held(one_worker(8));
	auto last = send_each_kind(held.pool);

	held.pool.post(count_run);
	CHECK(alive == kinds);
	held.pool.shutdown(TIDE_ABANDON);
	CHECK(runs == 0 && alive == 0);
	CHECK_REFUSED(last.get(), ECANCELED, "abandoned");
	CHECK(last.outcome() == TIDE_ABANDONED);
}

TEST(discarded_callables_are_destroyed)
{
	for (tide_overflow policy : { TIDE_DISCARD, TIDE_DISCARD_OLDEST }) {
		held_pool held(one_worker(1, policy));
		auto last = send_each_kind(held.pool);

		held.pool.post(count_run);
		CHECK(alive == (policy == TIDE_DISCARD));
		CHECK_REFUSED(last.get(), ECANCELED, "discarded");
	}
	CHECK(runs == 2 && alive == 0);
}

TEST(expired_callables_are_destroyed)
{
	tide_config config = one_worker(8);

	config.expire_on_time = true;
	held_pool held(config);
	CHECK_REFUSED(held.pool.submit(tide::options().queue_timeout(0s), small()).get(), ECANCELED,
		      "expired");
	config.queue_timeout = 1;
	held.pool.configure(config, TIDE_SET_QUEUE_TIMEOUT);
	CHECK_REFUSED(send_each_kind(held.pool).get(), ECANCELED, "expired");
	held.release();
	CHECK(runs == 0 && alive == 0);
}

TEST(cancelled_callables_are_destroyed)
{
	held_pool held(one_worker(8));
	tide::group batch;
	auto alone = held.pool.submit(small());

	held.pool.post(tide::options().in(batch), small());
	CHECK(alone.cancel() && !alone.cancel() && alive == 1);
	CHECK_REFUSED(alone.get(), ECANCELED, "cancelled");
	batch.cancel();
	CHECK(batch.dropped() == 1 && runs == 0 && alive == 0);
}

TEST(refusals_throw_the_librarys_words_and_destroy_the_callable)
{
	held_pool held(one_worker(0));
	tide::pool &pool = held.pool;

	CHECK_REFUSED(pool.post(small()), EAGAIN, "full");
	CHECK_REFUSED(pool.post(large()), EAGAIN, "full");
	CHECK_REFUSED(pool.post(count_run), EAGAIN, "full");
	CHECK_REFUSED(pool.submit(small()), EAGAIN, "full");
	CHECK_REFUSED(pool.submit(large()), EAGAIN, "full");
	CHECK_REFUSED(pool.post(tide::options().submit_timeout(1ms), small()), ETIMEDOUT,
		      "no room");
	CHECK_REFUSED(pool.parallel_for(0, SIZE_MAX, [](std::size_t) { CHECK(false); }), EINVAL,
		      "end");
	CHECK_REFUSED(pool.post(tide::options().key(0), small()), EINVAL, "task.key is 0");
	CHECK_REFUSED(tide::work(pool, tide::options().key(1), small()), EINVAL, "work item");
	CHECK_REFUSED(pool.resize(5, 2, 0), EINVAL, "max_threads");
	CHECK_REFUSED(tide::pool(0U), EINVAL, "max_threads");
	CHECK_REFUSED(tide::group().leave(), EINVAL, "enter");
	pool.shutdown();
	CHECK_REFUSED(pool.post(small()), ESHUTDOWN, "shut down");
	CHECK(runs == 0 && alive == 0);
}

TEST(a_refused_callables_destructor_does_not_change_the_words)
{
	struct noisy : small {
		noisy() = default;
		noisy(noisy &&) = default;

		~noisy()
		{
			tide_set_last_error("other words");
		}
	};
	tide::pool pool;
	auto how = tide::options().key(0);

	CHECK_REFUSED(pool.post(how, noisy()), EINVAL, "task.key");
	CHECK_REFUSED(tide::work(pool, how, noisy()), EINVAL, "task.key");
	fail_thread_starts();
	CHECK_REFUSED(pool.post(noisy()), ENOMEM, "cannot create");
}

TEST(a_negative_delay_is_due_now)
{
	tide::pool pool;
	latch ran;
	tide::work item(pool, [&] { ran.open(); });

	CHECK(pool.submit(tide::options().delay(-1ms), [] { return 1; }).get() == 1);
	CHECK(item.schedule(std::chrono::hours::min()));
	ran.wait();
	CHECK_REFUSED(item.schedule(0s, -1s), EINVAL, "period");
}

TEST(a_submit_timeout_of_zero_does_not_block)
{
	held_pool held(one_worker(0, TIDE_BLOCK));

	CHECK_REFUSED(held.pool.post(tide::options().submit_timeout(0s), small()), EAGAIN, "full");
}

TEST(a_lack_of_memory_or_threads_is_named)
{
	tide::pool pool(1);
	tide::group batch;
	auto twice = tide::options().after(batch).after(batch);

	CHECK(pool.try_resize(5, 2, 0) == std::errc::invalid_argument);
	fail_allocations(true);
	CHECK_REFUSED(tide::group(), ENOMEM, "no memory");
	CHECK_REFUSED(pool.post(twice, small()), ENOMEM, "no memory");
	CHECK_REFUSED(pool.submit(twice, small()), ENOMEM, "no memory");
	CHECK_REFUSED(tide::work(pool, small()), ENOMEM, "no memory");
	fail_allocations(false);
	fail_thread_starts();
	CHECK_REFUSED(pool.post(small()), ENOMEM, "cannot create a worker's thread");
	CHECK(alive == 0);
}

TEST(a_copy_that_throws_submits_nothing)
{
	struct uncopyable {
		uncopyable() = default;
		uncopyable(const uncopyable &)
		{
			throw 3;
		}

		void operator()() const
		{
			counted();
		}

		small counted;
	} fn;
	tide::pool pool;

	CHECK(number_thrown_by([&] { pool.post(fn); }) == 3);
	CHECK(alive == 1 && pool.stats().accepted == 0);
}

TEST(captures_of_96_bytes_and_their_results_allocate_nothing)
{
	held_pool held(one_worker(0, TIDE_CALLER_RUNS));
	tide::group batch;
	auto how = tide::options().in(batch).label("with options");
	auto send = [&] {
		held.pool.post([i = 1] { runs += i; });
		held.pool.post(how, probe<95>());
		held.pool.submit(how, probe<95>()).get();
		held.pool.submit([] { return probe<95>(); }).get()();
	};

	send();
	uint64_t start = allocations_so_far();

	for (int i = 1; i < 1000; i++)
		send();
	CHECK(runs == 4000 && alive == 0 && allocations_so_far() == start);
}

TEST(a_thread_may_post_as_it_ends)
{
	struct last_words {
		~last_words()
		{
			CHECK(!to.try_post(small()));
		}

		tide::pool &to;
	};
	int64_t before = blocks_held();
	{
		tide::pool pool, poster;

		poster.post([&] {
			static thread_local last_words words{ pool };

			pool.post(small());
		});
	}
	CHECK(runs == 2 && alive == 0 && blocks_held() == before);
}

TEST(on_drop_hears_only_of_c_tasks)
{
	static int heard;
	tide_config config = one_worker(0, TIDE_DISCARD);

	config.on_drop = [](void *, tide_fn *, void *, tide_outcome) { heard++; };
	held_pool held(config);
	send_each_kind(held.pool);
	held.pool.post(count_run);
	CHECK(heard == 0 && alive == 0);
	CHECK(tide_submit(held.pool.native(), std::free, nullptr) == 0 && heard == 1);
}

TEST(on_overflow_can_take_a_callable_over)
{
	static tide_task kept;
	tide_config config = one_worker(0, TIDE_CUSTOM);
	held_pool held(one_worker(0));

	config.on_overflow = [](void *, const tide_task *task) {
		kept = *task;
		return 0;
	};
	held.pool.configure(config, TIDE_SET_OVERFLOW | TIDE_SET_ON_OVERFLOW);
	held.pool.post(small());
	kept.done(kept.arg, TIDE_DISCARDED);

	auto taken = held.pool.submit(small());
	CHECK(!taken.wait(0s));
	kept.fn(kept.arg);
	kept.done(kept.arg, TIDE_COMPLETED);
	taken.get();
	CHECK(runs == 1 && alive == 0);
}

TEST(options_reach_the_pool)
{
	static int order;
	held_pool held(one_worker(8));
	tide::group first;
	auto send = [&](const tide::options &how, int digit) {
		held.pool.post(how, [digit] { order = order * 10 + digit; });
	};

	first.enter();
	send(tide::options().after(first).priority(TIDE_PRIORITY_HIGH), 5);
	send(tide::options().in(first).priority(TIDE_PRIORITY_LOW).key(9), 3);
	send(tide::options().in(first).priority(TIDE_PRIORITY_HIGH).key(9), 4);
	send(tide::options(), 2);
	send(tide::options().priority(TIDE_PRIORITY_HIGH), 1);
	first.leave();
	CHECK(!first.wait(0s) && !held.pool.wait_idle(1ms));
	held.release();
	CHECK(first.wait() && order == 12345);

	auto start = std::chrono::steady_clock::now();
	held.pool.submit(tide::options().delay(5ms), count_run).get();
	CHECK(std::chrono::steady_clock::now() - start >= 5ms);
}

static_assert(tide::duration(1.5ms).native() == 1500000);
static_assert(tide::duration(0.1ns).native() == 1);
static_assert(tide::duration(-2s).native() == -2000000000);
static_assert(tide::duration(std::chrono::hours::max()).native() == TIDE_FOREVER);
static_assert(tide::duration(std::chrono::hours::min()).native() < 0);
static_assert(tide::forever.native() == TIDE_FOREVER);

TEST(the_destructor_drains_and_drops_what_is_delayed)
{
	{
		held_pool held(one_worker(8));

		held.pool.post(tide::options().delay(1h), small());
		send_each_kind(held.pool);
	}
	CHECK(runs == kinds && alive == 0);
}

TEST(a_blocking_scope_lends_the_turn)
{
	latch lent;
	tide::pool pool(1);

	pool.resize(1, 2, 8);
	pool.post([&] {
		tide::blocking scope;

		lent.wait();
	});
	pool.submit([&] { lent.open(); }).get();
	pool.wait_idle();
	CHECK(pool.stats().blocked_workers == 0);
}

TEST(loops_take_an_index_or_a_range)
{
	tide::pool pool(4);
	int seen[1000] = {};
	auto ranges = [&](std::size_t from, std::size_t to) {
		CHECK(to - from >= 100 && to - from < 200);
		while (from < to)
			seen[from++]++;
	};

	pool.parallel_for(0, 1000, [&](std::size_t i) { seen[i]++; });
	pool.parallel_for(0, 1000, 100, ranges);
	for (int times : seen)
		CHECK(times == 2);
}

TEST(a_loop_rethrows_the_first_and_begins_no_more)
{
	held_pool held(one_worker(0));
	auto thrower = [](std::size_t) { throw int(++runs); };

	CHECK(number_thrown_by([&] { held.pool.parallel_for(0, 1000, 1, thrower); }) == 1);
	CHECK(runs == 1);
}

TEST(a_helpers_exception_reaches_the_caller_through_nested_calls)
{
	tide::pool pool(2);
	latch helped;
	auto waiter = [&] { helped.wait(); };
	auto helper = [&] {
		helped.open();
		throw 9;
	};
	auto fork = [&](std::size_t) { pool.parallel_invoke(waiter, helper); };

	CHECK(number_thrown_by([&] { pool.parallel_for(0, 1, fork); }) == 9);
	CHECK(pool.wait_idle());
}

TEST(a_fork_calls_both_and_rethrows_the_first)
{
	held_pool held(one_worker(0));
	auto thrower = [] { throw int(++runs); };

	CHECK(number_thrown_by([&] { held.pool.parallel_invoke(thrower, thrower); }) == 1);
	CHECK(runs == 2);
}

TEST(work_items_run_and_are_destroyed_once)
{
	held_pool held(one_worker(0));
	{
		tide::work item(held.pool, tide::options().label("item"), small());

		item.queue();
		item.queue();
		CHECK(!item.flush(0s));
		held.release();
		CHECK(runs == 1 && alive == 1);
		item.schedule(1h);
		CHECK(item.flush() && runs == 2);
		item.schedule(1h, 1h);
		CHECK(item.cancel() && item.flush() && runs == 2);
		item.schedule(1h);
	}
	CHECK(alive == 0);
}

TEST(a_work_items_destructor_waits_for_its_run)
{
	tide::pool pool;
	latch started;
	{
		tide::work item(pool, [&, counted = small()] {
			started.open();
			while (!tide_should_stop())
				sched_yield();
			counted();
		});

		item.queue();
		started.wait();
	}
	CHECK(runs == 1 && alive == 0);
}

TEST(a_work_item_that_queues_itself_as_it_is_destroyed_is_told_and_throws_nothing)
{
	tide::pool pool;
	latch started;
	{
		tide::work item(pool, [&, counted = small()] {
			started.open();
			while (!tide_should_stop())
				sched_yield();
			CHECK(!item.queue() && !item.schedule(1ms));
			CHECK(item.try_queue() == std::errc::operation_canceled);
			CHECK(item.try_schedule(1ms) == std::errc::operation_canceled);
			counted();
		});

		CHECK(item.queue());
		started.wait();
		CHECK(item.queue() && item.queue() && item.schedule(1h));
	}
	CHECK(runs == 1 && alive == 0);
}

TEST(a_work_item_may_cancel_and_destroy_itself)
{
	held_pool held(one_worker(0));
	std::optional<tide::work> item;

	item.emplace(held.pool, [&, counted = small()] {
		CHECK(!item->cancel());
		item.reset();
		CHECK(alive == 1);
		counted();
	});
	item->queue();
	held.release();
	CHECK(runs == 1 && alive == 0);
}

[[noreturn]] static void throw_stray()
{
	throw std::runtime_error("stray");
}

/* With a handler around the post, which an exception that crossed the library would reach. */
template <class Fn> static void check_inline_post_terminates(Fn fn)
{
	held_pool held(one_worker(0, TIDE_CALLER_RUNS));

	check_aborts("stray", [&] {
		try {
			held.pool.post(std::move(fn));
		} catch (...) {
			bridge_fail(__FILE__, __LINE__, "the exception crossed the library");
		}
	});
}

TEST(an_exception_from_a_word_terminates)
{
	check_inline_post_terminates(throw_stray);
}

TEST(an_exception_from_a_small_post_terminates)
{
	check_inline_post_terminates([counted = small()] { throw_stray(); });
}

TEST(an_exception_from_a_large_post_terminates)
{
	check_inline_post_terminates([counted = large()] { throw_stray(); });
}

TEST(an_exception_from_a_work_item_terminates)
{
	tide::pool pool;
	tide::work item(pool, throw_stray);

	check_aborts("stray", [&] {
		item.queue();
		item.flush();
	});
}

TEST(pthread_exit_passes_through)
{
	tide::pool pool(1);
	{
		tide::work item(pool, small(true));

		item.queue();
		item.flush();
	}
	pool.post([] { pthread_exit(nullptr); });
	CHECK_REFUSED(send_each_kind(pool, true).get(), ECANCELED, "ended its thread");
	CHECK(runs == kinds + 1 && alive == 0);
}

TEST(pthread_exit_passes_through_a_submit_that_runs_the_task)
{
	held_pool held(one_worker(0, TIDE_CALLER_RUNS));
	tide::pool callers(1);

	callers.post([&] { held.pool.post(small(true)); });
	callers.post([&] { held.pool.submit(small(true)).get(); });
	callers.wait_idle();
	held.release();
	CHECK(runs == 2 && alive == 0);
}
