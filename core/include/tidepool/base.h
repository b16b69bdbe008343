/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_BASE_H
#define TIDEPOOL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TIDE_API __attribute__((visibility("default")))
#define TIDE_MUST_CHECK __attribute__((warn_unused_result))

/* Times, in nanoseconds. A wait of zero or less does not wait. */
#define TIDE_FOREVER INT64_MAX
#define TIDE_NOWAIT INT64_C(-1)
#define TIDE_MS(n) ((int64_t)(INT64_C(1000000) * (n)))
#define TIDE_SEC(n) ((int64_t)(INT64_C(1000000000) * (n)))

/* A capacity with no limit. */
#define TIDE_UNBOUNDED SIZE_MAX

struct tide_pool;
struct tide_future;
struct tide_group;
struct tide_inbox;
struct tide_work;

/**
 * tide_last_error() - say why a setting was refused, or a worker could not start
 *
 * A call that refuses a setting or a struct with -EINVAL leaves a sentence here that names the
 * field and the values. So does a submit or a prestart that fails because a worker could not start,
 * whatever it returns. Calls that succeed leave it alone.
 *
 * Return: this thread's last such sentence, or "" if there was none. It is valid until the
 * thread's next call that fails.
 */
TIDE_API const char *tide_last_error(void);

/**
 * tide_last_error_code() - say which error tide_last_error() is about
 *
 * Not every failure leaves a sentence. If this differs from what a call returned, the sentence is
 * that of an earlier call.
 *
 * Return: the negative errno of the call that left it, or 0 after tide_set_last_error().
 */
TIDE_API int tide_last_error_code(void);

/**
 * tide_set_last_error() - word an error for tide_last_error()
 * @text: a sentence, which is copied and cut at 511 bytes; NULL clears it
 *
 * This lets a library that is built on tidepool report its errors in the same place.
 */
TIDE_API void tide_set_last_error(const char *text);

/**
 * tide_set_last_error_code() - say which error the words of tide_set_last_error() are about
 * @code: a negative errno, or 0 for none
 */
TIDE_API void tide_set_last_error_code(int code);

/**
 * tide_backend() - name the queue backend that the library was built with
 *
 * Return: "mutex", "ck_ring", "wfcq" or the name of a backend of your own, as a static string.
 */
TIDE_API const char *tide_backend(void);

/**
 * tide_version() - give the version of the library in use
 *
 * Return: a static string of the form "major.minor.patch".
 */
TIDE_API const char *tide_version(void);

#ifdef __cplusplus
}
#endif

#endif
