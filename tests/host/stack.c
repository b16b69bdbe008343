/* SPDX-License-Identifier: MIT */
/* A stack_size is what tasks get, though glibc takes thread-local storage out of the stack. */
#include "fixture.h"

#define PAGE (4 * KIB)

/* What the library may add for its own frames. A sanitizer has ideas of its own. */
#define SLACK (SANITIZED ? 2 * MIB : 128 * KIB)

/* Every thread of this program has one. */
static _Thread_local volatile char ballast[512 * KIB];

/* From the top down, so as to meet the guard page and not what lies beyond it. */
__attribute__((noinline)) static void use_stack(size_t size)
{
	volatile char bytes[size];

	for (size_t left = size; left >= PAGE; left -= PAGE)
		bytes[left - 1] = 1;
	ballast[sizeof(ballast) - 1] = bytes[size - 1];
}

static void check_stack(void *promised)
{
	size_t wanted = *(size_t *)promised, size;
	pthread_attr_t attr;
	uintptr_t room;
	void *bottom;

	CHECK_OK(pthread_getattr_np(pthread_self(), &attr));
	CHECK_OK(pthread_attr_getstack(&attr, &bottom, &size));
	pthread_attr_destroy(&attr);
	room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
	CHECK_GE(room, wanted);
	CHECK_LE(room, wanted + SLACK);
	use_stack(wanted - 2 * PAGE);
}

/* One size to a case, since glibc would hand out a larger stack that it has kept. */
static void check_tasks_get(size_t stack_size, size_t promised)
{
	config.stack_size = stack_size;
	pool_open(1, 1, 0);
	run_in_pool(check_stack, &promised);
}

TEST(a_stack_smaller_than_the_thread_local_storage_is_given)
{
	check_tasks_get(256 * KIB, 256 * KIB);
}

TEST(a_stack_larger_than_the_thread_local_storage_is_given_in_full)
{
	check_tasks_get(600 * KIB, 600 * KIB);
}

TEST(the_smallest_stack_is_given_in_full)
{
	check_tasks_get(1, 64 * KIB);
}

TEST(a_size_set_later_is_given_in_full)
{
	pool_open(1, 1, 0);
	config.stack_size = MIB + 1;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_STACK_SIZE));
	run_in_pool(check_stack, &config.stack_size);
}
