/* SPDX-License-Identifier: MIT */
/* The sole right to write a file, against other programs and other admins in this one. */
#ifndef TIDE_ADMIN_CLAIM_H
#define TIDE_ADMIN_CLAIM_H

#include <sys/stat.h>

/* Zero is no claim. Its owner protects it. */
struct tide_claim {
	void *mapping;	    /* of the locked file, PATH.lock; or NULL */
	struct stat status; /* of that file */
};

/* Claim @path, or make sure of a claim whose lock may have been deleted. -EBUSY if it is another's. */
int tide_claim_take(struct tide_claim *claim, const char *path);

/* The end of the process gives it up too. */
void tide_claim_drop(struct tide_claim *claim, const char *path);

#endif
