/* SPDX-License-Identifier: MIT */
/* Workers that are stuck with the low priority of the thread that started them. */
#ifndef TEST_DEMOTED_H
#define TEST_DEMOTED_H

#include "traits.h"

/* Drop all privilege, and check that a worker started after @demotion works and then makes way. */
void check_makes_way(change_fn *demotion);

#endif
