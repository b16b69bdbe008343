/* SPDX-License-Identifier: MIT */
#include "load.h"

#include <time.h>

struct errand {
	long ms;
	bool blocks;
};

static void work(void *arg)
{
	const struct errand *errand = arg;
	struct timespec length = { errand->ms / 1000, TIDE_MS(errand->ms % 1000) };

	if (errand->blocks)
		tide_blocking_begin();
	nanosleep(&length, NULL);
	if (errand->blocks)
		tide_blocking_end();
}

static const struct kind *kind_of_task(const struct load *load, int64_t number)
{
	const struct kind *kind = load->kinds;

	/* Times three, so that a kind's tasks do not come in a row. */
	for (int64_t rest = number * 3 % 10; rest >= kind->in_ten; kind++)
		rest -= kind->in_ten;
	return kind;
}

static void offer_one(struct load *load, bool peak, bool in_rush)
{
	int64_t number = load->offered++;
	const struct kind *kind = kind_of_task(load, number);
	struct errand errand = { peak && kind->peak_ms ? kind->peak_ms : kind->task_ms,
				 load->blocks };
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = work;
	task.arg = &errand;
	task.arg_size = sizeof(errand);
	task.label = kind->label;
	task.delay = load->delay;
	if (load->tenants)
		task.tenant = 1001 + (uint64_t)(in_rush ? 0 : number % load->tenants);
	if (tide_submit_task(load->pool, &task, NULL))
		return; /* the page counts the refusals */
}

void load_offer(struct load *load, int64_t tick)
{
	int64_t phase =
		(tick - load->first_peak * TICKS_PER_SECOND) % (load->period * TICKS_PER_SECOND);
	bool peak = phase >= 0 && phase < load->peak_length * TICKS_PER_SECOND;

	for (int64_t i = 0; phase == 0 && i < load->rush; i++)
		offer_one(load, peak, true);
	load->due += peak ? load->peak_rate : load->calm_rate;
	for (; load->due >= TICKS_PER_SECOND; load->due -= TICKS_PER_SECOND)
		offer_one(load, peak, false);
}
