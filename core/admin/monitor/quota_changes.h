/* SPDX-License-Identifier: MIT */
/* Reporting that a pool has followed its CPU quota: its counts have moved, and its settings not. */
#ifndef TIDE_ADMIN_QUOTA_CHANGES_H
#define TIDE_ADMIN_QUOTA_CHANGES_H

#include "config/member.h"

/* L: as of the last check. It starts zeroed. */
struct tide_quota_changes {
	int64_t given_core, given_max; /* the settings */
	unsigned int core, max;	       /* the counts in force */
};

/* @sample was taken after the member's settings were last brought up to date. Needs the lock. */
void tide_quota_changes_check(struct tide_quota_changes *last, const struct tide_member *member,
			      const struct tide_sample *sample);

#endif
