/* SPDX-License-Identifier: MIT */
/* Public structs start with their size, since the caller may be built against another release. */
#ifndef TIDE_ABI_H
#define TIDE_ABI_H

#include <stddef.h>

struct tide_layout {
	const char *name;
	size_t size;  /* in this release */
	size_t least; /* the shortest that makes sense */
};

/* Refuse a NULL struct or an implausible size. The other two start with this. */
int tide_abi_check(const struct tide_layout *layout, const void *theirs);

/* Copy the caller's struct over ours, which holds the defaults and keeps its own size. */
int tide_abi_read(const struct tide_layout *layout, void *ours, const void *theirs);

/* The same for an element of an array, whose @size has been checked and is not its own field's. */
int tide_abi_read_as(const struct tide_layout *layout, void *ours, const void *theirs, size_t size);

/* Fill the caller's struct from ours, with zeroes for what we do not know. */
int tide_abi_write(const struct tide_layout *layout, void *theirs, const void *ours);

/* A caller's array that is being filled. Its elements may be larger than ours; the first tells. */
struct tide_abi_array {
	const struct tide_layout *layout;
	size_t *elements;
	size_t room;
	size_t *count; /* of those added, whether or not they fitted */
};

/* *@count is its length. Returns 0, or -EINVAL in words. */
int tide_abi_array_begin(struct tide_abi_array *array, const struct tide_layout *layout,
			 void *elements, size_t *count);
void tide_abi_array_add(struct tide_abi_array *array, const void *ours);

#endif
