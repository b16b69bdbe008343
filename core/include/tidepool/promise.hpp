/* SPDX-License-Identifier: MIT */
/*
 * A result that takes more than one task: that of a continuation, of when_all() or of a coroutine.
 * Nothing here is for programs to use.
 *
 * Until it ends, a promise either waits for another promise, its input, or has a step, which is a task
 * of a pool. A waiter follows the inputs down to a step and waits for that in C, which runs it if need
 * be. Chains are long, so every walk along one is a loop.
 */
#ifndef TIDEPOOL_PROMISE_HPP
#define TIDEPOOL_PROMISE_HPP

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <tidepool/parallel.h>
#include <tidepool/send.hpp>

namespace tide::detail
{

/* A task's future, for several owners. The library sets it before the task can run. */
struct step_handle : immovable {
	~step_handle()
	{
		tide_future_release(task);
	}

	tide_future *task = nullptr;
};

class promise_base : public std::enable_shared_from_this<promise_base>, immovable
{
public:
	using pointer = std::shared_ptr<promise_base>;

	virtual ~promise_base() = default;

	/* Returns as tide_future_wait() does. */
	int wait(int64_t timeout)
	{
		if (timeout != TIDE_FOREVER)
			return sleep_for(timeout) ? 0 : -ETIMEDOUT;
		if (has_ended())
			return 0;
		std::vector<pointer> path{ shared_from_this() };

		while (!path.empty()) {
			view now = path.back()->look();

			if (now.has_ended)
				path.pop_back();
			else if (now.input && !now.input->has_ended())
				path.push_back(std::move(now.input));
			else if (int err = path.back()->await_change(now))
				return err;
		}
		return 0;
	}

	/* True if that has dropped a task, and so ended this. */
	bool cancel()
	{
		std::vector<pointer> left{ shared_from_this() };
		std::vector<std::shared_ptr<step_handle>> steps;
		bool has_dropped = false;

		/* All are marked before any step is dropped, so that none goes on to its next. */
		while (!left.empty()) {
			pointer each = std::move(left.back());

			left.pop_back();
			each->mark_cancelled(left, steps);
		}
		for (auto &step : steps)
			has_dropped |= tide_future_cancel(step->task) == 0;
		return has_dropped && has_ended();
	}

	bool has_ended()
	{
		return look().has_ended;
	}

	bool is_cancelled()
	{
		std::lock_guard<std::mutex> hold(lock_);

		return is_cancelled_;
	}

	virtual tide_future *only_task() noexcept
	{
		return nullptr;
	}

	/* Have proceed() called once @input has ended. False, with no call, if it has already. */
	bool follow(const pointer &input)
	{
		bool cancels;

		{
			std::lock_guard<std::mutex> hold(lock_);

			note_change();
			input_ = input;
			cancels = is_cancelled_;
		}
		if (cancels)
			input->cancel();
		std::lock_guard<std::mutex> hold(input->lock_);

		if (!input->has_ended_)
			input->follower_ = shared_from_this();
		return !input->has_ended_;
	}

	void begin_after(const pointer &input)
	{
		if (!follow(input) && proceed())
			end();
	}

	/* Publish the outcome, and go on with those that have waited for it. */
	void end()
	{
		pointer next = mark_ended();

		while (next && next->proceed())
			next = next->mark_ended();
	}

	/* Have a pool call run_step() and then finish_step(). Neither is called after a failure. */
	template <class How> int step_in(target to, verb way, const How &how)
	{
		return start_step([&](errand *step, tide_future **task) {
			return step->send_to(to, way, how, task);
		});
	}

	/* These two belong to whoever takes the next step, and are constant once it has ended. */
	tide_outcome outcome = TIDE_COMPLETED;
	std::shared_ptr<step_handle> home; /* a task of the pool where its follower is to run */

protected:
	/* Each of these returns true if the promise is now to end. */
	virtual bool proceed()
	{
		return true;
	}

	virtual bool finish_step(tide_outcome how) noexcept
	{
		outcome = how;
		return true;
	}

	virtual void run_step()
	{
	}

