// SPDX-License-Identifier: MIT
/* Tasks that start or follow others: posts from tasks, scopes, continuations and coroutines. */
#include "throwing.hpp"

static void await_stop(latch &started)
{
	started.open();
	while (!tide_should_stop())
		sched_yield();
	runs++;
}

TEST(a_pool_with_no_config_waits_for_room_but_not_in_the_try_forms)
{
	latch go;
	tide::pool pool(1), poster(1);

	pool.post([&] { go.wait(); });
	while (!pool.try_post(small()))
		;
	CHECK(alive == 1024);
	poster.post([&] {
		for (int i = 0; i < 2500; i++) {
			pool.post(small());
			static_cast<void>(pool.submit(small()));
		}
	});
	while (!pool.stats().blocked_submitters)
		sched_yield();
	go.open();
	CHECK(poster.wait_idle() && pool.wait_idle() && runs == 6024 && alive == 0);

	pool.configure(one_worker(0), TIDE_SET_OVERFLOW);
	pool.resize(1, 1, 0);
	pool.submit([&] { CHECK_REFUSED(pool.post(small()), EAGAIN, "full"); }).get();
}

TEST(a_task_that_posts_into_its_full_pool_spawns)
{
	tide::pool plain(1), blocking(one_worker(1, TIDE_BLOCK));

	for (tide::pool_ref pool : { tide::pool_ref(plain), tide::pool_ref(blocking.native()) }) {
		pool.post([pool] {
			for (int i = 0; i < 2000; i++)
				pool.post(small());
			CHECK(pool.try_post(small()) && pool.submit([] { return 1; }).get() == 1);
		});
		pool.wait_idle();
	}
	CHECK(runs == 4000 && alive == 0);
}

TEST(a_task_may_post_after_a_shutdown)
{
	for (tide_shutdown how : { TIDE_DRAIN, TIDE_ABANDON }) {
		latch started, go;
		tide::pool pool(1);

		pool.post([&] {
			started.open();
			go.wait();
			pool.post(small());
			pool.post(tide::options().delay(1h), small());
		});
		started.wait();
		pool.shutdown(how);
		go.open();
	}
	CHECK(runs == 1 && alive == 0);
}

TEST(a_task_may_call_exit_when_the_pool_is_a_global)
{
	/* This is called after the pool's destructor, and ends the case as passed. */
	CHECK(std::atexit([] { _exit(0); }) == 0);
	static tide::pool pool;

	pool.submit([] { std::exit(3); }).wait();
	bridge_fail(__FILE__, __LINE__, "the task has returned");
}

TEST(a_task_may_be_the_last_owner_of_its_pool)
{
	int64_t before = blocks_held();
	auto pool = std::make_shared<tide::pool>(1U);
	latch go;

	pool->post([&go, pool] { go.wait(); });
	pool->post(small());
	pool.reset();
	go.open();
	while (blocks_held() != before)
		sched_yield();
	CHECK(runs == 1);
}

TEST(unwinding_cancels_and_waits)
{
	tide::pool pool(4);
	latch started;
	auto member = [&] { await_stop(started); };
	auto much_later = tide::options().delay(1h);

	CHECK(number_thrown_by([&] {
		      tide::group batch;
		      tide::scope tasks(pool);
		      auto running = pool.submit(member);
		      auto chained = pool.submit(member).then(small());
		      auto delayed = pool.submit(much_later, small());

		      batch.enter();
		      pool.post(tide::options().in(batch), member);
		      tasks.spawn(member);
		      tasks.spawn(much_later, small());
		      for (int i = 0; i < 4; i++)
			      started.wait();
		      throw 1;
	      }) == 1);
	CHECK(runs == 4 && alive == 0);
}

TEST(a_task_can_wait_for_a_group_that_members_of_its_scope_are_in)
{
	tide::pool pool(1);

	pool.submit([&] {
		    tide::group some;
		    tide::scope tasks(pool);

		    tasks.spawn(tide::options().in(some), small());
		    tasks.spawn(small());
		    CHECK(some.wait() && runs == 1);
	    }).get();
	CHECK(runs == 2 && alive == 0);
}

TEST(a_task_comes_after_every_group_that_is_named)
{
	tide::group groups[3];
	tide::pool pool(1);
	auto how = tide::options().after(groups[0]).after(groups[1]).after(groups[2]);

	for (tide::group &last : groups) {
		last.enter();
		auto task = pool.submit(how, small());

		pool.submit(tide::options().priority(TIDE_PRIORITY_LOW), [] {}).get();
		CHECK(!task.wait(1ms));
		last.leave();
		task.get();
	}
	groups[1].enter();
	CHECK(pool.submit(how, small()).cancel());
	CHECK(pool.wait_idle() && runs == 3 && alive == 0);
	groups[1].leave();
}

