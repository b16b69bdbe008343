/* SPDX-License-Identifier: MIT */
/* Running the tuner on a pool, and sharing the pool's threads with its operator. */
#ifndef TIDE_ADMIN_TUNER_H
#define TIDE_ADMIN_TUNER_H

#include "common/sample.h"
#include "tuner/controller.h"

struct tide_admin;
struct tide_member;

enum tide_tuner_mode {
	TIDE_TUNER_OFF,
	TIDE_TUNER_STEERING,
	TIDE_TUNER_ADVISING,
	TIDE_TUNER_PAUSED,
};

/* Part of a member, and so under the admin's lock. Zero is the initial state. */
struct tide_tuner {
	enum tide_tuner_mode mode;
	int64_t core, max; /* the two settings, as last set by anyone but the tuner */
	struct tide_controller controller;
	struct tide_reading reading;   /* where the current interval began */
	struct tide_decision decision; /* the latest; for 0 threads if this mode has none */
};

/* Take note of the settings that a new member came with. */
void tide_tuner_init(struct tide_member *member);

/* Refuse a change that the tuner could not work with, or complete one that meets its doing. */
int tide_tuner_vet(const struct tide_member *member, struct tide_values *values);

/* Someone other than the tuner has set @values, of which the keys in @news have changed. */
void tide_tuner_follow(struct tide_admin *admin, struct tide_member *member,
		       const struct tide_values *values, uint64_t news);

/* End a control interval with the member's latest sample. */
void tide_tuner_check(struct tide_admin *admin, struct tide_member *member);

#endif
