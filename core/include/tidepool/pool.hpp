/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_POOL_HPP
#define TIDEPOOL_POOL_HPP

#include <tidepool/pool_ref.hpp>

namespace tide
{

/*
 * A pool, from its construction to the end of its scope. It can be neither copied nor moved. Most of
 * its calls are in pool_ref.hpp.
 *
 * Made with no config, it holds 1,024 tasks beyond its workers. Then post() and submit() wait for
 * room, and their try_ forms refuse with EAGAIN. A config's overflow, once given, decides for both.
 *
 * A config's on_drop hears only of tasks from the C API. An on_overflow that returns 0 has taken the
 * task over: it must submit it elsewhere, or call its done, after its fn if it is to run. With that
 * hook, every post() allocates. Set it in the config, or by a configure() that overlaps no post()
 * and comes before any pool_ref is made, and never through native().
 */
class pool : public detail::pool_calls<pool>, detail::immovable
{
public:
	/* A worker for each usable CPU, or as many as @threads. */
	pool() : pool(TIDE_AUTO)
	{
	}

	explicit pool(unsigned int threads) : pool(config_for(threads))
	{
		traits_ = detail::waits_for_room;
	}

	explicit pool(const tide_config &config) : traits_(detail::traits_of(config))
	{
		detail::check(tide_pool_create(&pool_, &config));
	}

	pool(const tide_config &config, std::error_code &error) noexcept
		: traits_(detail::traits_of(config))
	{
		error = detail::code_of(tide_pool_create(&pool_, &config));
	}

	/*
	 * As tide_pool_release(): queued tasks run, and so does what they post, but delayed ones are
	 * dropped. It waits for them, unless the pool's own task calls it.
	 */
	~pool()
	{
		tide_pool_release(pool_);
	}

	/* As tide_pool_configure(). */
	void configure(const tide_config &config, uint64_t fields)
	{
		detail::check(try_configure(config, fields));
	}

	[[nodiscard]] std::error_code try_configure(const tide_config &config, uint64_t fields)
	{
		if ((fields & TIDE_SET_ON_OVERFLOW) && config.on_overflow)
			traits_ |= detail::has_on_overflow;
		int err = tide_pool_configure(pool_, &config, fields);

		if (!err && (fields & TIDE_SET_OVERFLOW))
			traits_ &= ~detail::waits_for_room;
		return detail::code_of(err);
	}

private:
	friend struct detail::access;

	static tide_config config_for(unsigned int threads) noexcept
	{
		tide_config config = TIDE_CONFIG_INIT;

		config.core_threads = config.max_threads = threads;
		return config;
	}

	detail::target target() const noexcept
	{
		return { pool_, traits_.load(std::memory_order_relaxed) };
	}

	tide_pool *pool_ = nullptr;
	std::atomic<unsigned int> traits_; /* no lock: it publishes nothing */
};

/* For its scope, another worker takes this one's turn: see tide_blocking_begin(). */
class blocking : detail::immovable
{
public:
	blocking() noexcept
	{
		tide_blocking_begin();
	}

	~blocking()
	{
		tide_blocking_end();
	}
};

} // namespace tide

#endif