TEST(tasks_that_come_after_do_not_keep_out_what_they_wait_for)
{
	tide::group first;
	tide::pool pool(1);

	first.enter();
	for (int i = 0; i < 2000; i++)
		pool.post(tide::options().after(first), small());
	pool.post([&] { first.leave(); });
	CHECK(pool.wait_idle() && runs == 2000);
}

TEST(a_loop_makes_the_calls_of_the_plain_one)
{
	tide::pool pool(2);
	std::atomic<int> sum{ 0 };
	auto never = [](auto) { CHECK(false); };

	pool.parallel_for(0, -1, never);
	pool.parallel_for(std::size_t(0), -1, never);
	pool.parallel_for(-1, 2, [&](auto i) {
		static_assert(std::is_same_v<decltype(i), int>);
		sum += 1 << (i + 1);
	});
	CHECK(sum == 7);
	pool.parallel_for(INT32_MIN, INT32_MAX, 1U << 30, [&](int from, int to) {
		runs += (from == INT32_MIN) + (to == INT32_MAX);
	});
	CHECK(runs == 2);
}

static int count_leaves(tide::pool_ref pool, int levels)
{
	if (!levels)
		return 1;
	int left = 0, right = 0;
	tide::scope halves(pool);

	halves.spawn([&] { left = count_leaves(pool, levels - 1); });
	halves.spawn([&] { right = count_leaves(pool, levels - 1); });
	CHECK(halves.wait());
	return left + right;
}

TEST(scopes_nest_on_any_number_of_workers)
{
	CHECK(count_leaves(tide::pool(1), 10) == 1024 && count_leaves(tide::pool(4), 12) == 4096);
}

TEST(a_scope_stays_cancelled_until_its_wait_has_returned)
{
	tide::pool pool(2);
	tide::scope tasks(pool);
	latch started;

	tasks.spawn([&] { await_stop(started); });
	started.wait();
	tasks.spawn([] { throw 5; });
	CHECK(number_thrown_by([&] { tasks.wait(); }) == 5 && runs == 1);
	tasks.cancel();
	tasks.spawn(small());
	tasks.spawn(tide::options().delay(1h), small());
	CHECK(!tasks.wait() && runs == 1 && alive == 0);
	tasks.spawn(small());
	CHECK(tasks.wait() && runs == 2);
}

TEST(a_scope_loses_no_exception_and_no_drop)
{
	held_pool held(one_worker(0));
	tide::scope tasks(held.pool);

	tasks.spawn(tide::options().queue_timeout(0s), small());
	held.release();
	CHECK(!tasks.wait() && runs == 0);
	CHECK(number_thrown_by([&] { tide::scope(held.pool).spawn([] { throw 6; }); }) == 6);
}

TEST(a_scope_behind_its_makers_key_throws)
{
	tide::pool pool(1);
	auto how = tide::options().key(1);

	CHECK_REFUSED(pool.submit(how, [&] { tide::scope(pool).spawn(how, small()); }).get(),
		      EDEADLK, "itself");
	CHECK(runs == 0 && alive == 0);
}

TEST(a_stop_reaches_the_scopes_that_a_task_has_made)
{
	tide::pool pool(2);
	latch started;
	auto maker = pool.submit([&] {
		tide::scope outer(pool);

		outer.spawn([&] {
			tide::scope inner(pool);

			inner.spawn(tide::options().delay(1h), small());
			inner.spawn([&] { await_stop(started); });
		});
		return !outer.wait() && tide::scope(pool).is_cancelled();
	});

	started.wait();
	CHECK(!maker.cancel() && maker.get() && runs == 1 && alive == 0);
}

TEST(a_continuation_takes_the_value_and_is_passed_by_a_failure)
{
	held_pool held(one_worker(3));
	auto own = [] { return std::make_unique<int>(20); };
	auto fine = held.pool.submit(own).then([](std::unique_ptr<int> n) { return *n + 1; });
	auto thrown = held.pool.submit([] { throw 4; }).then(small());
	auto dropped = held.pool.submit(small()).then(small()).then(small());

	CHECK(!fine.wait(1ms) && dropped.cancel() && dropped.outcome() == TIDE_CANCELLED);
	CHECK_REFUSED(dropped.get(), ECANCELED, "cancelled");
	held.pool.shutdown();
	held.release();
	CHECK(fine.get() == 21 && number_thrown_by([&] { thrown.get(); }) == 4);
	auto late = tide::pool().submit([] {});
	CHECK_REFUSED(std::move(late).then(small()).get(), ECANCELED, "abandoned");
	CHECK(runs == 0 && alive == 0);
}

