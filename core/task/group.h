/* SPDX-License-Identifier: MIT */
/* The pool's side of a group. */
#ifndef TIDE_GROUP_H
#define TIDE_GROUP_H

#include <tidepool/group.h>

/* A task keeps its group alive from the one call to the other. */
void tide_group_join(struct tide_group *group);
void tide_group_leave(struct tide_group *group);

#endif
