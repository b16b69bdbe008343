/* SPDX-License-Identifier: MIT */
#include <fenv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "traits.h"

/* The low bits of MXCSR say what has happened, and are no modes. */
#define SSE_EXCEPTION_FLAGS 0x3fu

struct traits heritage;

/* The scheduler is asked by system call, since musl's functions for it only fail. */
struct traits own_traits(void)
{
	struct traits traits = {
		.niceness = getpriority(PRIO_PROCESS, 0),
		.policy = (int)syscall(SYS_sched_getscheduler, 0),
		.rounding = fegetround(),
	};

	CHECK_GE(traits.policy, 0);
	CHECK_OK(syscall(SYS_sched_getparam, 0, &traits.priority));
	CHECK_OK(sched_getaffinity(0, sizeof(traits.cpus), &traits.cpus));
	CHECK_OK(pthread_sigmask(SIG_BLOCK, NULL, &traits.blocked));
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("fnstcw %0" : "=m"(traits.x87_modes));
	__asm__ volatile("stmxcsr %0" : "=m"(traits.sse_modes));
	traits.sse_modes &= ~SSE_EXCEPTION_FLAGS;
#endif
	return traits;
}

bool set_niceness(int niceness)
{
	return setpriority(PRIO_PROCESS, 0, niceness) == 0;
}

bool set_policy(int policy, int priority)
{
	return syscall(SYS_sched_setscheduler, 0, policy, &priority) == 0;
}

bool stay(void)
{
	return true;
}

/* Relative, since the suite itself may run under nice(1). */
bool go_nicer(void)
{
	return set_niceness(own_traits().niceness + 5);
}

bool go_nicest(void)
{
	return set_niceness(NICEST);
}

bool go_idle(void)
{
	return set_policy(SCHED_IDLE, 0);
}

bool go_batch(void)
{
	return set_policy(SCHED_BATCH, 0);
}

bool keep_to_one_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	return sched_setaffinity(0, sizeof(one), &one) == 0;
}

bool round_up(void)
{
	return fesetround(FE_UPWARD) == 0;
}

bool round_down(void)
{
	return fesetround(FE_DOWNWARD) == 0;
}

#if defined(__x86_64__) || defined(__i386__)
#define SSE_DENORMALS_ARE_ZERO 0x0040u
#define SSE_FLUSH_TO_ZERO 0x8000u
#define X87_PRECISION 0x0300u
#define X87_ROUND_TO_ZERO 0x0c00u

bool flush_to_zero(void)
{
	uint32_t modes = own_traits().sse_modes | SSE_FLUSH_TO_ZERO | SSE_DENORMALS_ARE_ZERO;

	__asm__ volatile("ldmxcsr %0" : : "m"(modes));
	return true;
}

bool truncate_x87_to_single(void)
{
	uint16_t modes = (own_traits().x87_modes & ~X87_PRECISION) | X87_ROUND_TO_ZERO;

	__asm__ volatile("fldcw %0" : : "m"(modes));
	return true;
}
#endif

struct errand {
	change_fn *change;
	void (*action)(void);
};

static int run_errand(void *arg)
{
	struct errand *errand = arg;

	if (!errand->change())
		return -EPERM;
	if (errand->action)
		errand->action();
	return 0;
}

static int send_on_errand(change_fn *change, void (*action)(void))
{
	struct errand errand = { change, action };
	struct call call;

	call_start(&call, run_errand, &errand);
	return call_join(&call);
}

void after_change(change_fn *change, void (*action)(void))
{
	CHECK_OK(send_on_errand(change, action));
}

bool is_allowed(change_fn *change)
{
	return send_on_errand(change, NULL) == 0;
}

static void record_heritage(void)
{
	heritage = own_traits();
}

static void open_as_configured(void)
{
	after_change(stay, record_heritage);
	pool_open(config.core_threads, config.max_threads, 4);
}