TEST(a_long_chain_needs_no_stack_and_no_second_worker)
{
	tide_config config = one_worker(0);

	config.stack_size = 256 << 10;
	tide::pool pool(config);
	auto chain = [&](int length) {
		auto last = pool.spawn([] { return 0; });

		for (int i = 0; i < length; i++)
			last = std::move(last).then([](int n) { return n + 1; });
		return last;
	};

	pool.submit([&] { CHECK(chain(100000).get() == 100000 && chain(20000).cancel()); }).get();
}

TEST(when_all_keeps_the_order_and_waits_even_after_a_failure)
{
	tide::pool pool(3);
	std::vector<tide::future<std::size_t>> numbers(3000);
	std::vector<tide::future<void>> failing(3);
	latch started;

	CHECK(tide::when_all(std::vector<tide::future<int>>())
		      .then([](auto all) { return all.empty(); })
		      .get());
	for (std::size_t i = 0; i < numbers.size(); i++)
		numbers[i] =
			pool.submit([i] { return i; }).then([](std::size_t n) { return 2 * n; });
	std::vector<std::size_t> all = tide::when_all(std::move(numbers)).get();
	CHECK(all.size() == 3000);
	for (std::size_t i = 0; i < all.size(); i++)
		CHECK(all[i] == 2 * i);

	failing[0] = pool.submit([] { throw 8; });
	failing[0].wait();
	failing[1] = pool.submit([&] { await_stop(started); });
	failing[2] = pool.submit(tide::options().delay(1h), small());
	auto every = tide::when_all(std::move(failing));
	started.wait();
	CHECK(!every.wait(1ms));
	every.cancel();
	CHECK(number_thrown_by([&] { every.get(); }) == 8 && runs == 1 && alive == 0);
}

#ifdef __cpp_impl_coroutine
static tide::future<int> fibonacci(tide::pool_ref pool, int n)
{
	if (n < 2)
		co_return co_await pool.spawn([n] { return n; });
	co_await pool.schedule();
	auto first = fibonacci(pool, n - 1), second = fibonacci(pool, n - 2);
	int sum = co_await std::move(first);

	co_return sum + co_await std::move(second);
}

TEST(coroutines_hold_no_worker_and_a_waiter_runs_them)
{
	tide::pool one(1), four(4);

	CHECK(one.submit([&] { return fibonacci(one, 12).get(); }).get() == 144);
	CHECK(fibonacci(four, 15).get() == 610);
}

static tide::future<void> hop(tide::pool_ref pool, tide::options how, small counted)
{
	co_await pool.schedule(how);
	counted();
}

static tide::future<void> await_hop(tide::pool_ref pool, tide::options how)
{
	small counted;
	auto inner = hop(pool, std::move(how), small());

	co_await std::move(inner);
	counted();
}

TEST(a_dropped_coroutine_throws_and_leaks_no_frame)
{
	held_pool held(one_worker(0));
	std::vector<tide::future<void>> expiring(500);

	for (auto &each : expiring)
		each = await_hop(held.pool, tide::options().queue_timeout(0s));
	auto cancelled = await_hop(held.pool, {});
	cancelled.cancel();
	held.released.open();
	CHECK_REFUSED(cancelled.get(), ECANCELED, "cancelled");
	CHECK_REFUSED(tide::when_all(std::move(expiring)).get(), ECANCELED, "expired");

	auto abandoned = await_hop(held.pool, tide::options().delay(1h));
	static_cast<void>(await_hop(held.pool, tide::options().delay(1h)));
	held.pool.shutdown(TIDE_ABANDON);
	CHECK_REFUSED(abandoned.get(), ECANCELED, "abandoned");
	CHECK_REFUSED(await_hop(held.pool, {}).get(), ECANCELED, "abandoned");
	CHECK(held.pool.wait_terminated() && runs == 0 && alive == 0);
}

static tide::future<void> hold_task(tide::pool_ref pool, tide::options task, tide::options step)
{
	auto held = pool.spawn(task, small());

	co_await pool.schedule(step);
}

static tide::future<void> hold_scope_and_group(tide::pool_ref pool)
{
	tide::scope tasks(pool);
	tide::group batch;

	tasks.spawn(tide::options().delay(1h), small());
	static_cast<void>(pool.spawn(tide::options().in(batch).delay(1h), small()));
	co_await pool.schedule();
}

static tide::future<void> hold_coroutine(tide::pool_ref pool)
{
	auto inner = hop(pool, tide::options().delay(1h), small());

	co_await pool.schedule();
}

/* Enough to overflow the stack, if each were to end inside the one before. */
#ifdef __SANITIZE_THREAD__
static constexpr int many = 2000;
#else
static constexpr int many = 20000;
#endif

static void check_all_dropped(std::vector<tide::future<void>> &all, const char *words)
{
	for (auto &each : all) {
		CHECK(each.wait(0s));
		CHECK_REFUSED(each.get(), ECANCELED, words);
	}
	CHECK(runs == 0 && alive == 0);
}

