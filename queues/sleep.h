/* SPDX-License-Identifier: MIT */
/* For a backend: the core's clock, futex calls and back-off. */
#include "base/spin.h"
