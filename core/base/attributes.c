/* SPDX-License-Identifier: MIT */
#include "base/attributes.h"

#include <errno.h>
#include <sys/resource.h>

#include "base/thread.h"

/* Spelt out, since older C libraries lack it. */
#define POLICY_DEADLINE 6

/* Raw system calls: on Linux they concern one thread, and so musl's wrappers refuse them. */
static struct tide_scheduling scheduling_of(pid_t thread)
{
	struct tide_scheduling own = { .policy = (int)syscall(SYS_sched_getscheduler, thread) };

	errno = 0;
	own.niceness = getpriority(PRIO_PROCESS, (id_t)thread);
	if (errno || syscall(SYS_sched_getparam, thread, &own.priority))
		own.policy = -1;
	return own;
}

static struct tide_scheduling own_scheduling(void)
{
	return scheduling_of(0);
}

/* A thread with SCHED_RESET_ON_FORK has asked that its privileges are not passed on. */
static struct tide_scheduling passed_on(struct tide_scheduling own)
{
	if (own.policy < 0 || !(own.policy & SCHED_RESET_ON_FORK))
		return own;
	own.policy &= ~SCHED_RESET_ON_FORK;
	if (own.policy == SCHED_FIFO || own.policy == SCHED_RR || own.policy == POLICY_DEADLINE)
		return (struct tide_scheduling){ .policy = SCHED_OTHER };
	if (own.niceness < 0)
		own.niceness = 0;
	return own;
}

static bool adopt_scheduling(const struct tide_scheduling *wanted)
{
	struct tide_scheduling own = own_scheduling();
	bool adopted = true;

	if (own.policy < 0 || wanted->policy < 0)
		return true;
	if (own.niceness != wanted->niceness && setpriority(PRIO_PROCESS, 0, wanted->niceness))
		adopted = false;
	if ((own.policy != wanted->policy || own.priority != wanted->priority) &&
	    syscall(SYS_sched_setscheduler, 0, wanted->policy, &wanted->priority))
		adopted = false;
	return adopted;
}

/* A profiler's signals must reach the thread that is using the CPU. */
static void get_blocked(sigset_t *blocked, bool inherit)
{
	sigset_t own;

	sigemptyset(&own);
	pthread_sigmask(SIG_BLOCK, NULL, &own);
	if (inherit) {
		*blocked = own;
		return;
	}
	tide_asynchronous_signals(blocked);
	if (!sigismember(&own, SIGPROF))
		sigdelset(blocked, SIGPROF);
	if (!sigismember(&own, SIGVTALRM))
		sigdelset(blocked, SIGVTALRM);
}

void tide_attributes_get(struct tide_attributes *attributes, bool inherit_signals)
{
	tide_affinity_get(&attributes->affinity);
	attributes->scheduling = passed_on(own_scheduling());
	tide_float_modes_get(&attributes->float_modes);
	attributes->timer_slack = tide_thread_timer_slack();
	get_blocked(&attributes->blocked, inherit_signals);
}

void tide_attributes_of_process(struct tide_attributes *attributes)
{
	pid_t main_thread = getpid();

	tide_affinity_of(&attributes->affinity, main_thread);
	attributes->scheduling = passed_on(scheduling_of(main_thread));
	tide_float_modes_get_default(&attributes->float_modes);
}

bool tide_attributes_adopt(const struct tide_attributes *attributes)
{
	bool scheduled_alike;

	tide_float_modes_adopt(&attributes->float_modes);
	if (attributes->timer_slack > 0 && attributes->timer_slack != tide_thread_timer_slack())
		tide_thread_set_timer_slack(attributes->timer_slack);
	scheduled_alike = adopt_scheduling(&attributes->scheduling);
	return tide_affinity_adopt(&attributes->affinity) && scheduled_alike;
}

static bool is_ordinary(int policy)
{
	return policy == SCHED_OTHER || policy == SCHED_BATCH;
}

static bool is_as_favoured(const struct tide_scheduling *own, const struct tide_scheduling *wanted)
{
	return own->niceness <= wanted->niceness && own->priority >= wanted->priority &&
	       (own->policy == wanted->policy ||
		(is_ordinary(own->policy) &&
		 (is_ordinary(wanted->policy) || wanted->policy == SCHED_IDLE)));
}

bool tide_attributes_can_pass_on(const struct tide_attributes *attributes)
{
	/* A thread with no privilege cannot rise, so an old no holds, and saves three system calls. */
	static _Thread_local struct tide_scheduling own;
	static _Thread_local bool is_known;

	if (is_known && !is_as_favoured(&own, &attributes->scheduling))
		return false;
	own = passed_on(own_scheduling());
	is_known = true;
	return is_as_favoured(&own, &attributes->scheduling);
}

void tide_attributes_adopt_signals(const struct tide_attributes *attributes)
{
	pthread_sigmask(SIG_SETMASK, &attributes->blocked, NULL);
}
