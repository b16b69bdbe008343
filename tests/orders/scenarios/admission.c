/* SPDX-License-Identifier: MIT */
/* What a submit reads with no lock: the gate, the count of the load, and the policy. */
#include "pool/policy.h"
#include "scenario.h"
#include "workers/demand.h"

struct door {
	struct tide_gate gate;
	struct tide_policies policies;
	struct tide_demand demand;
	struct tide_scheduler scheduler;
	struct tide_parking parking;
	struct tide_works works;
};

static void open_door(struct door *door, size_t limit, size_t held)
{
	*door = (struct door){ .parking.scheduler = &door->scheduler };
	tide_gate_init(&door->gate, limit, NULL);
	tide_demand_init(&door->demand, &door->gate, &door->parking, &door->works);
	while (held--)
		CHECK(!tide_gate_enter(&door->gate));
}

static void be_refused(void *shared)
{
	struct door *door = shared;

	CHECK(tide_gate_enter_for(&door->gate,
				  &(struct tide_need){ .places = 1, .high = choose(2) }) ==
	      -EAGAIN);
}

static void shrink_and_leave(void *shared)
{
	struct door *door = shared;

	tide_gate_set_limit(&door->gate, 1, 1);
	tide_gate_leave(&door->gate, TIDE_EXIT_DONE);
	be_refused(door);
}

/* To put the old limit together with the new count of exits would make room that never was. */
SCENARIO(full_gate_admits_nobody, .executions = 3000)
{
	struct door door;

	open_door(&door, 2, 2);
	TOGETHER(&door, shrink_and_leave, be_refused);
}

static void pass_through(void *shared)
{
	struct door *door = shared;

	CHECK(!tide_gate_enter(&door->gate));
	CHECK(tide_demand_at_most(&door->demand) >= 1);
	tide_gate_leave(&door->gate, TIDE_EXIT_DONE);
	tide_demand_recount(&door->demand);
}

SCENARIO(load_includes_the_submitter, .executions = 3000)
{
	struct door door;

	open_door(&door, 2, 0);
	TOGETHER(&door, pass_through, pass_through);
}

#define FIRST_IN_FORCE 2
#define LAST_POLICY 4

/* Each field says which policy it is of. The hook is never called. */
static struct tide_policy policy_numbered(uint32_t number)
{
	return (struct tide_policy){ number, number, number > FIRST_IN_FORCE,
				     (tide_overflow_fn *)(uintptr_t)number };
}

static void set_policies(struct door *door, uint32_t first, uint32_t last)
{
	for (uint32_t number = first; number <= last; number++) {
		struct tide_policy policy = policy_numbered(number);

		tide_policy_set(&door->policies, &door->gate, number, number, &policy);
	}
}

static void change_policy(void *door)
{
	set_policies(door, FIRST_IN_FORCE + 1, LAST_POLICY);
}

static void overflow(void *shared)
{
	struct tide_need need = { .places = 1, .high = choose(2) };
	struct tide_policy found, whole;
	struct door *door = shared;

	CHECK(tide_policy_enter(&door->policies, &door->gate, &need, &found) == -EAGAIN);
	whole = policy_numbered(found.overflow);
	CHECK(found.overflow >= FIRST_IN_FORCE);
	CHECK(found.block_timeout == whole.block_timeout);
	CHECK(found.has_queue == whole.has_queue && found.hook == whole.hook);
}

SCENARIO(refusal_gets_a_whole_policy, .executions = 5000)
{
	struct door door;

	open_door(&door, LAST_POLICY, LAST_POLICY);
	set_policies(&door, 1, FIRST_IN_FORCE);
	TOGETHER(&door, change_policy, overflow);
}