void pool_open_after(change_fn *change, unsigned int core_threads, unsigned int max_threads)
{
	config.core_threads = core_threads;
	config.max_threads = max_threads;
	after_change(change, open_as_configured);
}

void check_modes(void *expected)
{
	const struct traits own = own_traits(), *other = expected;

	CHECK_EQ(own.rounding, other->rounding);
	CHECK_EQ(own.sse_modes, other->sse_modes);
	CHECK_EQ(own.x87_modes, other->x87_modes);
}

void check_cpus_and_modes(void)
{
	struct traits worker = own_traits();

	CHECK(CPU_EQUAL(&worker.cpus, &heritage.cpus));
	check_modes(&heritage);
}

void check_heritage(void)
{
	struct traits worker = own_traits();

	check_cpus_and_modes();
	CHECK_EQ(worker.niceness, heritage.niceness);
	CHECK_EQ(worker.policy, heritage.policy);
	CHECK_EQ(worker.priority, heritage.priority);
}

/* The arguments of check_every_start(), and how many of its checks have been made. */
static struct {
	change_fn *creator, *starter;
	void (*check)(void);
	struct latch checked;
} trial;

static void probe(void *unused)
{
	(void)unused;
	trial.check();
	latch_add(&trial.checked, 1);
}

static void submit_probe(void)
{
	CHECK_OK(tide_submit(pool, probe, NULL));
}

static void start_by_submit(void)
{
	pool_open_after(trial.creator, 1, 1);
	after_change(trial.starter, submit_probe);
}

static void prestart(void)
{
	CHECK_OK(tide_pool_prestart(pool));
}

static void start_by_prestart(void)
{
	pool_open_after(trial.creator, 1, 1);
	after_change(trial.starter, prestart);
	submit_probe();
}

/* Keeps its worker busy until the probe has run on another. */
static void await_probe(void *checks)
{
	latch_wait(&trial.checked, (unsigned int)(uintptr_t)checks);
}

static void *next_check(void)
{
	return (void *)(uintptr_t)(trial.checked.count + 1);
}

static void grow(void)
{
	CHECK_OK(tide_pool_resize(pool, 2, 2, 4));
}

static void start_by_resize(void)
{
	pool_open_after(trial.creator, 1, 1);
	CHECK_OK(tide_submit(pool, await_probe, next_check()));
	submit_probe();
	await_quiet();
	after_change(trial.starter, grow);
}

static void change_and_submit(void *checks)
{
	CHECK(trial.starter());
	submit_probe();
	await_probe(checks);
}

static void start_by_task(void)
{
	pool_open_after(trial.creator, 2, 2);
	CHECK_OK(tide_submit(pool, change_and_submit, next_check()));
}

static void change_and_exit(void *unused)
{
	(void)unused;
	CHECK(trial.starter());
	submit_probe();
	pthread_exit(NULL);
}

static void start_by_exit(void)
{
	pool_open_after(trial.creator, 1, 1);
	CHECK_OK(tide_submit(pool, change_and_exit, NULL));
}

static void open_change_and_submit(void)
{
	config.core_threads = config.max_threads = 1;
	open_as_configured();
	CHECK(trial.starter());
	submit_probe();
}

static void start_by_changed_creator(void)
{
	after_change(trial.creator, open_change_and_submit);
}

void check_every_start(change_fn *creator, change_fn *starter, void (*check)(void))
{
	static const struct {
		const char *name;
		void (*start)(void);
	} ways[] = {
		{ "a submit", start_by_submit },
		{ "a prestart", start_by_prestart },
		{ "a resize", start_by_resize },
		{ "a task's submit", start_by_task },
		{ "a task's exit", start_by_exit },
		{ "the creator, changed since", start_by_changed_creator },
	};

	trial.creator = creator;
	trial.starter = starter;
	trial.check = check;
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		unsigned int checks = trial.checked.count + 1;

		test_note("started by %s", ways[i].name);
		ways[i].start();
		latch_wait(&trial.checked, checks);
		pool_close();
	}
}
