/* SPDX-License-Identifier: MIT */
/*
 * The slots of one loop: small numbers, each held by one thread for as long as it runs the pieces.
 * A seat's number would not do, since a pool that grows has more seats than the caller planned for.
 */
#ifndef TIDE_SLOTS_H
#define TIDE_SLOTS_H

#include <tidepool/parallel.h>

#include "base/spin.h"

#define TIDE_NO_SLOT UINT_MAX
#define TIDE_SLOTS_IN_WORD 32U

struct tide_slots {
	tide_slot_fn *fn;	  /* constant */
	unsigned int count;	  /* constant */
	_Atomic bool was_vacated; /* no lock: set by helpers, and cleared by the loop's caller */
	_Atomic uint32_t vacant[TIDE_CPUS_MAX / TIDE_SLOTS_IN_WORD]; /* no lock: a bit for each */
};

void tide_slots_init(struct tide_slots *slots, unsigned int count, tide_slot_fn *fn);

bool tide_slots_have_vacancy(struct tide_slots *slots);

/* The lowest vacant slot, or TIDE_NO_SLOT. What its last holder did is then visible. */
unsigned int tide_slots_take(struct tide_slots *slots);
void tide_slots_vacate(struct tide_slots *slots, unsigned int slot);

/* Whether one has been vacated since the loop's caller last asked. */
static inline bool tide_slots_notice_vacancy(struct tide_slots *slots)
{
	return atomic_load(&slots->was_vacated) && atomic_exchange(&slots->was_vacated, false);
}

#endif
