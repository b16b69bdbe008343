/* SPDX-License-Identifier: MIT */
/*
 * Which tenants have lately used the most time, in fixed memory. One that is not listed takes the place
 * of the last, and half of its time, so a busy one soon rises among any number that come and go.
 * Zeroed memory has none. The caller supplies the lock.
 */
#ifndef TIDE_TENANT_USAGE_H
#define TIDE_TENANT_USAGE_H

#include <tidepool/stats.h>

struct tide_usage {
	int64_t last_halved;
	struct tide_user {
		uint64_t number;
		int64_t time;
	} users[TIDE_TENANTS_SHOWN]; /* the most first */
};

void tide_usage_decay(struct tide_usage *usage, int64_t now);
void tide_usage_add(struct tide_usage *usage, uint64_t number, int64_t time);

/* 0 if it is not listed. */
int64_t tide_usage_of(const struct tide_usage *usage, uint64_t number);

#endif