	/* A step in the pool of @input. With no pool, or no memory, this thread takes it. */
	bool step_beside(const promise_base &input)
	{
		std::shared_ptr<step_handle> earlier = input.home;
		int err = -EINVAL;

		home = earlier;
		if (earlier && earlier->task) {
			err = start_step([&](errand *step, tide_future **task) {
				tide_task spawned = step->as_task(no_options());
				int refusal = tide_spawn_beside(earlier->task, &spawned, task);

				if (refusal)
					delete step;
				return refusal;
			});
		}
		if (!err)
			return false;
		if (err == -ESHUTDOWN)
			return finish_step(TIDE_ABANDONED);
		run_step();
		return finish_step(TIDE_COMPLETED);
	}

	/* For a waiter to run, and a cancel to drop. Nothing if the promise has moved on since. */
	void show_step(const std::shared_ptr<step_handle> &step, uint64_t since)
	{
		std::unique_lock<std::mutex> hold(lock_);

		if (changes_ != since || !step->task)
			return;
		note_change();
		step_ = step;
		if (!is_cancelled_)
			return;
		hold.unlock();
		tide_future_cancel(step->task);
	}

	/* What a cancel reaches besides the input. Set before it begins, and cleared under the lock. */
	std::vector<pointer> later_inputs;

private:
	struct view {
		pointer input;
		std::shared_ptr<step_handle> step;
		uint64_t changes;
		bool has_ended;
	};

	class step_errand final : public errand
	{
	public:
		explicit step_errand(pointer of) noexcept : of_(std::move(of))
		{
		}

	private:
		void run() override
		{
			of_->run_step();
		}

		void end(tide_outcome how) noexcept override
		{
			if (of_->finish_step(how))
				of_->end();
		}

		pointer of_;
	};

	template <class Send> int start_step(Send send_it)
	{
		pointer self = shared_from_this();
		std::shared_ptr<step_handle> step;
		errand *made = nullptr;

		call_catching(
			[&] {
				step.reset(new (std::nothrow) step_handle);
				made = step ? new (std::nothrow) step_errand(self) : nullptr;
			},
			[](const std::exception_ptr &) {});
		if (!made)
			return no_memory();
		uint64_t since = begin_step();
		std::shared_ptr<step_handle> earlier = std::exchange(home, step);
		int err = send_it(made, &step->task);

		if (err)
			home = std::move(earlier);
		else
			show_step(step, since);
		return err;
	}

	uint64_t begin_step()
	{
		std::lock_guard<std::mutex> hold(lock_);

		note_change();
		return changes_;
	}

	/* Under the lock. What is dropped here has ended, and so holds no chain. */
	void note_change() noexcept
	{
		input_.reset();
		step_.reset();
		changes_++;
		changed_.notify_all();
	}

	view look()
	{
		std::lock_guard<std::mutex> hold(lock_);

		return { input_, step_, changes_, has_ended_ };
	}

	int await_change(const view &seen)
	{
		int err = seen.step ? tide_future_wait(seen.step->task, TIDE_FOREVER, nullptr) : 0;

		if (err || look().changes != seen.changes)
			return err;
		sleep([&](std::unique_lock<std::mutex> &hold) {
			changed_.wait(hold, [&] { return changes_ != seen.changes; });
		});
		return 0;
	}

	bool sleep_for(int64_t timeout)
	{
		/* Added to the clock, a longer one could overflow. */
		std::chrono::nanoseconds span(std::min(timeout, TIDE_FOREVER / 2));

		if (timeout > 0 && !has_ended()) {
			sleep([&](std::unique_lock<std::mutex> &hold) {
				changed_.wait_for(hold, span, [this] { return has_ended_; });
			});
		}
		return has_ended();
	}

	/* As the library's own waits: it counts as blocked, and is no cancellation point. */
	template <class Wait> void sleep(Wait wait_under)
	{
		int cancel_state;

		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		tide_blocking_begin();
		{
			std::unique_lock<std::mutex> hold(lock_);

			wait_under(hold);
		}
		tide_blocking_end();
		pthread_setcancelstate(cancel_state, nullptr);
	}

