/* SPDX-License-Identifier: MIT */
/* A pool's settings: reading them from the caller, checking them, and what follows from them. */
#ifndef TIDE_SETTINGS_H
#define TIDE_SETTINGS_H

#include <tidepool/config.h>

#include "base/abi.h"

struct tide_settings {
	struct tide_config given;
	unsigned int cpus;	       /* what TIDE_AUTO stands for */
	unsigned int affinity_cpus;    /* the same, whatever the quota */
	unsigned int core, max;	       /* with TIDE_AUTO resolved */
	unsigned int room_for_blocked; /* what a max of TIDE_AUTO adds to core */
};

extern const struct tide_layout tide_config_layout;

/* Copy the caller's struct, of whatever size, over the defaults. */
int tide_config_read(struct tide_config *ours, const struct tide_config *theirs);

/* Take @fields from @from. The result needs tide_settings_resolve(). */
int tide_settings_merge(struct tide_settings *settings, const struct tide_config *from,
			uint64_t fields);

/* Work out the thread counts, and check everything as a whole. */
int tide_settings_resolve(struct tide_settings *settings);

/* The most workers that may be running, as opposed to blocked. */
unsigned int tide_settings_most_running(const struct tide_settings *settings);

/* How many tasks the pool may hold. */
size_t tide_settings_places(const struct tide_settings *settings);

#endif
