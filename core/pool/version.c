/* SPDX-License-Identifier: MIT */
/* Which library this is. */
#include <tidepool/base.h>

#include "backend.h"

const char *tide_backend(void)
{
	return tide_store_name();
}

const char *tide_version(void)
{
	return TIDE_VERSION;
}
