/* SPDX-License-Identifier: MIT */
/* Taking locks that may never be released, such as those of a thread that a debugger has stopped. */
#ifndef TIDE_PATIENCE_H
#define TIDE_PATIENCE_H

#include "base/futex.h"
#include "base/lock.h"

/* Its thread's. It counts naps, and not time, since the clock may be faked or stopped. */
struct tide_patience {
	unsigned int naps_left; /* of about a millisecond, for all the locks together */
};

/*
 * Between two tries of one lock, whose caller counts the @naps from 0. False if there is to be no
 * other try. A lock gets half of what is left, so one that is stuck leaves some for those that are busy.
 */
static inline bool tide_patience_nap(struct tide_patience *patience, unsigned int *naps)
{
	_Atomic uint32_t never_woken = 0;

	if ((*naps)++ >= patience->naps_left)
		return false;
	patience->naps_left--;
	tide_futex_wait(&never_woken, 0, tide_deadline(TIDE_NS_PER_SEC / 1000));
	return true;
}

static inline bool tide_lock_patiently(struct tide_lock *lock, struct tide_patience *patience)
{
	for (unsigned int naps = 0; !tide_trylock(lock);) {
		if (!tide_patience_nap(patience, &naps))
			return false;
	}
	return true;
}

#endif
