/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_SCOPE_HPP
#define TIDEPOOL_SCOPE_HPP

#include <tidepool/pool_ref.hpp>

namespace tide
{

/*
 * Tasks that end before their scope does, and so may use its frame.
 *
 *	tide::scope tasks(pool);
 *	for (auto &file : files)
 *		tasks.spawn([&] { compress(file); });
 *	tasks.wait();
 *
 * It is cancelled by its first exception, by cancel(), and by an exception that unwinds past it, and
 * stays so until wait() has returned. Once the task that made it is asked to stop, it is for good.
 */
class scope : detail::immovable
{
public:
	explicit scope(pool_ref on) : to_(detail::access::target_of(on))
	{
		detail::check(tide_group_create(&group_));
		tide_stop_listen(&listener_, stop, this);
	}

	scope(pool_ref on, std::error_code &error) noexcept : to_(detail::access::target_of(on))
	{
		error = detail::code_of(tide_group_create(&group_));
		if (error)
			to_.pool = nullptr;
		tide_stop_listen(&listener_, stop, this);
	}

	/* Waits. An exception that no wait() has rethrown is rethrown here, rather than lost. */
	~scope() noexcept(false) /* NOLINT(bugprone-exception-escape) */
	{
		if (has_waited_ && !tide_group_wait(group_, TIDE_NOWAIT) && !thrown_.has_come()) {
			let_go();
			return;
		}
		bool is_unwinding = frame_.is_unwinding();

		if (is_unwinding)
			cancel();
		int err = group_ ? tide_group_wait(group_, TIDE_FOREVER) : 0;

		if (err)
			drop_stuck_members();
		let_go();
		if (is_unwinding)
			return;
		thrown_.rethrow();
		detail::check(err);
	}

	/* From any thread, and from its members. While it is cancelled, @fn is not run. */
	template <class Fn> void spawn(Fn &&fn)
	{
		detail::check(try_spawn(std::forward<Fn>(fn)));
	}

	template <class Fn> void spawn(const options &how, Fn &&fn)
	{
		detail::check(try_spawn(how, std::forward<Fn>(fn)));
	}

	template <class Fn> [[nodiscard]] std::error_code try_spawn(Fn &&fn)
	{
		return detail::code_of(detail::send_posted(
			to_, detail::verb::spawn, detail::no_options{ group_ },
			member<std::decay_t<Fn>>{ this, std::forward<Fn>(fn) }));
	}

	template <class Fn> [[nodiscard]] std::error_code try_spawn(const options &how, Fn &&fn)
	{
		options own = how;

		own.task_.second_group = std::exchange(own.task_.group, group_);
		int err =
			detail::send_posted(to_, detail::verb::spawn, own,
					    member<std::decay_t<Fn>>{ this, std::forward<Fn>(fn) });

		/* The group's cancel has missed it, and a delay or an after would hold up the wait. */
		if (!err && is_cancelled())
			tide_group_cancel(group_);
		return detail::code_of(err);
	}

	/*
	 * Until all its members have ended, and then rethrow the first exception. False if it was
	 * cancelled or a member was dropped, so that some work may be left undone.
	 */
	bool wait()
	{
		std::error_code error = try_wait();

		if (error.value() != ECANCELED)
			detail::check(error);
		return !error;
	}

	/* std::errc::operation_canceled in place of false. An exception is still rethrown. */
	[[nodiscard]] std::error_code try_wait()
	{
		if (int err = tide_group_wait(group_, TIDE_FOREVER))
			return detail::code_of(err);
		has_waited_ = true;
		uint64_t dropped = tide_group_dropped(group_);
		bool is_whole = std::exchange(dropped_, dropped) == dropped && !is_cancelled();

		if (is_whole)
			return {};
		reasons_ &= ~cancelled;
		thrown_.rethrow();
		return detail::code_of(-ECANCELED);
	}

	/* Drop the members that wait, and make tide_should_stop() true in those that run. */
	void cancel() noexcept
	{
		cancel_for(cancelled);
	}

	bool is_cancelled() const noexcept
	{
		return reasons_ != 0;
	}

private:
	enum : unsigned int {
		cancelled = 1,
		maker_is_stopped = 2
	};

	template <class Fn> struct member {
		void operator()()
		{
			/* Pairs with cancel_for(): we see the reason, or its cancel finds us a member. */
			if (of->is_cancelled())
				return;
			detail::call_catching(fn, [this](std::exception_ptr thrown) {
				of->thrown_.keep(std::move(thrown));
				of->cancel();
			});
		}

		scope *of;
		Fn fn;
	};

	/* Those that wait behind the caller's own key. To return with any left would free their frame. */
	void drop_stuck_members() noexcept
	{
		cancel();
		if (tide_group_wait(group_, TIDE_FOREVER) != 0)
			detail::abort_with("a scope was destroyed by its own member");
	}

	void let_go() noexcept
	{
		tide_stop_unlisten(&listener_);
		tide_group_release(group_);
	}

	static void stop(void *self) noexcept
	{
		static_cast<scope *>(self)->cancel_for(maker_is_stopped);
	}

	void cancel_for(unsigned int reason) noexcept
	{
		reasons_ |= reason;
		tide_group_cancel(group_);
	}

	detail::target to_;			 /* constant */
	tide_group *group_ = nullptr;		 /* constant */
	std::atomic<unsigned int> reasons_{ 0 }; /* no lock: why it is cancelled */
	uint64_t dropped_ = 0;	  /* the waiter's: the group's count at the last wait() */
	bool has_waited_ = false; /* likewise: so the destructor probably has nothing to do */
	detail::first_exception thrown_;
	detail::unwinding_check frame_;
	tide_stop_listener listener_;
};

} // namespace tide

#endif
