/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_WORK_HPP
#define TIDEPOOL_WORK_HPP

#include <tidepool/pool_ref.hpp>
#include <tidepool/work.h>

namespace tide
{

/*
 * A work item: a callable that is made pending, any number of times, and never runs beside itself.
 *
 *	tide::work save(pool, [&] { write_settings(); });
 *	save.schedule(500ms);		// each call replaces the timer, so a burst saves once
 *
 * Of the options it takes priority() and label(). It may outlive the pool.
 */
class work : detail::immovable
{
public:
	template <class Fn> work(pool_ref on, Fn &&fn) : work(on, options(), std::forward<Fn>(fn))
	{
	}

	template <class Fn> work(pool_ref on, const options &how, Fn &&fn)
	{
		detail::check(create(on, how, std::forward<Fn>(fn)));
	}

	template <class Fn> work(pool_ref on, const options &how, Fn &&fn, std::error_code &error)
	{
		error = detail::code_of(create(on, how, std::forward<Fn>(fn)));
	}

	/* Cancels, and waits for a run. From its own callable, that is destroyed as it returns. */
	~work()
	{
		if (!body_)
			return;
		bool is_inside = tide_work_cancel(work_, TIDE_FOREVER) == -EDEADLK;

		tide_work_release(work_);
		if (is_inside)
			body_->is_orphan = true;
		else
			delete body_;
	}

	/*
	 * Make it pending. That it already was is no error: that run serves this call too. False if
	 * it is being cancelled or destroyed, so that no run follows.
	 */
	bool queue()
	{
		return is_taken(try_queue());
	}

	[[nodiscard]] std::error_code try_queue() noexcept
	{
		int err = tide_work_queue(work_);

		return detail::code_of(err == -EALREADY ? 0 : err);
	}

	/*
	 * Arm its one timer, to fire after @delay, and then every @period unless that is 0. False as
	 * for queue().
	 */
	bool schedule(duration delay, duration period = std::chrono::seconds(0))
	{
		return is_taken(try_schedule(delay, period));
	}

	[[nodiscard]] std::error_code try_schedule(duration delay,
						   duration period = std::chrono::seconds(0))
	{
		return detail::code_of(tide_work_schedule(work_, delay.native(), period.native()));
	}

	/* Fire the timer now, and wait for the run. False if @timeout ran out first. */
	bool flush(duration timeout = forever)
	{
		return detail::in_time(try_flush(timeout));
	}

	[[nodiscard]] std::error_code try_flush(duration timeout = forever)
	{
		return detail::code_of(tide_work_flush(work_, timeout.native()));
	}

	/*
	 * Disarm it, take back a pending run, and wait for a running one. False if that is still
	 * running: after @timeout, or because it is the caller, which is then only disarmed.
	 */
	bool cancel(duration timeout = forever)
	{
		std::error_code error = try_cancel(timeout);

		return error.value() != EDEADLK && detail::in_time(error);
	}

	[[nodiscard]] std::error_code try_cancel(duration timeout = forever)
	{
		return detail::code_of(tide_work_cancel(work_, timeout.native()));
	}

	tide_work *native() const noexcept
	{
		return work_;
	}

private:
	struct body : detail::immovable {
		virtual ~body() = default;
		virtual void run() = 0;

		bool is_orphan = false; /* touched only inside a run */
	};

	template <class Fn> struct body_of final : body {
		template <class From>
		body_of(std::nullptr_t, From &&from) : fn(std::forward<From>(from))
		{
		}

		void run() override
		{
			detail::call_or_terminate(fn);
		}

		Fn fn;
	};

	/* A callable that queues itself must not throw just because it meets a cancel. */
	static bool is_taken(std::error_code error)
	{
		if (error.value() != ECANCELED)
			detail::check(error);
		return !error;
	}

	static void delete_if_orphan(void *arg) noexcept
	{
		if (static_cast<body *>(arg)->is_orphan)
			delete static_cast<body *>(arg);
	}

	static void run(void *arg)
	{
		pthread_cleanup_push(delete_if_orphan, arg);
		static_cast<body *>(arg)->run();
		pthread_cleanup_pop(1);
	}

	template <class Fn> int create(pool_ref on, const options &how, Fn &&fn)
	{
		tide_task task = how.native();

		body_ = new (std::nothrow) body_of<std::decay_t<Fn>>(nullptr, std::forward<Fn>(fn));
		if (!body_)
			return detail::refuse(-ENOMEM, "no memory for the callable");
		task.fn = run;
		task.arg = body_;
		int err = tide_work_create(&work_, on.native(), &task);

		if (err)
			detail::keeping_words([this] { delete std::exchange(body_, nullptr); });
		return err;
	}

	body *body_ = nullptr;
	tide_work *work_ = nullptr;
};

} // namespace tide

#endif
