/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_OPTIONS_HPP
#define TIDEPOOL_OPTIONS_HPP

#include <cstddef>
#include <tidepool/group.hpp>
#include <vector>

namespace tide
{
namespace detail
{

/* As TIDE_TASK_INIT. g++ clears that with a string instruction, at a tenth of a task's cost. */
inline void init_task(tide_task &task) noexcept
{
	static_assert(sizeof(task) - offsetof(tide_task, second_group) < 2 * sizeof(uint64_t),
		      "a new field is to be set here");
	task.size = sizeof(task);
	task.fn = nullptr;
	task.arg = nullptr;
	task.done = nullptr;
	task.group = task.second_group = task.after = nullptr;
	task.arg_size = 0;
	task.submit_timeout = task.queue_timeout = task.delay = 0;
	task.key = task.tenant = 0;
	task.key_limit = task.weight = task.reserved = 0;
	task.priority = TIDE_PRIORITY_NORMAL;
	task.inbox = nullptr;
	task.label = nullptr;
	task.arg_move = nullptr;
}

} // namespace detail

/*
 * When and how a task runs: the fields of struct tide_task. One value can serve many submits.
 *
 *	pool.post(tide::options().key(account).priority(TIDE_PRIORITY_HIGH), [=] { debit(account); });
 */
class options
{
public:
	options() noexcept
	{
		detail::init_task(task_);
	}

	/* It starts no sooner than this after its admission. */
	options &delay(duration span) noexcept
	{
		task_.delay = span.native();
		return *this;
	}

	/* Tasks with one key start in order, at most @limit at a time. A key of 0 is refused. */
	options &key(uint64_t value, uint32_t limit = 1) noexcept
	{
		task_.key = value;
		task_.key_limit = limit ? limit : 1;
		return *this;
	}

	options &priority(tide_priority level) noexcept
	{
		task_.priority = level;
		return *this;
	}

	/* Whose it is. A @weight other than 0 becomes that tenant's, and needs an @id other than 0. */
	options &tenant(uint64_t id, uint32_t weight = 0) noexcept
	{
		task_.tenant = id;
		task_.weight = weight;
		return *this;
	}

	/* It joins this group. */
	options &in(group &batch) noexcept
	{
		task_.group = batch.native();
		return *this;
	}

	/* It does not start until this group has been empty, and each other that is named so. */
	options &after(group &batch)
	{
		if (task_.after)
			further_afters_.push_back(batch.native());
		else
			task_.after = batch.native();
		return *this;
	}

	/* A full pool is waited for so long, whatever its policy. Unlike in C, 0 does not wait. */
	options &submit_timeout(duration span) noexcept
	{
		task_.submit_timeout = span.native() ? span.native() : TIDE_NOWAIT;
		return *this;
	}

	/* It expires if it has not started so long after its admission, delay and after. */
	options &queue_timeout(duration span) noexcept
	{
		task_.queue_timeout = span.native() ? span.native() : 1;
		return *this;
	}

	/* Names it to operators. The string must outlive the pool. */
	options &label(const char *text) noexcept
	{
		task_.label = text;
		return *this;
	}

	/* With no function or argument, and only the first after(). */
	const tide_task &native() const noexcept
	{
		return task_;
	}

	const std::vector<tide_group *> &further_afters() const noexcept
	{
		return further_afters_;
	}

private:
	friend class scope;

	tide_task task_;
	std::vector<tide_group *> further_afters_;
};

} // namespace tide

#endif
