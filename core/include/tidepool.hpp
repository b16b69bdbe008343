/* SPDX-License-Identifier: MIT */
/*
 * tidepool for C++17: headers only, over the C API, whose promises all hold here.
 *
 *	tide::pool pool;
 *	auto answer = pool.submit([] { return 6 * 7; });
 *	pool.post(tide::options().delay(10ms), [p = std::move(buffer)] { send(*p); });
 *	pool.parallel_for(0, n, [&](std::size_t i) { out[i] = f(in[i]); });
 *	return answer.get();
 *
 * Errors. A call that fails throws std::system_error, with the C function's errno and words. Its
 * try_ form returns a std::error_code instead, and a constructor has a form that fills one in.
 * Under -fno-exceptions those work alike, and the others print the words and abort. An object
 * whose constructor gave an error fails every call with EINVAL.
 *
 * Callables. One is moved or copied in, called with no arguments, and destroyed exactly once,
 * whether it ran, was dropped or was refused. Its future, group and pool are ready only after that.
 * Its destructor must not wait for tasks of the pool.
 *
 * Exceptions. None crosses the library. A future keeps its task's for get(), a scope, a loop or a
 * fork rethrows the first, and one that leaves a posted callable or a work item calls std::terminate().
 * The unwinding of pthread_exit() passes through.
 *
 * Most classes have native(), which gives the C object for the rest of the C API.
 */
#ifndef TIDEPOOL_HPP
#define TIDEPOOL_HPP

#if __cplusplus < 201703L
#error "<tidepool.hpp> needs C++17 or later. <tidepool.h> works from C++11."
#endif

#include <tidepool.h>
#include <tidepool/default_pool.hpp>
#include <tidepool/future.hpp>
#include <tidepool/group.hpp>
#include <tidepool/options.hpp>
#include <tidepool/pool.hpp>
#include <tidepool/scope.hpp>
#include <tidepool/when_all.hpp>
#include <tidepool/work.hpp>

#endif
