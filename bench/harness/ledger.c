// SPDX-License-Identifier: MIT
#include "harness/ledger.h"

#include <stdlib.h>

#include "harness/clock.h"
#include "harness/shim.h"

_Thread_local struct account *own_account;
struct event thread_arrived, thread_left;

/* Only ever pushed to: an account outlives its thread. */
static struct account *_Atomic accounts;
static pthread_key_t exit_key;

struct total {
	uint64_t count;
	uint64_t sum;
};

static void announce_exit(void *event)
{
	event_post(event);
}

__attribute__((constructor)) static void ledger_init(void)
{
	event_init(&thread_arrived);
	event_init(&thread_left);
	bench_check(pthread_key_create(&exit_key, announce_exit), "pthread_key_create");
}

struct account *ledger_open_account(void)
{
	struct account *account = aligned_alloc(alignof(struct account), sizeof(*account));

	if (!account)
		bench_fail("out of memory");
	*account = (struct account){ .next = atomic_load(&accounts) };
	while (!atomic_compare_exchange_weak(&accounts, &account->next, account))
		;
	own_account = account;
	bench_check(pthread_setspecific(exit_key, &thread_left), "pthread_setspecific");
	event_post(&thread_arrived);
	return account;
}

static void total_add(struct total *total, struct tally *tally)
{
	total->count += atomic_load_explicit(&tally->count, memory_order_acquire);
	total->sum += atomic_load_explicit(&tally->sum, memory_order_relaxed);
}

/* What was sent less what ran. The latter is read first, so that none is seen to run unsent. */
static struct total balance(void)
{
	struct total sent = { 0 }, ran = { 0 };

	for (struct account *each = atomic_load(&accounts); each; each = each->next)
		total_add(&ran, &each->ran);
	for (struct account *each = atomic_load(&accounts); each; each = each->next)
		total_add(&sent, &each->sent);
	return (struct total){ sent.count - ran.count, sent.sum - ran.sum };
}

int64_t ledger_pending(void)
{
	return (int64_t)balance().count;
}

void ledger_settle(void)
{
	int64_t pending, before = 0, deadline = now() + WATCHDOG;

	while ((pending = ledger_pending()) > 0) {
		if (pending != before)
			deadline = now() + WATCHDOG;
		else if (now() > deadline)
			bench_fail("%lld tasks never ran", (long long)pending);
		before = pending;
		nap(US(50));
	}
	if (pending || balance().sum)
		bench_fail("a task ran more than once");
}
