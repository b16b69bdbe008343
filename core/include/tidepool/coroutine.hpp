/* SPDX-License-Identifier: MIT */
/*
 * Under C++20, with exceptions: co_await of pool.schedule() and of a future, and future<T> as a
 * coroutine's return type. Such a coroutine starts at once, on its caller's thread.
 *
 * If the task that was to resume a coroutine is dropped, the thread that drops it resumes it, and the
 * co_await throws std::errc::operation_canceled. So a frame of any type unwinds, and none leaks.
 */
#ifndef TIDEPOOL_COROUTINE_HPP
#define TIDEPOOL_COROUTINE_HPP

#include <tidepool/future.hpp>

namespace tide::detail
{

struct move_to_pool {
	target to;
	options how;
};

} // namespace tide::detail

#if defined(__cpp_impl_coroutine) && defined(__cpp_exceptions)
#include <coroutine>

namespace tide::detail
{

/*
 * One co_await, until it is resumed. It is in the frame, which may be gone before await_suspend()
 * returns. So that is never inlined: clang could then keep its variables in the frame too.
 */
struct suspension {
	void resume(tide_outcome how)
	{
		outcome = how;
		frame.resume();
	}

	void throw_if_dropped() const
	{
		if (outcome != TIDE_COMPLETED)
			fail(ECANCELED, why_no_result(outcome));
	}

	std::coroutine_handle<> frame;
	promise_base *input = nullptr;
	tide_outcome outcome = TIDE_COMPLETED;
};

/* Its steps resume a coroutine, which ends the promise itself. */
template <class T> class resumer final : public promise<T>
{
public:
	suspension *suspended = nullptr; /* belongs to whoever takes the next step */

	/*
	 * The frame is gone. If its step was taken or dropped inside proceed(), the caller of that ends
	 * this, in a loop. Otherwise each link of a chain would end the next, deeper in the stack.
	 */
	void end_after_frame()
	{
		std::unique_lock<std::mutex> hold(caller_lock_);

		if (caller_ && pthread_equal(caller_->thread, pthread_self())) {
			caller_->is_to_end = true;
			return;
		}
		hold.unlock();
		this->end();
	}

private:
	/* A call of proceed(). The next may begin, on any thread, before it returns. */
	struct caller : immovable {
		explicit caller(resumer &called) : of(called)
		{
			std::lock_guard<std::mutex> hold(of.caller_lock_);

			of.caller_ = this;
		}

		~caller()
		{
			std::lock_guard<std::mutex> hold(of.caller_lock_);

			if (of.caller_ == this)
				of.caller_ = nullptr;
		}

		resumer &of;
		const pthread_t thread = pthread_self();
		bool is_to_end = false;
	};

	bool proceed() override
	{
		caller own(*this);

		this->step_beside(*suspended->input);
		return own.is_to_end;
	}

	void run_step() override
	{
		suspended->resume(TIDE_COMPLETED);
	}

	bool finish_step(tide_outcome how) noexcept override
	{
		if (how != TIDE_COMPLETED)
			suspended->resume(how);
		return false;
	}

	std::mutex caller_lock_;
	caller *caller_ = nullptr; /* under that lock: the latest, until it returns */
};

template <class T> class coroutine_base
{
public:
	/* Reached with a promise only if someone else's awaiter destroys the frame. */
	~coroutine_base()
	{
		if (!promised)
			return;
		promised->outcome = TIDE_CANCELLED;
		promised->end();
	}

	future<T> get_return_object() noexcept
	{
		return access::future_of<T>(promised);
	}

	std::suspend_never initial_suspend() noexcept
	{
		return {};
	}

	/* The future is ready only after the frame, and its arguments, are destroyed. */
	struct farewell : std::suspend_always {
		template <class Own>
		__attribute__((noinline)) void
		await_suspend(std::coroutine_handle<Own> frame) noexcept
		{
			auto ending = std::move(frame.promise().promised);

			frame.destroy();
			ending->end_after_frame();
		}
	};

	farewell final_suspend() noexcept
	{
		return {};
	}

	void unhandled_exception()
	{
		promised->result.reset();
		promised->thrown = std::current_exception();
		/* What has no exception_ptr is the unwinding of a thread that ends. */
		if (!promised->thrown)
			abort_with("a coroutine has ended its thread");
	}

	std::shared_ptr<resumer<T>> promised = need_promise<resumer<T>>();
};

template <class T> struct coroutine : coroutine_base<T> {
	template <class From = T> void return_value(From &&value)
	{
		this->promised->keep_result_of([&]() -> T { return std::forward<From>(value); });
	}
};

template <> struct coroutine<void> : coroutine_base<void> {
	void return_void()
	{
		promised->result.emplace();
	}
};

template <class T> auto resumer_for(std::coroutine_handle<coroutine<T>> frame) noexcept
{
	return frame.promise().promised;
}

/* For a coroutine of another library's type. */
inline auto resumer_for(std::coroutine_handle<>)
{
	return need_promise<resumer<void>>();
}

class pool_awaiter : public std::suspend_always
{
public:
	explicit pool_awaiter(move_to_pool where) noexcept : where_(std::move(where))
	{
	}

	template <class Own>
	__attribute__((noinline)) bool await_suspend(std::coroutine_handle<Own> frame)
	{
		/* The frame, and so this, may be gone as soon as the spawn is accepted. */
		move_to_pool where = std::move(where_);
		auto own = resumer_for(frame);

		paused_.frame = frame;
		own->suspended = &paused_;
		if (own->is_cancelled()) {
			paused_.outcome = TIDE_CANCELLED;
			return false;
		}
		int err = own->step_in(where.to, verb::spawn, where.how);

		if (!err)
			return true;
		if (err != -ESHUTDOWN)
			check(err);
		paused_.outcome = TIDE_ABANDONED;
		return false;
	}

	void await_resume() const
	{
		paused_.throw_if_dropped();
	}

private:
	move_to_pool where_;
	suspension paused_;
};

inline pool_awaiter operator co_await(move_to_pool where) noexcept
{
	return pool_awaiter(std::move(where));
}

template <class T> class future_awaiter
{
public:
	explicit future_awaiter(future<T> &&awaited) noexcept : awaited_(std::move(awaited))
	{
	}

	bool await_ready() const
	{
		return awaited_.wait(std::chrono::seconds(0));
	}

	template <class Own>
	__attribute__((noinline)) bool await_suspend(std::coroutine_handle<Own> frame)
	{
		promise_base::pointer input = access::promise_of(awaited_);
		auto own = resumer_for(frame);

		paused_.frame = frame;
		paused_.input = input.get();
		own->suspended = &paused_;
		return own->follow(input);
	}

	T await_resume()
	{
		paused_.throw_if_dropped();
		return awaited_.get();
	}

private:
	future<T> awaited_;
	suspension paused_;
};

} // namespace tide::detail

namespace tide
{

/* The coroutine goes on as a spawn in the future's pool, or at once if the future is ready. */
template <class T> detail::future_awaiter<T> operator co_await(future<T> &&awaited) noexcept
{
	return detail::future_awaiter<T>(std::move(awaited));
}

} // namespace tide

/* NOLINTNEXTLINE(cert-dcl58-cpp): the standard asks for this specialisation */
template <class T, class... Args> struct std::coroutine_traits<tide::future<T>, Args...> {
	using promise_type = tide::detail::coroutine<T>;
};

#endif
#endif
