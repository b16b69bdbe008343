/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_FUTURE_HPP
#define TIDEPOOL_FUTURE_HPP

#include <tidepool/promise.hpp>

namespace tide
{

template <class T> class future;

namespace detail
{

inline const char *why_no_result(tide_outcome outcome) noexcept
{
	switch (outcome) {
	case TIDE_COMPLETED:
		return "the task ended its thread, and left no result";
	case TIDE_DISCARDED:
		return "the task was discarded by the overflow policy";
	case TIDE_CANCELLED:
		return "the task was cancelled";
	case TIDE_EXPIRED:
		return "the task expired in the queue";
	default:
		return "the task was abandoned at shutdown";
	}
}

template <class Fn, class T> struct continuation_result {
	using type = kept_as<std::invoke_result_t<Fn &, T>>;
};

template <class Fn> struct continuation_result<Fn, void> {
	using type = result_of<Fn>;
};

/* The promise of future::then(). */
template <class T, class Fn, class U = typename continuation_result<Fn, T>::type>
class continuation final : public promise<U>
{
public:
	template <class From>
	continuation(std::shared_ptr<promise<T>> input, From &&fn) : input_(std::move(input))
	{
		fn_.emplace(std::forward<From>(fn));
	}

private:
	bool proceed() override
	{
		tide_outcome how = this->is_cancelled() ? TIDE_CANCELLED : input_->outcome;

		if (input_->thrown)
			this->thrown = std::move(input_->thrown);
		else if (how != TIDE_COMPLETED || !input_->result)
			this->outcome = how;
		else
			return this->step_beside(*input_);
		return finish_step(this->outcome);
	}

	void run_step() override
	{
		auto call = [this]() -> decltype(auto) {
			if constexpr (std::is_void_v<T>)
				return (*fn_)();
			else
				return (*fn_)(input_->result->unbox());
		};

		this->keep_result_of(call);
	}

	bool finish_step(tide_outcome how) noexcept override
	{
		this->outcome = how;
		fn_.reset();
		input_.reset();
		return true;
	}

	/* Both belong to whoever takes the next step. */
	std::shared_ptr<promise<T>> input_;
	std::optional<Fn> fn_;
};

/* What the parts of this header need of each other's insides. */
struct access {
	template <class Pool> static target target_of(const Pool &pool) noexcept
	{
		return pool.target();
	}

	template <class T, class How, class From>
	static int start(future<T> &made, target to, verb way, const How &how, From &&fn)
	{
		using Fn = std::decay_t<From>;

		if constexpr (fits_record<Fn> && alignof(boxed<T>) <= alignof(std::max_align_t)) {
			if (takes_record(to, way, how))
				return send_record(
					to, way, how,
					result_record<T, Fn>(nullptr, std::forward<From>(fn)),
					&made.task_);
		}
		/* NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it miscounts the owners */
		auto promised = make_promise<promised_call<T, Fn>>(nullptr, std::forward<From>(fn));
		int err = promised ? promised->step_in(to, way, how) : no_memory();

		if (err)
			keeping_words([&promised] { promised.reset(); });
		made.promise_ = std::move(promised);
		return err;
	}

	template <class T> static future<T> future_of(std::shared_ptr<promise<T>> promised) noexcept
	{
		future<T> made;

		made.promise_ = std::move(promised);
		return made;
	}

	/* It stays that future's, which from now on has no other. */
	template <class T> static const std::shared_ptr<promise<T>> &promise_of(future<T> &of)
	{
		if (!of.valid())
			check(future<T>::no_task());
		if (of.task_) {
			auto adopted = need_promise<adopted_task<T>>();

			adopted->adopt(std::exchange(of.task_, nullptr));
			of.promise_ = std::move(adopted);
		}
		return of.promise_;
	}

