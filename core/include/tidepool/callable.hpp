/* SPDX-License-Identifier: MIT */
/* How C calls a C++ callable, and what becomes of its exceptions. Nothing here is for programs. */
#ifndef TIDEPOOL_CALLABLE_HPP
#define TIDEPOOL_CALLABLE_HPP

#include <atomic>
#include <cstddef>
#include <exception>
#include <new>
#include <pthread.h>
#include <tidepool/base.hpp>
#include <tidepool/task.h>
#include <type_traits>
#include <utility>

namespace tide::detail
{

/* Call @fn, and give @caught what it throws. noexcept would make pthread_exit() fatal. */
template <class Fn, class Caught> void call_catching(Fn &&fn, [[maybe_unused]] Caught &&caught)
{
#ifdef __cpp_exceptions
	try {
		static_cast<void>(fn());
	} catch (...) {
		std::exception_ptr thrown = std::current_exception();

		/* What has no exception_ptr is the unwinding of a thread that ends. */
		if (!thrown)
			throw;
		caught(std::move(thrown));
	}
#else
	static_cast<void>(fn());
#endif
}

template <class Fn> void call_or_terminate(Fn &fn)
{
	call_catching(fn, [](const std::exception_ptr &) { std::terminate(); });
}

/* Of the pieces of one loop or fork, or the members of a scope. */
class first_exception
{
public:
	template <class Fn> void call(Fn &&fn)
	{
		call_catching(fn, [this](std::exception_ptr thrown) { keep(std::move(thrown)); });
	}

	void keep(std::exception_ptr thrown) noexcept
	{
		if (!claimed_.exchange(true, std::memory_order_relaxed))
			first_ = std::move(thrown);
	}

	bool has_come() const noexcept
	{
		return claimed_.load(std::memory_order_relaxed);
	}

	/* It can then be used again. */
	void rethrow()
	{
		if (!first_)
			return;
		std::exception_ptr thrown = std::exchange(first_, nullptr);

		claimed_.store(false, std::memory_order_relaxed);
		std::rethrow_exception(thrown);
	}

private:
	std::atomic<bool> claimed_{ false };
	std::exception_ptr first_; /* its claimer's, until every piece has returned */
};

/* For a callable that outlives the call. */
template <class Fn, class... Args> void call_at(void *fn, Args... args)
{
	(*static_cast<Fn *>(fn))(args...);
}

/* As the callable returns it, but an rvalue reference becomes a value. */
template <class T>
using kept_as = std::conditional_t<std::is_lvalue_reference_v<T>, T, std::decay_t<T>>;

template <class Fn> using result_of = kept_as<std::invoke_result_t<std::decay_t<Fn> &>>;

/* An object in place of a reference, or of void. */
template <class T> struct boxed {
	template <class Fn> static boxed from(Fn &fn)
	{
		return { fn() };
	}

	T unbox()
	{
		return std::forward<T>(value);
	}

	T value;
};

template <> struct boxed<void> {
	template <class Fn> static boxed from(Fn &fn)
	{
		fn();
		return {};
	}

	void unbox()
	{
	}
};

/* Not std::is_trivially_copyable, which g++ denies of a lambda once its assignment is declared. */
template <class Fn>
inline constexpr bool moves_as_bytes =
	std::is_trivially_move_constructible_v<Fn> &&std::is_trivially_destructible_v<Fn>;

template <class Fn>
inline constexpr bool fits_word = moves_as_bytes<Fn> && sizeof(Fn) <= sizeof(void *);

template <class Fn> void *to_word([[maybe_unused]] Fn fn) noexcept
{
	void *word = nullptr;

	if constexpr (!std::is_empty_v<Fn>)
		std::memcpy(&word, __builtin_addressof(fn), sizeof(fn));
	return word;
}

template <class Fn> void run_word(void *word)
{
	alignas(Fn) unsigned char bytes[sizeof(Fn)];

	std::memcpy(bytes, &word, sizeof(bytes));
	call_or_terminate(*std::launder(reinterpret_cast<Fn *>(bytes)));
}

} // namespace tide::detail

#endif