	void mark_cancelled(std::vector<pointer> &inputs,
			    std::vector<std::shared_ptr<step_handle>> &steps)
	{
		std::lock_guard<std::mutex> hold(lock_);

		if (std::exchange(is_cancelled_, true))
			return;
		/* Not insert(), which under C++20 has a unique symbol that keeps a plugin loaded. */
		for (const pointer &later : later_inputs)
			inputs.push_back(later);
		if (input_)
			inputs.push_back(input_);
		if (step_)
			steps.push_back(step_);
	}

	pointer mark_ended()
	{
		/* Outside the lock, since their results go with them. */
		std::vector<pointer> inputs;
		pointer input;
		std::lock_guard<std::mutex> hold(lock_);

		inputs.swap(later_inputs);
		input.swap(input_);
		note_change();
		has_ended_ = true;
		return std::move(follower_);
	}

	std::mutex lock_; /* protects all that follows */
	std::condition_variable changed_;
	uint64_t changes_ = 0;
	pointer input_, follower_;
	std::shared_ptr<step_handle> step_;
	bool has_ended_ = false, is_cancelled_ = false;
};

template <class T> class promise : public promise_base
{
public:
	using value_type = T;

	T take()
	{
		if (thrown)
			std::rethrow_exception(std::exchange(thrown, nullptr));
		/* Here, and not with the promise, which the thread that ended it may still hold. */
		boxed<T> taken = std::move(*result);

		result.reset();
		return taken.unbox();
	}

	template <class Fn> void keep_result_of(Fn &&fn)
	{
		call_catching([&] { result.emplace(boxed<T>::from(fn)); },
			      [this](std::exception_ptr error) { thrown = std::move(error); });
	}

	/* Like the outcome, until it has ended. Then they belong to its future or its follower. */
	std::optional<boxed<T>> result;
	std::exception_ptr thrown;
};

/* Not std::make_shared(), which has a unique symbol under g++. NULL for lack of memory. */
template <class Promise, class... Args> std::shared_ptr<Promise> make_promise(Args &&...args)
{
	auto *made = new (std::nothrow) Promise(std::forward<Args>(args)...);

	return made ? std::shared_ptr<Promise>(made) : nullptr;
}

template <class Promise, class... Args> std::shared_ptr<Promise> need_promise(Args &&...args)
{
	auto made = make_promise<Promise>(std::forward<Args>(args)...);

	if (!made)
		fail(ENOMEM, "no memory for a future");
	return made;
}

/* That of a submit that no record can carry. */
template <class T, class Fn> class promised_call final : public promise<T>
{
public:
	template <class From> promised_call(std::nullptr_t, From &&fn)
	{
		fn_.emplace(std::forward<From>(fn));
	}

private:
	tide_future *only_task() noexcept override
	{
		return this->home->task;
	}

	void run_step() override
	{
		this->keep_result_of(*fn_);
	}

	bool finish_step(tide_outcome how) noexcept override
	{
		fn_.reset();
		this->outcome = how;
		return true;
	}

	std::optional<Fn> fn_; /* the step's */
};

/* That of a task with its result in its record, once something is to follow it. */
template <class T> class adopted_task final : public promise<T>
{
public:
	adopted_task()
	{
		this->home.reset(new step_handle);
	}

	void adopt(tide_future *task)
	{
		tide_outcome how = TIDE_ABANDONED;

		this->home->task = task;
		this->show_step(this->home, 0);
		until_ready_ = this->shared_from_this();
		if (tide_future_notify(task, &notice_) == 0)
			return;
		/* This fails only in the child of a fork(), where the task will never end. */
		int err = tide_future_wait(task, TIDE_NOWAIT, &how);

		on_ready(this, err ? nullptr : task, how);
	}

private:
	static void on_ready(void *arg, tide_future *task, tide_outcome how)
	{
		auto *self = static_cast<adopted_task *>(arg);
		promise_base::pointer alive = std::move(self->until_ready_);
		result_slot<T> slot(task);

		if (task && slot.is_full()) {
			self->keep_result_of([&]() -> T { return slot.take(); });
			slot.clear();
		}
		self->outcome = how;
		self->end();
	}

	const tide_future_notice notice_ = { on_ready, this };
	promise_base::pointer until_ready_; /* the notice's */
};

} // namespace tide::detail

#endif
