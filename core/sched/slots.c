/* SPDX-License-Identifier: MIT */
#include "sched/slots.h"

#include "base/sanitizer.h"
#include "base/sizes.h"

void tide_slots_init(struct tide_slots *slots, unsigned int count, tide_slot_fn *fn)
{
	slots->fn = fn;
	slots->count = (unsigned int)tide_least(count, TIDE_CPUS_MAX);
	atomic_init(&slots->was_vacated, false);
	for (unsigned int first = 0; first < slots->count; first += TIDE_SLOTS_IN_WORD)
		atomic_init(&slots->vacant[first / TIDE_SLOTS_IN_WORD],
			    UINT32_MAX >> tide_excess(TIDE_SLOTS_IN_WORD, slots->count - first));
}

bool tide_slots_have_vacancy(struct tide_slots *slots)
{
	for (unsigned int first = 0; first < slots->count; first += TIDE_SLOTS_IN_WORD) {
		if (atomic_load(&slots->vacant[first / TIDE_SLOTS_IN_WORD]))
			return true;
	}
	return false;
}

unsigned int tide_slots_take(struct tide_slots *slots)
{
	for (unsigned int first = 0; first < slots->count; first += TIDE_SLOTS_IN_WORD) {
		_Atomic uint32_t *word = &slots->vacant[first / TIDE_SLOTS_IN_WORD];
		uint32_t vacant = atomic_load(word);

		/* Pairs with tide_slots_vacate(), to hand over what the caller keeps for the slot. */
		while (vacant &&
		       !atomic_compare_exchange_weak(word, &vacant, vacant & (vacant - 1)))
			;
		if (vacant) {
			tide_sanitizer_acquire(word);
			return first + (unsigned int)__builtin_ctz(vacant);
		}
	}
	return TIDE_NO_SLOT;
}

void tide_slots_vacate(struct tide_slots *slots, unsigned int slot)
{
	_Atomic uint32_t *word = &slots->vacant[slot / TIDE_SLOTS_IN_WORD];

	tide_sanitizer_release(word);
	atomic_fetch_or(word, UINT32_C(1) << slot % TIDE_SLOTS_IN_WORD);
	/* Last, so that whoever the loop's caller then sends for finds the slot. */
	atomic_store(&slots->was_vacated, true);
}
