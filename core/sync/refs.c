/* SPDX-License-Identifier: MIT */
#include "sync/refs.h"

#include "base/futex.h"

#define DESTROY_WAITS 1U
#define ONE_REF 2U

void tide_ref_get(struct tide_refs *refs)
{
	atomic_fetch_add(&refs->word, ONE_REF);
}

bool tide_ref_try_get(struct tide_refs *refs)
{
	uint32_t word = atomic_load(&refs->word);

	while (!(word & DESTROY_WAITS)) {
		if (atomic_compare_exchange_weak(&refs->word, &word, word + ONE_REF))
			return true;
	}
	return false;
}

void tide_ref_put(struct tide_refs *refs)
{
	tide_sanitizer_release(refs);
	if (atomic_fetch_sub(&refs->word, ONE_REF) == ONE_REF + DESTROY_WAITS)
		tide_futex_wake(&refs->word, 1);
}

void tide_refs_wait_out(struct tide_refs *refs)
{
	uint32_t word;

	atomic_fetch_or(&refs->word, DESTROY_WAITS);
	while ((word = atomic_load(&refs->word)) != DESTROY_WAITS)
		tide_futex_wait(&refs->word, word, INT64_MAX);
	tide_sanitizer_acquire(refs);
}
