/* SPDX-License-Identifier: MIT */
#include "base/abi.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

#define LARGEST_PLAUSIBLE 4096

static size_t size_of(const void *any)
{
	return *(const size_t *)any;
}

int tide_abi_check(const struct tide_layout *layout, const void *theirs)
{
	size_t size;

	if (!theirs)
		return tide_refuse("%s is NULL", layout->name);
	size = size_of(theirs);
	if (size < layout->least || size > LARGEST_PLAUSIBLE || size % sizeof(size_t))
		return tide_refuse("%s.size is %zu, not %zu: start from its _INIT macro",
				   layout->name, size, layout->size);
	return 0;
}

/* Every field within @size, but the size itself. */
static void copy_fields(void *to, const void *from, size_t size)
{
	memcpy((size_t *)to + 1, (const size_t *)from + 1, size - sizeof(size_t));
}

int tide_abi_read_as(const struct tide_layout *layout, void *ours, const void *theirs, size_t size)
{
	for (size_t i = layout->size; i < size; i++) {
		if (((const unsigned char *)theirs)[i])
			return tide_refuse("%s.size is %zu, and byte %zu sets a field that this "
					   "release does not have",
					   layout->name, size, i);
	}
	copy_fields(ours, theirs, tide_least(size, layout->size));
	return 0;
}

int tide_abi_read(const struct tide_layout *layout, void *ours, const void *theirs)
{
	int err = tide_abi_check(layout, theirs);

	return err ? err : tide_abi_read_as(layout, ours, theirs, size_of(theirs));
}

int tide_abi_write(const struct tide_layout *layout, void *theirs, const void *ours)
{
	int err = tide_abi_check(layout, theirs);

	if (err)
		return err;
	copy_fields(theirs, ours, tide_least(size_of(theirs), size_of(ours)));
	if (size_of(theirs) > layout->size)
		memset((char *)theirs + layout->size, 0, size_of(theirs) - layout->size);
	return 0;
}

int tide_abi_array_begin(struct tide_abi_array *array, const struct tide_layout *layout,
			 void *elements, size_t *count)
{
	if (!count) {
		tide_refuse("count is NULL");
		return -EINVAL;
	}
	if (*count && tide_abi_check(layout, elements))
		return -EINVAL;
	*array = (struct tide_abi_array){ layout, elements, *count, count };
	*count = 0;
	return 0;
}

void tide_abi_array_add(struct tide_abi_array *array, const void *ours)
{
	size_t index = (*array->count)++;
	size_t *element;

	if (index >= array->room)
		return;
	element = array->elements + index * (*array->elements / sizeof(size_t));
	*element = *array->elements;
	tide_abi_write(array->layout, element, ours);
}