	template <class T> static void forget(future<T> &spent) noexcept
	{
		spent.promise_.reset();
	}
};

} // namespace detail

/*
 * The result of a task, a continuation or a coroutine: any type that can be moved, a reference, or
 * void. It may outlive the pool. The destructor neither waits nor cancels, unless an exception unwinds
 * past it: then it does both. Threads may wait and cancel side by side, but get() and then() must
 * overlap no other call.
 */
template <class T> class future
{
public:
	future() noexcept = default;

	future(future &&other) noexcept
		: task_(std::exchange(other.task_, nullptr)), promise_(std::move(other.promise_)),
		  frame_(other.frame_)
	{
	}

	future &operator=(future &&other) noexcept
	{
		future old(std::move(other));

		swap(old);
		old.let_go();
		return *this;
	}

	~future()
	{
		if (!valid())
			return;
		if (frame_.is_unwinding()) {
			cancel();
			static_cast<void>(try_wait());
		}
		let_go();
	}

	void swap(future &other) noexcept
	{
		std::swap(task_, other.task_);
		promise_.swap(other.promise_);
	}

	/* Whether it has a task: from a submit until its result is taken. */
	bool valid() const noexcept
	{
		return task_ || promise_;
	}

	/*
	 * Wait, and then take the result, or rethrow what the task threw. A task that was dropped
	 * gives std::errc::operation_canceled, and the future stays valid for outcome().
	 */
	T get()
	{
		detail::check(await_result());
		return take();
	}

	/* As get(), into @value. What the task threw is still rethrown. */
	template <class Into> [[nodiscard]] std::error_code try_get(Into &value)
	{
		std::error_code error = await_result();

		if (!error)
			value = take();
		return error;
	}

	/* The same, for a result that is void or is not wanted. */
	[[nodiscard]] std::error_code try_get()
	{
		std::error_code error = await_result();

		if (!error)
			static_cast<void>(take());
		return error;
	}

	/* Until the task has ended, in whatever way. False if @timeout ran out first. */
	bool wait(duration timeout = forever) const
	{
		return detail::in_time(try_wait(timeout));
	}

	[[nodiscard]] std::error_code try_wait(duration timeout = forever) const
	{
		return wait_for_outcome(timeout, nullptr);
	}

	/* Wait, and say how the task ended. One that threw has completed. */
	tide_outcome outcome() const
	{
		tide_outcome how = TIDE_COMPLETED;

		detail::check(wait_for_outcome(forever, &how));
		return how;
	}

	/*
	 * True if this dropped the task. In one that is running, tide_should_stop() becomes true. What a
	 * continuation or a coroutine is waiting for is cancelled too.
	 */
	bool cancel()
	{
		return task_ ? tide_future_cancel(task_) == 0 : promise_ && promise_->cancel();
	}

	/*
	 * Spawn @fn with the result, in the same pool, once there is one. An exception or a drop passes
	 * @fn by, and comes out of the new future.
	 */
	template <class Fn, class Next = detail::continuation<T, std::decay_t<Fn>>>
	future<typename Next::value_type> then(Fn &&fn) &&
	{
		auto input = detail::access::promise_of(*this);
		auto next = detail::need_promise<Next>(input, std::forward<Fn>(fn));

		promise_.reset();
		next->begin_after(std::move(input));
		return detail::access::future_of<typename Next::value_type>(std::move(next));
	}

	/* NULL if no single task of a pool stands behind it. */
	tide_future *native() const noexcept
	{
		return promise_ ? promise_->only_task() : task_;
	}

private:
	friend struct detail::access;

	using slot = detail::result_slot<T>;

	static std::error_code no_task() noexcept
	{
		return detail::code_of(
			detail::refuse(-EINVAL, "the future has no task, or its result was taken"));
	}

	std::error_code wait_for_outcome(duration timeout, tide_outcome *how) const
	{
		if (task_)
			return detail::code_of(tide_future_wait(task_, timeout.native(), how));
		if (!promise_)
			return no_task();
		int err = promise_->wait(timeout.native());

		if (!err && how)
			*how = promise_->outcome;
		return detail::code_of(err);
	}

	std::error_code await_result()
	{
		tide_outcome how = TIDE_COMPLETED;
		std::error_code error = wait_for_outcome(forever, &how);

		if (error || (task_ ? slot(task_).is_full() : promise_->result || promise_->thrown))
			return error;
		return detail::code_of(detail::refuse(-ECANCELED, detail::why_no_result(how)));
	}

	T take()
	{
		if (!task_)
			return std::exchange(promise_, nullptr)->take();
		struct spent_task {
			~spent_task()
			{
				slot::discard(nullptr, task, TIDE_COMPLETED);
			}

			tide_future *task;
		} spent{ std::exchange(task_, nullptr) };

		return slot(spent.task).take();
	}

	void let_go() noexcept
	{
		if (task_)
			slot::discard_once_ready(std::exchange(task_, nullptr));
		promise_.reset();
	}

	/* One or the other: a task with the result in its record, or a result on the heap. */
	tide_future *task_ = nullptr;
	std::shared_ptr<detail::promise<T>> promise_;
	detail::unwinding_check frame_;
};

} // namespace tide

#endif
