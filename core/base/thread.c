/* SPDX-License-Identifier: MIT */
#include "base/thread.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The system's minimum leaves too little for the dynamic linker or for pthread_exit(). */
#define SMALLEST_STACK ((size_t)64 * 1024)
#define THREAD_NAME_MAX 15

static size_t round_stack(size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);

	if (size < SMALLEST_STACK)
		size = SMALLEST_STACK;
	if (size < (size_t)PTHREAD_STACK_MIN)
		size = PTHREAD_STACK_MIN;
	return (size + page - 1) / page * page;
}

/* A fault whose signal is blocked kills the process without running its crash handler. */
static void fill_asynchronous(sigset_t *set)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };

	sigfillset(set);
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigdelset(set, faults[i]);
}

int tide_thread_create(void *(*body)(void *arg), void *arg, size_t stack_size)
{
	sigset_t blocked, saved;
	pthread_attr_t attr;
	pthread_t thread;
	int err;

	if (pthread_attr_init(&attr))
		return -ENOMEM;
	err = stack_size ? pthread_attr_setstacksize(&attr, round_stack(stack_size)) : 0;
	if (!err) {
		/* The mask is inherited, so no signal reaches the thread before it could block it. */
		fill_asynchronous(&blocked);
		pthread_sigmask(SIG_SETMASK, &blocked, &saved);
		err = pthread_create(&thread, &attr, body, arg);
		pthread_sigmask(SIG_SETMASK, &saved, NULL);
	}
	pthread_attr_destroy(&attr);
	return err ? -ENOMEM : 0;
}

void tide_thread_join(pthread_t thread)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_join(thread, NULL);
	pthread_setcancelstate(cancel_state, NULL);
}

void tide_thread_set_name(const char *name, unsigned int number)
{
	char suffix[THREAD_NAME_MAX + 1], full[THREAD_NAME_MAX + 1];
	size_t suffix_length = (size_t)snprintf(suffix, sizeof(suffix), "-%u", number);
	size_t length = strnlen(name, THREAD_NAME_MAX - suffix_length);

	/* Never cut inside a UTF-8 character. */
	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	memcpy(full, name, length);
	memcpy(full + length, suffix, suffix_length + 1);
	prctl(PR_SET_NAME, full);
}
