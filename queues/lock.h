/* SPDX-License-Identifier: MIT */
/* For a backend: the core's lock. */
#include "base/lock.h"
