/* SPDX-License-Identifier: MIT */
#include "base/fork.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

int tide_fork_guard_init(struct tide_fork_guard *guard)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return -ENOMEM;
	/* Linux before 4.14 does not know the advice, and then only the detection is lost. */
	if (madvise(page, 1, MADV_WIPEONFORK) && errno != EINVAL && errno != ENOSYS) {
		munmap(page, 1);
		return -ENOMEM;
	}
	*page = 1;
	guard->page = page;
	return 0;
}

void tide_fork_guard_destroy(struct tide_fork_guard *guard)
{
	munmap(guard->page, 1);
}
