/* SPDX-License-Identifier: MIT */
/* How a group that empties reaches the pools whose tasks come after it. */
#ifndef TIDE_GROUPS_H
#define TIDE_GROUPS_H

#include "task/group.h"

extern const struct tide_follower_ops tide_parked_follower;

#endif
