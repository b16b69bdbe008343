/* SPDX-License-Identifier: MIT */
/* Checks of what a call throws. */
#ifndef TEST_THROWING_HPP
#define TEST_THROWING_HPP

#include "support.hpp"

template <class Fn>
void check_refused(Fn call, int error, const char *words, const char *file, int line)
{
	try {
		call();
	} catch (const std::system_error &thrown) {
		check(thrown.code() == std::errc(error) && std::strstr(thrown.what(), words),
		      thrown.what(), file, line);
		return;
	}
	bridge_fail(file, line, "nothing was thrown");
}

#define CHECK_REFUSED(call, error, words) \
	check_refused([&] { static_cast<void>(call); }, error, words, __FILE__, __LINE__)

/* What @fn throws, or -1. */
template <class Fn> int number_thrown_by(Fn fn)
{
	try {
		fn();
	} catch (int number) {
		return number;
	}
	return -1;
}

#endif
