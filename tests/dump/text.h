/* SPDX-License-Identifier: MIT */
/* Taking a dump of the fixture's pool, and looking for words in it. */
#ifndef TEST_DUMP_TEXT_H
#define TEST_DUMP_TEXT_H

#include "shorthand.h"

/* Also checks that the dump allocates nothing. The text lasts until the next call. */
const char *take_dump(void);

/* In the last dump. */
__attribute__((format(printf, 3, 4))) void check_dump_has(const char *file, int line,
							  const char *format, ...);

#define CHECK_DUMP_HAS(...) check_dump_has(__FILE__, __LINE__, __VA_ARGS__)

#endif
