/* SPDX-License-Identifier: MIT */
#include "base/thread.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/race.h"
#include "base/sizes.h"

/* The system's minimum leaves too little for the dynamic linker or for pthread_exit(). */
#define SMALLEST_STACK ((size_t)64 * 1024)

/* For the C library's own data about the thread, and for the calls beneath a task. */
#define STACK_OVERHEAD ((size_t)16 * 1024)

#define THREAD_NAME_MAX 15

#ifdef __GLIBC__
static int add_thread_local_size(struct dl_phdr_info *object, size_t info_size, void *total)
{
	(void)info_size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		/* Padding can come before it, and again before the stack. */
		if (segment->p_type == PT_TLS)
			*(size_t *)total += segment->p_memsz + 2 * segment->p_align;
	}
	return 0;
}

/* glibc takes thread-local storage out of the stack. How much is fixed when the program starts. */
static size_t stack_overhead(void)
{
	static _Atomic size_t known; /* no lock: any thread's result will do */
	size_t overhead = atomic_load(&known);

	if (!overhead) {
		overhead = STACK_OVERHEAD;
		dl_iterate_phdr(add_thread_local_size, &overhead);
		atomic_store(&known, overhead);
	}
	return overhead;
}

/* Now, since in the child of a fork() the loader's lock may be held by a thread that is gone. */
__attribute__((constructor)) static void learn_stack_overhead(void)
{
	stack_overhead();
}
#else
static size_t stack_overhead(void)
{
	return STACK_OVERHEAD;
}
#endif

static size_t stack_to_ask_for(size_t usable)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t size = tide_most(usable, SMALLEST_STACK) + stack_overhead();

	return (tide_most(size, (size_t)PTHREAD_STACK_MIN) + page - 1) / page * page;
}

void tide_asynchronous_signals(sigset_t *set)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };

	sigfillset(set);
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigdelset(set, faults[i]);
}

int tide_thread_create(pthread_t *thread, void *(*body)(void *arg), void *arg, size_t stack_size)
{
	sigset_t blocked, saved;
	pthread_attr_t attr;
	int err;

	tide_assert_no_lock();
	err = pthread_attr_init(&attr);
	if (err)
		return -err;
	if (stack_size)
		err = pthread_attr_setstacksize(&attr, stack_to_ask_for(stack_size));
	if (!err) {
		/* The mask is inherited, so no signal reaches the thread before it could block it. */
		tide_asynchronous_signals(&blocked);
		pthread_sigmask(SIG_BLOCK, &blocked, &saved);
		err = pthread_create(thread, &attr, body, arg);
		pthread_sigmask(SIG_SETMASK, &saved, NULL);
	}
	pthread_attr_destroy(&attr);
	return -err;
}

void tide_thread_join(pthread_t thread)
{
	int cancel_state;

	tide_assert_no_lock();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_join(thread, NULL);
	pthread_setcancelstate(cancel_state, NULL);
}

/* libc passes on five arguments whatever the option, and memcheck reports any that is unset. */
static int control(int option, unsigned long value)
{
	return prctl(option, value, 0UL, 0UL, 0UL);
}

int tide_thread_timer_slack(void)
{
	return control(PR_GET_TIMERSLACK, 0);
}

void tide_thread_set_timer_slack(int slack)
{
	control(PR_SET_TIMERSLACK, (unsigned long)slack);
}

void tide_thread_set_name(const char *name, const char *role)
{
	char suffix[THREAD_NAME_MAX + 1], full[THREAD_NAME_MAX + 1];
	size_t suffix_length = (size_t)snprintf(suffix, sizeof(suffix), "-%s", role);
	size_t length = strnlen(name, THREAD_NAME_MAX - suffix_length);

	/* Never cut inside a UTF-8 character. */
	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	memcpy(full, name, length);
	memcpy(full + length, suffix, suffix_length + 1);
	control(PR_SET_NAME, (unsigned long)full);
}
