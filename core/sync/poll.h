/* SPDX-License-Identifier: MIT */
/*
 * Polling before a sleep, for as long as that has lately paid.
 *
 * Each place that waits keeps an account. Every poll is charged the time that it took, and one that
 * finds its thing earns what a wake-up would have cost. An account that is overdrawn allows at most a
 * glance, but gains a little at each wait, so that now and then it can afford to try again.
 */
#ifndef TIDE_POLL_H
#define TIDE_POLL_H

#include <tidepool/base.h>

#include "base/spin.h"

/* When a waiter wants to stop waiting, as things stand: 0 for now. Called with no lock held. */
typedef int64_t tide_until_fn(void *context);

/* One thread uses it at a time. Zeroed memory is a full one. */
struct tide_poll_account {
	int64_t missed_at; /* when the last wait began, unless a poll ended it */
	int64_t spent;
};

struct tide_poller {
	const _Atomic int64_t *spin; /* as the setting; read at each look */
	struct tide_poll_account *account;
	int64_t pause; /* before each look, since a look takes cache lines from their writer */
};

/* True if @until has given 0. False if it is time to sleep, or the time that it gives has come. */
bool tide_poll(const struct tide_poller *poller, tide_until_fn *until, void *context);

static inline bool tide_may_poll(const _Atomic int64_t *spin)
{
	return atomic_load_explicit(spin, memory_order_relaxed) != TIDE_NOWAIT;
}

/* What the setting comes to. With one CPU, a poller only delays the thread that it waits for. */
static inline int64_t tide_spin_on(unsigned int cpus, int64_t spin)
{
	return !spin && cpus == 1 ? TIDE_NOWAIT : spin;
}

#endif