TEST(an_abandoned_frame_can_wait_for_what_is_abandoned_with_it)
{
	held_pool held(one_worker(0));
	std::vector<tide::future<void>> all;

	for (int i = 0; i < many / 10; i++) {
		all.push_back(hold_task(held.pool, tide::options().delay(1h), {}));
		all.push_back(hold_scope_and_group(held.pool));
		all.push_back(hold_coroutine(held.pool));
	}
	held.pool.shutdown(TIDE_ABANDON);
	check_all_dropped(all, "abandoned");
}

TEST(a_cancelled_frame_can_wait_for_what_is_cancelled_with_it)
{
	held_pool held(one_worker(0));
	std::vector<tide::future<void>> all(many);
	tide::group batch;

	for (auto &each : all)
		each = hold_task(held.pool, tide::options().in(batch),
				 tide::options().in(batch).delay(1h));
	batch.cancel();
	check_all_dropped(all, "cancelled");
}

static tide::future<void> hold_future(tide::pool_ref pool, tide::options step,
				      tide::future<void> given)
{
	auto held = std::move(given);

	co_await pool.schedule(step);
}

TEST(a_dropped_frame_can_wait_for_a_task_that_waits_for_a_dropped_one)
{
	for (bool waits_for_group : { false, true }) {
		tide::pool pool(1);
		tide::group batch;
		latch started;
		auto timer = pool.spawn(tide::options().in(batch).delay(1h), small());
		auto running = pool.submit([&] {
			started.open();
			waits_for_group ? batch.wait() : timer.wait();
		});

		started.wait();
		while (!pool.stats().blocked_workers)
			sched_yield();
		auto dropped = hold_future(pool, {}, std::move(running));

		pool.shutdown(TIDE_ABANDON);
		CHECK_REFUSED(dropped.get(), ECANCELED, "abandoned");
		CHECK(timer.outcome() == TIDE_ABANDONED);
	}
}

TEST(an_expired_one_can_wait_for_a_task_that_expires_behind_it)
{
	tide_config config = one_worker(2);
	latch ended;

	config.expire_on_time = true;
	held_pool held(config);
	auto later = held.pool.spawn(tide::options().queue_timeout(20ms), small());
	std::shared_ptr<void> waits(nullptr, [&](void *) {
		later.wait();
		ended.open();
	});

	held.pool.post(tide::options().queue_timeout(1ms), [waits = std::move(waits)] {});
	ended.wait();
	CHECK(later.outcome() == TIDE_EXPIRED);
}

static tide::future<int> add_one(tide::future<int> earlier)
{
	co_return 1 + co_await std::move(earlier);
}

static tide::future<int> chain_after(tide::future<int> last)
{
	for (int i = 0; i < 3 * many; i++)
		last = add_one(std::move(last));
	return last;
}

TEST(a_long_chain_of_coroutines_is_cancelled_or_abandoned_in_a_loop)
{
	held_pool held(one_worker(0));
	auto cancelled = chain_after(held.pool.spawn([] { return 0; }));
	auto abandoned = chain_after(held.pool.spawn([] { return 0; }));

	CHECK(cancelled.cancel());
	CHECK_REFUSED(cancelled.get(), ECANCELED, "cancelled");
	held.pool.shutdown(TIDE_ABANDON);
	CHECK_REFUSED(abandoned.get(), ECANCELED, "abandoned");
}

struct by_hand : std::suspend_always {
	void await_suspend(std::coroutine_handle<> frame)
	{
		*kept = frame;
	}

	std::coroutine_handle<> *kept;
};

static tide::future<int> zero_by_hand(std::coroutine_handle<> *kept)
{
	co_await by_hand{ {}, kept };
	co_return 0;
}

TEST(a_long_chain_of_coroutines_with_no_pool_runs_in_a_loop)
{
	std::coroutine_handle<> first;
	auto last = chain_after(zero_by_hand(&first));

	first.resume();
	CHECK(last.get() == 3 * many);
}

struct detached {
	struct promise_type {
		detached get_return_object()
		{
			return {};
		}

		std::suspend_never initial_suspend()
		{
			return {};
		}

		std::suspend_never final_suspend() noexcept
		{
			return {};
		}

		void return_void()
		{
		}

		void unhandled_exception()
		{
			runs += 100;
		}
	};
};

static detached hop_detached(tide::pool_ref pool, tide::options how)
{
	small counted;

	co_await pool.schedule(how);
	co_await pool.spawn([] {});
	counted();
}

TEST(a_coroutine_of_another_type_can_await)
{
	{
		tide::pool pool(1);

		hop_detached(pool, {});
		hop_detached(pool, tide::options().delay(1h));
	}
	CHECK(runs == 101 && alive == 0);
}
#endif
