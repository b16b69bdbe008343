/* SPDX-License-Identifier: MIT */
/* Times and errors, between their C and their C++ forms. */
#ifndef TIDEPOOL_BASE_HPP
#define TIDEPOOL_BASE_HPP

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <system_error>
#include <tidepool/base.h>

namespace tide
{

/* Any std::chrono duration converts to this. It is rounded up, and 292 years are for ever. */
class duration
{
public:
	template <class Rep, class Period>
	constexpr duration(std::chrono::duration<Rep, Period> span) noexcept
		: ns_(round_up(std::chrono::duration<long double, std::nano>(span).count()))
	{
	}

	/* In nanoseconds, as the C API takes it. */
	constexpr int64_t native() const noexcept
	{
		return ns_;
	}

private:
	static constexpr int64_t round_up(long double ns) noexcept
	{
		if (!(ns > static_cast<long double>(-TIDE_FOREVER)))
			return -TIDE_FOREVER;
		if (ns >= static_cast<long double>(TIDE_FOREVER))
			return TIDE_FOREVER;
		auto whole = static_cast<int64_t>(ns);

		return static_cast<long double>(whole) < ns ? whole + 1 : whole;
	}

	int64_t ns_;
};

/* Not inline: g++ would make it a unique symbol, and a library that has one is never unloaded. */
constexpr duration forever = std::chrono::nanoseconds::max();

namespace detail
{

inline std::error_code code_of(int result) noexcept
{
	return { -result, std::generic_category() };
}

/* For what the C++ side refuses by itself. */
inline int refuse(int result, const char *words) noexcept
{
	tide_set_last_error(words);
	tide_set_last_error_code(result);
	return result;
}

/* A refused callable's destructor may make a call that fails too, with words of its own. */
template <class Fn> __attribute__((cold, noinline)) void keeping_words(Fn destroy) noexcept
{
	int code = tide_last_error_code();
	char words[512];

	std::snprintf(words, sizeof(words), "%s", tide_last_error());
	destroy();
	refuse(code, words);
}

inline const char *words_for(int error) noexcept
{
	if (tide_last_error_code() == -error)
		return tide_last_error();
	switch (error) {
	case EINVAL:
		return tide_last_error();
	case ENOMEM:
		return "no memory";
	case EAGAIN:
		return "the pool is full";
	case ETIMEDOUT:
		return "no room came in time";
	case EDEADLK:
		return "the caller would have waited for itself";
	case ESHUTDOWN:
		return "the pool is shut down";
	case ECHILD:
		return "the pool was made before a fork(), and this is the child";
	default:
		return "a hook has failed";
	}
}

[[noreturn]] inline void abort_with(const char *words) noexcept
{
	std::fprintf(stderr, "tidepool: %s\n", words);
	std::abort();
}

[[noreturn]] inline void fail(int error, const char *words)
{
#ifdef __cpp_exceptions
	/* So that a later failure that has no words of its own does not take these. */
	tide_set_last_error_code(0);
	throw std::system_error(error, std::generic_category(), words);
#else
	static_cast<void>(error);
	abort_with(words);
#endif
}

inline void check(int result)
{
	if (result)
		fail(-result, words_for(-result));
}

inline void check(std::error_code error)
{
	check(-error.value());
}

/* For a wait, in which a timeout is an answer. */
inline bool in_time(std::error_code error)
{
	if (error.value() != ETIMEDOUT)
		check(error);
	return !error;
}

/* Tells a destructor whether it is called by an exception that was thrown since its object was made. */
class unwinding_check
{
public:
	bool is_unwinding() const noexcept
	{
		return in_flight() > at_first_;
	}

private:
	static int in_flight() noexcept
	{
#ifdef __cpp_exceptions
		return std::uncaught_exceptions();
#else
		return 0;
#endif
	}

	int at_first_ = in_flight();
};

/* Tasks refer to such an object, so it stays where it is. */
struct immovable {
	immovable() = default;
	immovable(const immovable &) = delete;
	immovable &operator=(const immovable &) = delete;
};

} // namespace detail
} // namespace tide

#endif
