/* SPDX-License-Identifier: MIT */
/*
 * A callable, and then its result, in the argument that the pool copies into a task's own record.
 * Nothing here is for programs to use.
 *
 * A record is built on the caller's stack. The pool copies it as bytes if the callable allows that,
 * and otherwise calls move_record(). Only a callable that has a destructor needs a done callback.
 */
#ifndef TIDEPOOL_RECORD_HPP
#define TIDEPOOL_RECORD_HPP

#include <algorithm>
#include <tidepool/callable.hpp>
#include <tidepool/future.h>

namespace tide::detail
{

/* The move happens inside the library, which no exception may cross. */
template <class Fn>
inline constexpr bool fits_record = std::is_nothrow_move_constructible_v<Fn> &&
				    alignof(Fn) <= alignof(std::max_align_t);

enum class content : unsigned char {
	nothing,
	callable,
	value,
	exception
};

/* The task's until its future is ready, and then the future's. */
struct alignas(std::max_align_t) record_head {
	template <class T> T &body() noexcept
	{
		return *std::launder(static_cast<T *>(room()));
	}

	void *room() noexcept
	{
		return reinterpret_cast<unsigned char *>(this) + sizeof(*this);
	}

	void *link; /* the record that it was moved from; after the submit, tide_future_notify()'s */
	content holds;
};

template <class Fn> void destroy_callable(void *record, tide_outcome = TIDE_COMPLETED) noexcept
{
	auto *head = static_cast<record_head *>(record);

	if (head->holds != content::callable)
		return;
	head->holds = content::nothing;
	head->body<Fn>().~Fn();
}

/* If the submit fails after all, the callable goes back, since it may yet be spawned. */
template <class Fn> void move_record(void *to, void *from) noexcept
{
	auto *source = static_cast<record_head *>(from);
	auto *head = new (to ? to : source->link) record_head{ from, content::callable };

	new (head->room()) Fn(std::move(source->body<Fn>()));
	if (to)
		destroy_callable<Fn>(source);
	else
		keeping_words([source] { destroy_callable<Fn>(source); });
}

/* As it is on the caller's stack. */
template <class Fn, std::size_t Room = sizeof(Fn)> struct record {
	using callable = Fn;

	template <class From> record(std::nullptr_t, From &&fn) : head{ nullptr, content::callable }
	{
		new (bytes) Fn(std::forward<From>(fn));
	}

	record(const record &) = delete;
	record &operator=(const record &) = delete;

	static void run(void *copy)
	{
		call_or_terminate(static_cast<record_head *>(copy)->body<Fn>());
	}

	record_head head;
	unsigned char bytes[Room];
};

/* The result takes the callable's place. */
template <class T, class Fn>
struct result_record
	: record<Fn, std::max({ sizeof(Fn), sizeof(boxed<T>), sizeof(std::exception_ptr) })> {
	using result_record::record::record;

	static void run(void *copy)
	{
		auto *head = static_cast<record_head *>(copy);

		call_catching(
			[head] {
				boxed<T> result = boxed<T>::from(head->body<Fn>());

				destroy_callable<Fn>(head);
				new (head->room()) boxed<T>(std::move(result));
				head->holds = content::value;
			},
			[head](std::exception_ptr thrown) {
				destroy_callable<Fn>(head);
				new (head->room()) std::exception_ptr(std::move(thrown));
				head->holds = content::exception;
			});
	}
};

/* A result_record as its future sees it, once that is ready. */
template <class T> class result_slot
{
public:
	explicit result_slot(tide_future *task) noexcept
		: head_(static_cast<record_head *>(tide_future_arg(task)))
	{
	}

	bool is_full() const noexcept
	{
		return head_->holds == content::value || head_->holds == content::exception;
	}

	T take()
	{
		if (head_->holds == content::exception)
			std::rethrow_exception(head_->body<std::exception_ptr>());
		return head_->body<boxed<T>>().unbox();
	}

	void clear() noexcept
	{
		if (head_->holds == content::value)
			head_->body<boxed<T>>().~boxed();
		else if (head_->holds == content::exception)
			head_->body<std::exception_ptr>().~exception_ptr();
	}

	static void discard(void *, tide_future *task, tide_outcome) noexcept
	{
		result_slot(task).clear();
		tide_future_release(task);
	}

	/* Hidden, or g++ would make the notice a unique symbol, which keeps a plugin loaded. */
	__attribute__((visibility("hidden"))) static void
	discard_once_ready(tide_future *task) noexcept
	{
		static constexpr tide_future_notice notice = { discard, nullptr };

		if (tide_future_notify(task, &notice) == -EALREADY)
			discard(nullptr, task, TIDE_COMPLETED);
	}

private:
	record_head *head_;
};

} // namespace tide::detail

#endif
