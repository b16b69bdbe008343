/* SPDX-License-Identifier: MIT */
#include "sync/poll.h"

/* The one bound. Long enough to see a sleeping partner wake up and answer, and then neither sleeps. */
#define LONGEST_POLL 80000

#define CREDIT (2 * LONGEST_POLL)
#define EARNED_BY_A_FIND (LONGEST_POLL / 4)
#define GAINED_AT_A_WAIT (LONGEST_POLL / 64)

/* What an overdrawn account still allows, if waits come fast. Set by small groups on too few CPUs. */
#define GLANCE (LONGEST_POLL / 40)
#define FAST (LONGEST_POLL / 2)

/* Beside waits this far apart, a wake-up hardly counts. Set by the CPU time for a task each ms. */
#define RARE (8 * LONGEST_POLL)

/* For how long, if a wait begins @now. */
static int64_t afford(struct tide_poll_account *account, int64_t now)
{
	int64_t since_miss = account->missed_at ? now - account->missed_at : 0;

	account->missed_at = now;
	if (since_miss > RARE)
		return 0;
	if (account->spent <= CREDIT)
		return LONGEST_POLL;
	account->spent -= GAINED_AT_A_WAIT;
	return since_miss < FAST ? GLANCE : 0;
}

static void settle(struct tide_poll_account *account, int64_t polled, bool found)
{
	/* A poller that was preempted has not used all that time. */
	account->spent += tide_earlier(polled, LONGEST_POLL) - (found ? EARNED_BY_A_FIND : 0);
	if (account->spent < 0)
		account->spent = 0;
	if (found)
		account->missed_at = 0;
}

bool tide_poll(const struct tide_poller *poller, tide_until_fn *until, void *context)
{
	int64_t spin = atomic_load(poller->spin), start, most, polled = 0, deadline;

	if (spin == TIDE_NOWAIT)
		return false;
	start = tide_now();
	most = spin ? LONGEST_POLL : afford(poller->account, start);
	if (!most)
		return false;
	do {
		int64_t by_the_clock;

		tide_race("poll: about to look");
		if (poller->pause)
			tide_spin(poller->pause);
		else
			tide_cpu_relax();
		deadline = until(context);
		by_the_clock = deadline ? tide_now() - start : 0;
		/* By counting too, in case the clock stands still. */
		polled += poller->pause + TIDE_SHORTEST_TURN;
		if (polled < by_the_clock)
			polled = by_the_clock;
		spin = atomic_load_explicit(poller->spin, memory_order_relaxed);
	} while (deadline && deadline > tide_time_add(start, polled) &&
		 polled < (spin ? spin : most));
	if (!spin && (most > GLANCE || !deadline))
		settle(poller->account, polled, !deadline);
	return !deadline;
}
