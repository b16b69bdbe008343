/* SPDX-License-Identifier: MIT */
/* The calls that a pool and a reference to one have in common. */
#ifndef TIDEPOOL_POOL_REF_HPP
#define TIDEPOOL_POOL_REF_HPP

#include <tidepool/algorithms.hpp>
#include <tidepool/coroutine.hpp>
#include <tidepool/parallel.h>
#include <tidepool/pool.h>
#include <tidepool/stats.h>

namespace tide
{
namespace detail
{

template <class Pool> class pool_calls : public algorithms<Pool>
{
public:
	/*
	 * Run @fn, with no future. If it has up to 96 bytes, and moving it cannot throw, that allocates
	 * nothing. Where the pool's own task would have to wait for room, or finds the pool shut down,
	 * @fn is spawned instead.
	 */
	template <class Fn> void post(Fn &&fn) const
	{
		check(send_posted(to(), verb::post, no_options(), std::forward<Fn>(fn)));
	}

	template <class Fn> void post(const options &how, Fn &&fn) const
	{
		check(send_posted(to(), verb::post, how, std::forward<Fn>(fn)));
	}

	/* What was moved into a call that is refused is destroyed, so keep a copy to try again. */
	template <class Fn> [[nodiscard]] std::error_code try_post(Fn &&fn) const
	{
		return code_of(
			send_posted(to(), verb::try_post, no_options(), std::forward<Fn>(fn)));
	}

	template <class Fn>
	[[nodiscard]] std::error_code try_post(const options &how, Fn &&fn) const
	{
		return code_of(send_posted(to(), verb::try_post, how, std::forward<Fn>(fn)));
	}

	/* As post(), and keep what @fn returns or throws in a future. */
	template <class Fn> [[nodiscard]] future<result_of<Fn>> submit(Fn &&fn) const
	{
		return start(verb::post, no_options(), std::forward<Fn>(fn));
	}

	template <class Fn>
	[[nodiscard]] future<result_of<Fn>> submit(const options &how, Fn &&fn) const
	{
		return start(verb::post, how, std::forward<Fn>(fn));
	}

	/* @result receives the future, and is left alone after an error. */
	template <class T, class Fn>
	[[nodiscard]] std::error_code try_submit(future<T> &result, Fn &&fn) const
	{
		return try_start(result, verb::try_post, no_options(), std::forward<Fn>(fn));
	}

	template <class T, class Fn>
	[[nodiscard]] std::error_code try_submit(future<T> &result, const options &how,
						 Fn &&fn) const
	{
		return try_start(result, verb::try_post, how, std::forward<Fn>(fn));
	}

	/* As submit(), for more of the work that was admitted: see tide_spawn(). */
	template <class Fn> [[nodiscard]] future<result_of<Fn>> spawn(Fn &&fn) const
	{
		return start(verb::spawn, no_options(), std::forward<Fn>(fn));
	}

	template <class Fn>
	[[nodiscard]] future<result_of<Fn>> spawn(const options &how, Fn &&fn) const
	{
		return start(verb::spawn, how, std::forward<Fn>(fn));
	}

	template <class T, class Fn>
	[[nodiscard]] std::error_code try_spawn(future<T> &result, Fn &&fn) const
	{
		return try_start(result, verb::spawn, no_options(), std::forward<Fn>(fn));
	}

	template <class T, class Fn>
	[[nodiscard]] std::error_code try_spawn(future<T> &result, const options &how,
						Fn &&fn) const
	{
		return try_start(result, verb::spawn, how, std::forward<Fn>(fn));
	}

	/* For co_await: the coroutine goes on as a spawn of this pool. */
	[[nodiscard]] move_to_pool schedule(const options &how = options()) const
	{
		return { to(), how };
	}

	/*
	 * Call fn(i) for each index from @begin up to @end, or fn(from, to) for ranges of them, on this
	 * thread and on idle workers. Indices have the bounds' common type. @grain is that of
	 * tide_parallel_for(). Once one call has thrown, no further range is begun, and the exception is
	 * rethrown when the others have returned.
	 */
	template <class Begin, class End, class Fn>
	void parallel_for(Begin begin, End end, Fn &&fn) const
	{
		parallel_for(begin, end, 0, fn);
	}

	template <class Begin, class End, class Fn>
	void parallel_for(Begin begin, End end, std::size_t grain, Fn &&fn) const
	{
		check(try_parallel_for(begin, end, grain, fn));
	}

	template <class Begin, class End, class Fn>
	[[nodiscard]] std::error_code try_parallel_for(Begin begin, End end, Fn &&fn) const
	{
		return try_parallel_for(begin, end, 0, fn);
	}

	template <class Begin, class End, class Fn>
	[[nodiscard]] std::error_code try_parallel_for(Begin begin, End end, std::size_t grain,
						       Fn &&fn) const
	{
		index_range<index_for<Begin, End>> indices(begin, end);
		first_exception thrown;
		auto piece = [&](std::size_t from, std::size_t to) {
			if (!thrown.has_come())
				thrown.call(
					[&] { call_for_range(fn, indices[from], indices[to]); });
		};
		int err = tide_parallel_for(native(), 0, indices.count(), grain,
					    call_at<decltype(piece)>, &piece);

		thrown.rethrow();
		return code_of(err);
	}

	/* Call both, side by side if a worker is idle, and then rethrow the first exception. */
	template <class A, class B> void parallel_invoke(A &&a, B &&b) const
	{
		check(try_parallel_invoke(a, b));
	}

	template <class A, class B>
	[[nodiscard]] std::error_code try_parallel_invoke(A &&a, B &&b) const
	{
		first_exception thrown;
		auto first = [&] { thrown.call(a); };
		auto second = [&] { thrown.call(b); };
		int err = tide_parallel_invoke(native(), call_at<decltype(first)>, &first,
					       call_at<decltype(second)>, &second);

		thrown.rethrow();
		return code_of(err);
	}

	/* The rest are the tide_pool_ functions of the same names. A wait gives false at @timeout. */
	void resize(unsigned int core_threads, unsigned int max_threads,
		    std::size_t queue_capacity) const
	{
		check(try_resize(core_threads, max_threads, queue_capacity));
	}

	[[nodiscard]] std::error_code try_resize(unsigned int core_threads,
						 unsigned int max_threads,
						 std::size_t queue_capacity) const
	{
		return code_of(
			tide_pool_resize(native(), core_threads, max_threads, queue_capacity));
	}

	bool wait_idle(duration timeout = forever) const
	{
		return in_time(try_wait_idle(timeout));
	}

	[[nodiscard]] std::error_code try_wait_idle(duration timeout = forever) const
	{
		return code_of(tide_pool_wait_idle(native(), timeout.native()));
	}

	void shutdown(tide_shutdown how = TIDE_DRAIN) const
	{
		check(try_shutdown(how));
	}

	[[nodiscard]] std::error_code try_shutdown(tide_shutdown how = TIDE_DRAIN) const
	{
		return code_of(tide_pool_shutdown(native(), how));
	}

	bool wait_terminated(duration timeout = forever) const
	{
		return in_time(try_wait_terminated(timeout));
	}

	[[nodiscard]] std::error_code try_wait_terminated(duration timeout = forever) const
	{
		return code_of(tide_pool_wait_terminated(native(), timeout.native()));
	}

	tide_stats stats() const
	{
		tide_stats now;

		check(try_stats(now));
		return now;
	}

	[[nodiscard]] std::error_code try_stats(tide_stats &now) const
	{
		now = tide_stats();
		now.size = sizeof(now);
		return code_of(tide_pool_stats(native(), &now));
	}

	tide_pool *native() const noexcept
	{
		return to().pool;
	}

private:
	target to() const noexcept
	{
		return access::target_of(static_cast<const Pool &>(*this));
	}

	template <class How, class Fn>
	future<result_of<Fn>> start(verb way, const How &how, Fn &&fn) const
	{
		future<result_of<Fn>> result;

		check(access::start(result, to(), way, how, std::forward<Fn>(fn)));
		return result;
	}

	template <class T, class How, class Fn>
	std::error_code try_start(future<T> &result, verb way, const How &how, Fn &&fn) const
	{
		static_assert(std::is_same_v<T, result_of<Fn>>,
			      "the future's type is not what the callable returns");
		future<T> made;
		int err = access::start(made, to(), way, how, std::forward<Fn>(fn));

		if (!err)
			result = std::move(made);
		return code_of(err);
	}
};

} // namespace detail

/* A pool that someone else owns, and keeps alive: a tide::pool, or one from the C API. */
class pool_ref : public detail::pool_calls<pool_ref>
{
public:
	/* This reads the pool's config, so keep the result rather than convert for each call. */
	pool_ref(tide_pool *pool) noexcept : target_{ pool, 0 }
	{
		tide_config config = TIDE_CONFIG_INIT;

		if (tide_pool_get_config(pool, &config) == 0)
			target_.traits = detail::traits_of(config);
	}

	template <class Pool>
	pool_ref(const detail::pool_calls<Pool> &pool) noexcept
		: target_(detail::access::target_of(static_cast<const Pool &>(pool)))
	{
	}

private:
	friend struct detail::access;

	detail::target target() const noexcept
	{
		return target_;
	}

	detail::target target_;
};

} // namespace tide

#endif
