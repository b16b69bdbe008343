/* SPDX-License-Identifier: MIT */
/*
 * References that a destroy waits out. A call that may overlap the destroy of its pool or queue
 * takes one while that is known to be alive, and touches nothing of it after the put.
 */
#ifndef TIDE_REFS_H
#define TIDE_REFS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/sanitizer.h"

/* Zeroed memory has none. */
struct tide_refs {
	_Atomic uint32_t word; /* a futex: twice their number, plus 1 once destroy waits */
};

void tide_ref_get(struct tide_refs *refs);

/* For a caller that knows only @refs itself to be alive. False if destroy has got to its wait. */
bool tide_ref_try_get(struct tide_refs *refs);

void tide_ref_put(struct tide_refs *refs);
void tide_refs_wait_out(struct tide_refs *refs);

/* For plain counts of references, which nobody waits out. True if the caller's was the last. */
static inline bool tide_count_down(_Atomic size_t *count)
{
	tide_sanitizer_release((void *)count);
	/* Only a holder adds a reference, so a sole holder has no need to count down. */
	if (atomic_load(count) > 1 && atomic_fetch_sub(count, 1) > 1)
		return false;
	tide_sanitizer_acquire((void *)count);
	return true;
}

#endif
