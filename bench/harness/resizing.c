// SPDX-License-Identifier: MIT
#include "harness/resizing.h"

#include "harness/clock.h"
#include "harness/samples.h"
#include "harness/shim.h"

static int64_t time_call(resize_fn *resize, void *target, size_t size, int64_t pause)
{
	int64_t start;

	if (pause)
		nap(pause);
	start = now();
	resize(target, size);
	return now() - start;
}

void resizing_time_calls(resize_fn *resize, void *target, size_t low, size_t high, int64_t pause)
{
	struct samples up = samples_create(bench_scaled(pause ? 200 : 2000));
	struct samples down = samples_create(up.room);
	int64_t deadline = now() + bench_scaled(MS(150));

	do {
		samples_add(&up, time_call(resize, target, high, pause));
		samples_add(&down, time_call(resize, target, low, pause));
	} while (samples_wanted(&up) && now() < deadline);
	samples_report(&up, "up_ns");
	samples_report(&down, "down_ns");
}

struct blocked_sender {
	send_fn *send;
	void *target;
	size_t rounds;
	struct event through;
};

static void *keep_sending(void *arg)
{
	struct blocked_sender *sender = arg;

	for (size_t i = 0; i < sender->rounds; i++) {
		sender->send(sender->target, TASK_EMPTY, i, 1);
		event_post(&sender->through);
	}
	return NULL;
}

void resizing_time_unblock(resize_fn *resize, send_fn *send, void *target, size_t capacity)
{
	struct samples samples = samples_create(bench_scaled(100));
	struct blocked_sender sender = { send, target, .rounds = samples.room };
	pthread_t thread;

	event_init(&sender.through);
	thread = thread_start(keep_sending, &sender);
	while (samples_wanted(&samples)) {
		int64_t start, through;

		nap(DOZE);
		start = now();
		resize(target, ++capacity);
		through = event_wait(&sender.through, "a blocked sender");
		if (through < start)
			bench_fail("a sender got through while there was no room");
		samples_add(&samples, through - start);
	}
	thread_join(thread);
	samples_report(&samples, "unblock_ns");
}

struct churn {
	resize_fn *resize;
	void *target;
	size_t sizes[2];
	size_t steady;
	pthread_t thread;
	atomic_bool stop;
	double calls_per_s; /* read after the join */
};

static void *keep_resizing(void *arg)
{
	struct churn *churn = arg;
	int64_t start = now(), calls = 0;

	while (!atomic_load(&churn->stop)) {
		churn->resize(churn->target, churn->sizes[calls++ % 2]);
		sleep_until(start + MS(calls));
	}
	churn->calls_per_s = per_second(calls, now() - start);
	return NULL;
}

static void start_churn(void *context)
{
	struct churn *churn = context;

	churn->thread = thread_start(keep_resizing, churn);
}

static void stop_churn(void *context)
{
	struct churn *churn = context;

	atomic_store(&churn->stop, true);
	thread_join(churn->thread);
	churn->resize(churn->target, churn->steady);
}

void resizing_time_churn(resize_fn *resize, struct producers *producers, size_t steady, size_t low,
			 size_t high)
{
	struct churn churn = { resize, producers->target, { high, low }, .steady = steady };

	batch_compare(producers, (struct disturbance){ start_churn, stop_churn, &churn }, 1);
	bench_report(churn.calls_per_s, "resizes_per_s");
}
