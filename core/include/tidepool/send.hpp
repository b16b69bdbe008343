/* SPDX-License-Identifier: MIT */
/* How a callable is handed to a pool. Nothing here is for programs to use. */
#ifndef TIDEPOOL_SEND_HPP
#define TIDEPOOL_SEND_HPP

#include <tidepool/config.h>
#include <tidepool/options.hpp>
#include <tidepool/record.hpp>

namespace tide::detail
{

constexpr unsigned int waits_for_room = 1, has_on_drop = 2, has_on_overflow = 4;

inline unsigned int traits_of(const tide_config &config) noexcept
{
	return (config.on_drop ? has_on_drop : 0) | (config.on_overflow ? has_on_overflow : 0);
}

struct target {
	tide_pool *pool;
	unsigned int traits;
};

enum class verb {
	try_post,
	post,
	spawn
};

/* In place of options, so that the plain calls have nothing to build or to check. */
struct no_options {
	tide_task native() const noexcept
	{
		tide_task task;

		init_task(task);
		task.group = joins;
		return task;
	}

	tide_group *joins = nullptr;
};

inline bool has_several_afters(const no_options &) noexcept
{
	return false;
}

inline bool has_several_afters(const options &how) noexcept
{
	return !how.further_afters().empty();
}

inline int no_memory() noexcept
{
	return refuse(-ENOMEM, "no memory for the callable");
}

inline void do_nothing(void *) noexcept
{
}

/* A task that has a done is kept from the pool's on_drop, which could make nothing of it. */
inline void ignore_outcome(void *, tide_outcome) noexcept
{
}

inline int send(target to, verb way, tide_task &task, tide_future **future)
{
	if (way == verb::post && (to.traits & waits_for_room) && !task.submit_timeout) {
		/* Such tasks could take every place, and keep out those that they come after. */
		if (task.after)
			way = verb::spawn;
		task.submit_timeout = TIDE_FOREVER;
	}
	if (way != verb::spawn) {
		int err = tide_submit_task(to.pool, &task, future);

		/* A spawn is still refused if the pool is shut down and the caller is not its own. */
		if (way == verb::try_post || (err != -EDEADLK && err != -ESHUTDOWN))
			return err;
	}
	return tide_spawn(to.pool, &task, future);
}

/* An on_overflow may keep a task beyond the submit, and so beyond a record on the stack. */
template <class How> bool takes_record(target to, verb way, const How &how) noexcept
{
	return (way == verb::spawn || !(to.traits & has_on_overflow)) && !has_several_afters(how);
}

template <class How, class Record>
int send_record(target to, verb way, const How &how, Record &&made, tide_future **future)
{
	using Fn = typename Record::callable;
	tide_task task = how.native();

	task.fn = Record::run;
	task.arg = &made.head;
	task.arg_size = sizeof(made.head) + sizeof(made.bytes);
	if constexpr (moves_as_bytes<Fn>) {
		if (to.traits & has_on_drop)
			task.done = ignore_outcome;
		return send(to, way, task, future);
	} else {
		task.arg_move = move_record<Fn>;
		task.done = destroy_callable<Fn>;
		int err = send(to, way, task, future);

		if (made.head.holds == content::callable)
			keeping_words([&made] { destroy_callable<Fn>(&made.head); });
		return err;
	}
}

/* A task on the heap, for what no record can carry. */
class errand : immovable
{
public:
	virtual ~errand()
	{
		/* If the task was dropped, its stand-ins must not wait on, and hold up the pool's end. */
		if (stand_ins_)
			tide_group_cancel(stand_ins_);
		tide_group_release(stand_ins_);
	}

	/* With 0 it deletes itself as the task ends. After a failure it has done so. */
	template <class How> int send_to(target to, verb way, const How &how, tide_future **future)
	{
		tide_task task = as_task(how);
		int err = 0;

		if constexpr (std::is_same_v<How, options>) {
			if (has_several_afters(how))
				err = join_afters(to, how, task);
		}
		if (!err)
			err = send(to, way, task, future);
		if (err)
			keeping_words([this] { delete this; });
		return err;
	}

	template <class How> tide_task as_task(const How &how) noexcept
	{
		tide_task task = how.native();

		task.arg = this;
		task.fn = [](void *self) { static_cast<errand *>(self)->run(); };
		task.done = [](void *self, tide_outcome outcome) {
			static_cast<errand *>(self)->end(outcome);
			delete static_cast<errand *>(self);
		};
		return task;
	}

private:
	virtual void run() = 0;

	virtual void end(tide_outcome) noexcept
	{
	}

	/* A task has one after. So an empty spawn comes after each group, and the task after those. */
	int join_afters(target to, const options &how, tide_task &task)
	{
		int err = tide_group_create(&stand_ins_);

		if (!err)
			err = stand_in(to, task, task.after);
		for (tide_group *after : how.further_afters()) {
			if (!err)
				err = stand_in(to, task, after);
		}
		task.after = stand_ins_;
		return err;
	}

	int stand_in(target to, const tide_task &task, tide_group *after)
	{
		tide_task empty = no_options{ stand_ins_ }.native();

		if (after == task.group || after == task.second_group)
			return refuse(-EINVAL, "the task comes after its own group");
		empty.fn = do_nothing;
		empty.done = ignore_outcome;
		empty.priority = task.priority;
		empty.after = after;
		return tide_spawn(to.pool, &empty, nullptr);
	}

	tide_group *stand_ins_ = nullptr; /* constant from the submit on */
};

template <class Fn> class posted_errand final : public errand
{
public:
	template <class From> posted_errand(std::nullptr_t, From &&fn) : fn_(std::forward<From>(fn))
	{
	}

private:
	void run() override
	{
		call_or_terminate(fn_);
	}

	Fn fn_;
};

template <class How, class From> int send_posted(target to, verb way, const How &how, From &&fn)
{
	using Fn = std::decay_t<From>;

	if constexpr (fits_word<Fn>) {
		if (takes_record(to, way, how)) {
			tide_task task = how.native();

			task.fn = run_word<Fn>;
			task.arg = to_word<Fn>(std::forward<From>(fn));
			task.done = to.traits & has_on_drop ? ignore_outcome : nullptr;
			return send(to, way, task, nullptr);
		}
	} else if constexpr (fits_record<Fn>) {
		if (takes_record(to, way, how))
			return send_record(to, way, how,
					   record<Fn>(nullptr, std::forward<From>(fn)), nullptr);
	}
	errand *made = new (std::nothrow) posted_errand<Fn>(nullptr, std::forward<From>(fn));

	return made ? made->send_to(to, way, how, nullptr) : no_memory();
}

} // namespace tide::detail

#endif
