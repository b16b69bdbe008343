/* SPDX-License-Identifier: MIT */
/* What the store keeps about a pool, besides the values that were set over HTTP. */
#ifndef TIDE_ADMIN_RECORD_H
#define TIDE_ADMIN_RECORD_H

#include "config/keys.h"

/* Zero is empty. What holds it protects it, and the reference counts of its remarks too. */
struct tide_record {
	/*
	 * For each such value, or NULL: the "time", "client", "forwarded_for" and "note" of its change,
	 * and in "old" the text of the value that it replaced, unless that was the same. Constant.
	 */
	json_t *remarks[TIDE_KEYS];
	/* What the config file last gave each key, so that a line that comes back is not taken as new. */
	struct tide_values covers;
	/* The tuner's thread counts, for as long as it is paused. */
	struct tide_values held;
};

/* Make @to a copy with references of its own, and drop those that it had. NULL empties it. */
void tide_record_set(struct tide_record *to, const struct tide_record *from);

/* The remark in a comment of the store's; NULL if it is any other comment. */
json_t *tide_remark_read(const char *comment);

/* Set *@value to what the change of the key @id replaced, if @remark tells. */
bool tide_remark_old(const json_t *remark, int id, int64_t *value);

#endif
