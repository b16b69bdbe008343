/* SPDX-License-Identifier: MIT */
/*
 * An flock() lasts while anything refers to the open file. A descriptor would pass to the children
 * of a fork(), and one that outlived a killed program would then block its restart. So the lock is
 * kept by a mapping instead, which can be withheld from them.
 */
#include "common/claim.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/text.h"

#define NAME_SIZE (PATH_MAX + sizeof(".lock"))

static bool is_held(const struct tide_claim *claim, const char *name)
{
	struct stat status;

	return claim->mapping && !stat(name, &status) && status.st_dev == claim->status.st_dev &&
	       status.st_ino == claim->status.st_ino;
}

static void unlock(struct tide_claim *claim)
{
	if (claim->mapping)
		munmap(claim->mapping, 1);
	claim->mapping = NULL;
}

static int lock(struct tide_claim *claim, const char *name)
{
	int fd = open(name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644), err = 0;
	void *mapping;

	/* Another user's program may have left it behind. Only NFS needs it open for writing. */
	if (fd < 0 && errno == EACCES)
		fd = open(name, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
	if (fd < 0)
		return tide_fail_errno("lock", name);
	if (flock(fd, LOCK_EX | LOCK_NB) || fstat(fd, &claim->status) ||
	    (mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0)) == MAP_FAILED) {
		err = tide_fail_errno("lock", name);
	} else {
		madvise(mapping, 1, MADV_DONTFORK);
		claim->mapping = mapping;
	}
	close(fd);
	return err;
}

int tide_claim_take(struct tide_claim *claim, const char *path)
{
	char name[NAME_SIZE];
	int err = 0;

	snprintf(name, sizeof(name), "%s.lock", path);
	/* The last holder may delete the file between our opening it and locking it. */
	while (!err && !is_held(claim, name)) {
		unlock(claim);
		err = lock(claim, name);
	}
	if (err == -EWOULDBLOCK)
		return tide_fail(-EBUSY,
				 "%s is in use by another program or admin; give each its own",
				 path);
	return err;
}

void tide_claim_drop(struct tide_claim *claim, const char *path)
{
	char name[NAME_SIZE];

	if (!claim->mapping)
		return;
	snprintf(name, sizeof(name), "%s.lock", path);
	if (is_held(claim, name))
		unlink(name);
	unlock(claim);
}
