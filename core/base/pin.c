/* SPDX-License-Identifier: MIT */
#include "base/pin.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#ifdef __GLIBC__
/* Before glibc 2.34 it is in libdl. A program without that cannot unload anything either. */
#pragma weak dlsym

static int find_own_name(struct dl_phdr_info *object, size_t info_size, void *name)
{
	static const char landmark;

	(void)info_size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    (uintptr_t)&landmark - object->dlpi_addr - segment->p_vaddr <
			    segment->p_memsz) {
			*(const char **)name = object->dlpi_name;
			return 1;
		}
	}
	return 0;
}

void tide_pin_library(void)
{
	void *(*open_object)(const char *name, int flags);
	const char *name = "";
	void *symbol;

	/* The program itself has an empty name. */
	dl_iterate_phdr(find_own_name, &name);
	if (!*name || !dlsym)
		return;
	/* Looked up, since a call by name makes the linker warn about every static program. */
	symbol = dlsym(RTLD_DEFAULT, "dlopen");
	memcpy(&open_object, &symbol, sizeof(open_object));
	if (open_object)
		open_object(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
#else
/* musl never unloads anything. */
void tide_pin_library(void)
{
}
#endif
