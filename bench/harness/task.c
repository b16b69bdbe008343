// SPDX-License-Identifier: MIT
#include "harness/task.h"

#include "harness/clock.h"

struct task_setup task_setup;
struct event task_signal, task_held, task_release;

__attribute__((constructor)) static void task_init(void)
{
	event_init(&task_signal);
	event_init(&task_held);
	event_init(&task_release);
}

enum task_kind task_lasting(size_t ns)
{
	task_setup.length = (int64_t)ns;
	return ns ? TASK_SPIN : TASK_EMPTY;
}

/* Out of line, so that an empty task saves no registers for it. */
__attribute__((noinline)) static void work(enum task_kind kind, uint64_t index)
{
	switch (kind) {
	case TASK_SPIN:
		spin(task_setup.length);
		break;
	case TASK_SIGNAL:
		event_post(&task_signal);
		break;
	case TASK_HOLD:
		event_post(&task_held);
		event_wait(&task_release, "the release of a held worker");
		break;
	default:
		task_setup.custom(task_setup.context, index);
	}
}

void task_run(void *token)
{
	struct account *account = ledger_account();
	uintptr_t bits = (uintptr_t)token;
	enum task_kind kind = bits & ((1 << TASK_KIND_BITS) - 1);

	if (kind != TASK_EMPTY)
		work(kind, bits >> TASK_KIND_BITS);
	tally_add(&account->ran, bits);
}
