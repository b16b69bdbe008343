/* SPDX-License-Identifier: MIT */
/*
 * What a submit does when the pool is full. It is read with no lock, yet always belongs to the same
 * change of settings as the limit that the submit ran into.
 */
#ifndef TIDE_POLICY_H
#define TIDE_POLICY_H

#include <tidepool/config.h>

#include "sync/gate.h"

typedef int tide_overflow_fn(void *context, const struct tide_task *task);

struct tide_policy {
	uint32_t overflow;
	int64_t block_timeout;
	bool has_queue;
	tide_overflow_fn *hook;
};

struct tide_policy_slot {
	_Atomic size_t limits[2]; /* the gate's, while this policy is in force */
	_Atomic uint32_t overflow;
	_Atomic int64_t block_timeout;
	_Atomic bool has_queue;
	tide_overflow_fn *_Atomic hook;
};

/* The last two policies. Written under the pool's lock, and read with none. */
struct tide_policies {
	TIDE_OWN_LINE _Atomic unsigned int changes; /* its low bit selects the newer slot */
	struct tide_policy_slot slots[2];
};

/* Put a policy and the gate's limits into force, at one instant. Calls must not overlap. */
void tide_policy_set(struct tide_policies *policies, struct tide_gate *gate, size_t limit,
		     size_t high_limit, const struct tide_policy *policy);

/* As tide_gate_enter_for(). With -EAGAIN, *@policy is that of an instant with too little room. */
int tide_policy_enter(struct tide_policies *policies, struct tide_gate *gate,
		      const struct tide_need *need, struct tide_policy *policy);

#endif
