/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_GROUP_HPP
#define TIDEPOOL_GROUP_HPP

#include <atomic>
#include <tidepool/base.hpp>
#include <tidepool/group.h>

namespace tide
{

/*
 * A batch of tasks to wait for, cancel or come after. A task joins it by options::in().
 *
 *	tide::group batch;
 *	for (auto &file : files)
 *		pool.post(tide::options().in(batch), [&file] { compress(file); });
 *	batch.wait();
 *
 * The destructor does not wait: the tasks go on. But when an exception unwinds past it, it cancels
 * them, undoes each enter(), and waits.
 */
class group : detail::immovable
{
public:
	group()
	{
		detail::check(tide_group_create(&group_));
	}

	explicit group(std::error_code &error) noexcept
	{
		error = detail::code_of(tide_group_create(&group_));
	}

	~group()
	{
		if (group_ && frame_.is_unwinding())
			cancel_and_wait();
		tide_group_release(group_);
	}

	/* Until all its tasks have ended. False if @timeout ran out first. */
	bool wait(duration timeout = forever)
	{
		return detail::in_time(try_wait(timeout));
	}

	[[nodiscard]] std::error_code try_wait(duration timeout = forever)
	{
		return detail::code_of(tide_group_wait(group_, timeout.native()));
	}

	/* Drop its queued tasks, and make tide_should_stop() true in its running ones. */
	void cancel()
	{
		tide_group_cancel(group_);
	}

	/* Between an enter() and its leave() the group is not empty. */
	void enter() noexcept
	{
		tide_group_enter(group_);
	}

	void leave()
	{
		detail::check(try_leave());
	}

	[[nodiscard]] std::error_code try_leave()
	{
		int err = tide_group_leave(group_);

		return detail::code_of(enters_are_undone_ ? 0 : err);
	}

	/* How many of its tasks have ever ended without running. */
	uint64_t dropped() const noexcept
	{
		return tide_group_dropped(group_);
	}

	tide_group *native() const noexcept
	{
		return group_;
	}

private:
	void cancel_and_wait() noexcept
	{
		tide_group_cancel(group_);
		/* The exception may have skipped a leave(), and the wait would never end. */
		enters_are_undone_ = true;
		detail::keeping_words([this] {
			while (tide_group_leave(group_) == 0)
				;
		});
		tide_group_wait(group_, TIDE_FOREVER);
	}

	tide_group *group_ = nullptr;
	detail::unwinding_check frame_;
	std::atomic<bool> enters_are_undone_{ false }; /* no lock: a member may yet call leave() */
};

} // namespace tide

#endif
