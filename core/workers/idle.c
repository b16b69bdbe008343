/* SPDX-License-Identifier: MIT */
#include "workers/idle.h"

#include "workers/help.h"
#include "workers/pause.h"
#include "workers/retire.h"
#include "workers/wake.h"

/* Between a searcher's looks. Short, for a lone task's sake. */
#define SEARCH_PAUSE 250

/* Less help than this does not make up for a wake-up. Set by loops of 8 us on too few CPUs. */
#define BRIEF_HELP 50000

/* A nap: long beside a wake-up, and short beside a time slice. */
#define MOMENT 200000

/* How long an idle worker that could not be spared waits before it offers to leave again. */
#define RETIRE_RETRY TIDE_MS(1)
#define RETIRE_RETRY_WHILE_PAUSED TIDE_SEC(1)

struct idle_spell {
	struct tide_worker *worker;
	int64_t since;	     /* when it last had work; a fruitless wake-up leaves this alone */
	int64_t woke_at;     /* last */
	bool woke_soon;	     /* within a moment of falling asleep */
	int64_t stays_until; /* at least, since it could not be spared */
	int64_t deadline;    /* of its poll or its sleep */
	bool is_asleep, has_slept;
};

static int64_t until_work(void *context)
{
	struct idle_spell *spell = context;
	struct tide_worker *worker = spell->worker;
	struct tide_workers *workers = worker->workers;

	if (worker->seat && !spell->is_asleep && tide_team_has_offer(worker->seat->team))
		return 0;
	if (tide_worker_may_be_surplus(worker) ||
	    (tide_workers_have_work(workers) &&
	     !tide_workers_need_a_sleeper(workers, spell->is_asleep)))
		return 0;
	if (worker->seat && spell->is_asleep)
		return spell->deadline;
	spell->deadline = tide_time_add(spell->since, tide_worker_idle_limit(worker));
	if (spell->deadline < spell->stays_until)
		spell->deadline = spell->stays_until;
	return spell->deadline ? spell->deadline : -1; /* a faked clock may read 0 */
}

/* True if it has. Not in a pool with priorities or work items, whose next may be urgent. */
static bool nap_beside_flood(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	size_t others_awake = tide_excess(atomic_load(&workers->available),
					  tide_waitlist_sleepers(&workers->idle) + 1);

	return others_awake && !worker->seat &&
	       !tide_scheduler_uses(workers->setup.scheduler, TIDE_USES_LANES) &&
	       tide_pace_others_have_flood(&worker->pace, workers->setup.demand,
					   atomic_load(&worker->completed), others_awake) &&
	       tide_waitlist_stay_on_way(&workers->idle, MOMENT);
}

/* True if there is something to look at. */
static bool poll_for_work(struct idle_spell *spell)
{
	struct tide_worker *worker = spell->worker;
	struct tide_waitlist *idle = &worker->workers->idle;
	bool found;

	if (worker->seat)
		return tide_poll(&(struct tide_poller){ idle->spin, &worker->seated_polls, 0 },
				 until_work, spell);
	if (!tide_may_poll(idle->spin) || !tide_waitlist_begin_search(idle))
		return false;
	found = tide_poll(&(struct tide_poller){ idle->spin, &idle->account, SEARCH_PAUSE },
			  until_work, spell);
	tide_waitlist_end_search(idle);
	return found;
}

static bool retires_as_idle(struct idle_spell *spell)
{
	struct tide_worker *worker = spell->worker;

	tide_race("worker: idle for too long");
	if (tide_worker_retire(worker, spell->deadline - spell->since))
		return true;
	tide_race("worker: could not be spared");
	spell->stays_until =
		tide_deadline(tide_scheduler_is_paused(worker->workers->setup.scheduler)
				      ? RETIRE_RETRY_WHILE_PAUSED
				      : RETIRE_RETRY);
	return false;
}

static bool has_helped_in_vain(const struct idle_spell *spell)
{
	return spell->woke_soon && spell->since > spell->woke_at &&
	       spell->since - spell->woke_at < BRIEF_HELP;
}

/* False if it has been idle for too long, and is leaving. */
static bool sleep_for_work(struct idle_spell *spell)
{
	struct tide_worker *worker = spell->worker;
	bool has_helped = worker->seat != NULL;
	int64_t now = has_helped ? tide_now() : 0;
	enum tide_wait_end end;

	if (has_helped && has_helped_in_vain(spell))
		spell->deadline = now + MOMENT;
	else
		tide_worker_leave_seat(worker);
	spell->is_asleep = spell->has_slept = true;
	end = tide_waitlist_sleep(&worker->workers->idle, until_work, spell, NULL);
	spell->is_asleep = false;
	if (has_helped)
		spell->woke_at = tide_now();
	spell->woke_soon = has_helped && (worker->seat || spell->woke_at - now < MOMENT);
	return worker->seat || end != TIDE_TIME_IS_UP || !retires_as_idle(spell);
}

static bool take_task(struct tide_worker *worker, struct tide_item *item)
{
	struct tide_scheduler *scheduler = worker->workers->setup.scheduler;

	/* A pop may take a lock, which all the helpers of a loop would contend for. */
	if (worker->seat && !tide_scheduler_has_task(scheduler))
		return false;
	if (tide_scheduler_pop(scheduler, &worker->turns, item)) {
		tide_worker_set_busy(worker, true);
		return true;
	}
	/* Going for a spawn in vain may have kept the pool from being idle. */
	if (worker->turns.spawns.spawner)
		tide_worker_rest(worker);
	return false;
}

bool tide_worker_find_task(struct tide_worker *worker, struct tide_item *item, bool has_looked)
{
	struct idle_spell spell = { .worker = worker,
				    .since = tide_now(),
				    .stays_until = INT64_MIN };
	struct tide_workers *workers = worker->workers;
	bool found = false;

	tide_worker_rest(worker);
	for (; !(tide_worker_may_be_surplus(worker) && tide_worker_retire(worker, TIDE_NOT_IDLE));
	     has_looked = false) {
		if (!tide_workers_need_a_sleeper(workers, false)) {
			found = !has_looked && take_task(worker, item);
			if (found)
				break;
			if (tide_worker_help(worker)) {
				spell.since = tide_now();
				continue;
			}
			if (nap_beside_flood(worker) || poll_for_work(&spell))
				continue;
		}
		if (!sleep_for_work(&spell))
			break;
	}
	tide_worker_leave_seat(worker);
	tide_workers_relay(workers, spell.has_slept && !worker->pace.is_flood ? TIDE_PASS_ON
									      : TIDE_NEW_WORK);
	return found;
}
