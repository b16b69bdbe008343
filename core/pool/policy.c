/* SPDX-License-Identifier: MIT */
#include "pool/policy.h"

/* Each store pairs with a load in read_slot(): who sees it sees that the last change is over. */
static void write_slot(struct tide_policy_slot *slot, size_t limit, size_t high_limit,
		       const struct tide_policy *policy)
{
	atomic_store_explicit(&slot->limits[0], limit, memory_order_release);
	atomic_store_explicit(&slot->limits[1], high_limit, memory_order_release);
	atomic_store_explicit(&slot->overflow, policy->overflow, memory_order_release);
	atomic_store_explicit(&slot->block_timeout, policy->block_timeout, memory_order_release);
	atomic_store_explicit(&slot->has_queue, policy->has_queue, memory_order_release);
	atomic_store_explicit(&slot->hook, policy->hook, memory_order_release);
}

static void read_slot(struct tide_policy_slot *slot, struct tide_policy *policy)
{
	policy->overflow = atomic_load(&slot->overflow);
	tide_race("policy: half read");
	policy->block_timeout = atomic_load(&slot->block_timeout);
	policy->has_queue = atomic_load(&slot->has_queue);
	policy->hook = atomic_load(&slot->hook);
}

void tide_policy_set(struct tide_policies *policies, struct tide_gate *gate, size_t limit,
		     size_t high_limit, const struct tide_policy *policy)
{
	unsigned int changes = atomic_load(&policies->changes) + 1;

	write_slot(&policies->slots[changes % 2], limit, high_limit, policy);
	atomic_store(&policies->changes, changes);
	tide_race("policy: new policy, old limit");
	if (limit != tide_gate_limit(gate) ||
	    high_limit != tide_gate_limit_for(gate, &(struct tide_need){ .high = true }))
		tide_gate_set_limit(gate, limit, high_limit);
}

/* It goes round again only if a change has made progress, so it waits for no thread. */
int tide_policy_enter(struct tide_policies *policies, struct tide_gate *gate,
		      const struct tide_need *need, struct tide_policy *policy)
{
	unsigned int changes;
	size_t limit;

	do {
		unsigned int slot;
		int err;

		changes = atomic_load(&policies->changes);
		limit = tide_gate_limit_for(gate, need);
		err = tide_gate_enter_for(gate, need);
		if (err != -EAGAIN)
			return err;
		/* Until the gate has the newer policy's limit, the older one is in force. */
		slot = changes +
		       (atomic_load(&policies->slots[changes % 2].limits[need->high]) != limit);
		read_slot(&policies->slots[slot % 2], policy);
	} while (tide_gate_limit_for(gate, need) != limit ||
		 atomic_load(&policies->changes) != changes);
	return -EAGAIN;
}
