/* SPDX-License-Identifier: MIT */
/* GET /pools/NAME/dump: the text of tide_pool_dump(). */
#ifndef TIDE_ADMIN_DUMP_H
#define TIDE_ADMIN_DUMP_H

#include "http/request.h"

/* It needs the admin's lock. */
struct tide_reply tide_dump_answer(const struct tide_call *call);

#endif
