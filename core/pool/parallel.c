/* SPDX-License-Identifier: MIT */
/* Loops and forks: the public calls, and the team that the outermost of them opens. */
#include "pool/pool.h"
#include "pool/range_check.h"
#include "workers/pieces.h"
#include "workers/start.h"

struct fork_call {
	tide_fn *a, *b;
	void *a_arg, *b_arg;
};

typedef void call_fn(struct tide_pool *pool, struct tide_seat *seat, void *call);

/* This thread's, if it is in a piece of a call on @pool. */
static inline struct tide_seat *seat_in(struct tide_pool *pool)
{
	struct tide_context *context = tide_innermost;

	return context && context->owner == pool->owner ? context->seat : NULL;
}

static void run_in_team(struct tide_pool *pool, struct tide_seat *seat, call_fn *run, void *call)
{
	struct tide_context context = { .seat = seat };

	seat->team->caller = tide_innermost;
	tide_context_enter(&context, pool->owner);
	run(pool, seat, call);
	tide_context_exit(&context);
}

static TIDE_COLD void run_alone(struct tide_pool *pool, call_fn *run, void *call)
{
	struct tide_team team = { 0 };

	run_in_team(pool, tide_team_init_solitary(&team, &pool->teams), run, call);
}

static TIDE_COLD void run_outermost(struct tide_pool *pool, call_fn *run, void *call)
{
	struct tide_seat *seat;

	tide_pool_get(pool);
	tide_quota_glance(&pool->workers.quota);
	tide_workers_allow_helper_start(&pool->workers);
	seat = tide_teams_open(&pool->teams);
	if (seat) {
		run_in_team(pool, seat, run, call);
		tide_team_close(seat->team);
	} else {
		run_alone(pool, run, call);
	}
	tide_pool_put(pool);
}

static inline __attribute__((always_inline)) void
fork_in_seat(struct tide_pool *pool, struct tide_seat *seat, const struct fork_call *call)
{
	struct tide_offer_mark mark;
	struct tide_offer offer;

	tide_offer_init(&offer, call->b, call->b_arg);
	mark = tide_seat_offer(seat, &offer);
	tide_announce(&pool->workers, &pool->teams, seat);
	call->a(call->a_arg);
	if (tide_likely(tide_seat_withdraw(seat, mark)))
		offer.fn(offer.arg);
	else
		tide_await_takers(&pool->workers, seat, &offer);
}

static void run_fork(struct tide_pool *pool, struct tide_seat *seat, void *call)
{
	fork_in_seat(pool, seat, call);
}

int tide_parallel_invoke(struct tide_pool *pool, tide_fn *a, void *a_arg, tide_fn *b, void *b_arg)
{
	struct tide_seat *seat;

	if (tide_unlikely(!pool || !a || !b))
		return tide_refuse("%s is NULL", !pool ? "pool" : a ? "b" : "a");
	if (tide_unlikely(tide_forked(&pool->guard))) {
		a(a_arg);
		b(b_arg);
		return 0;
	}
	seat = seat_in(pool);
	if (tide_likely(seat))
		fork_in_seat(pool, seat, &(struct fork_call){ a, b, a_arg, b_arg });
	else
		run_outermost(pool, run_fork, &(struct fork_call){ a, b, a_arg, b_arg });
	return 0;
}

static void run_pieces(struct tide_loop *loop, unsigned int seat_number)
{
	struct tide_loop_cursor cursor = tide_loop_enter(loop, seat_number);

	while (tide_loop_run_piece(&cursor))
		;
}

static void run_loop(struct tide_pool *pool, struct tide_seat *seat, void *call)
{
	struct tide_loop *loop = call;
	struct tide_offer_mark mark;

	if (loop->grains == 1) {
		run_pieces(loop, seat->number);
		return;
	}
	mark = tide_seat_offer(seat, &loop->offer);
	tide_announce(&pool->workers, &pool->teams, seat);
	run_pieces(loop, seat->number);
	tide_seat_withdraw(seat, mark);
	tide_await_takers(&pool->workers, seat, &loop->offer);
}

/* Thieves give up on a loop whose slots are all held. When a helper leaves, they are called back. */
static void run_loop_with_slots(struct tide_pool *pool, struct tide_seat *seat, void *call)
{
	struct tide_loop *loop = call;
	struct tide_loop_cursor cursor;
	struct tide_offer_mark mark;

	if (loop->grains == 1 || loop->slots->count == 1) {
		run_pieces(loop, seat->number);
		return;
	}
	/* Before the offer, so that the caller is sure of a slot. */
	cursor = tide_loop_enter(loop, seat->number);
	mark = tide_seat_offer(seat, &loop->offer);
	tide_announce(&pool->workers, &pool->teams, seat);
	while (tide_loop_run_piece(&cursor)) {
		if (tide_slots_notice_vacancy(loop->slots) && tide_seat_renew(seat, mark))
			tide_announce(&pool->workers, &pool->teams, seat);
	}
	tide_seat_withdraw(seat, mark);
	tide_await_takers(&pool->workers, seat, &loop->offer);
}

/* It has either @fn or @slots. */
static inline __attribute__((always_inline)) int loop_over(struct tide_pool *pool, size_t begin,
							   size_t end, size_t grain,
							   tide_range_fn *fn,
							   struct tide_slots *slots, void *arg)
{
	call_fn *run = slots ? run_loop_with_slots : run_loop;
	int err = tide_range_check(begin, end);
	struct tide_seat *seat;
	struct tide_loop loop;

	if (err || begin == end)
		return err;

	loop.fn = fn;
	loop.slots = slots;
	loop.begin = begin;
	loop.end = end;
	loop.grain = grain;
	tide_loop_share_out(&loop, arg, tide_teams_width(&pool->teams));
	seat = seat_in(pool);
	if (tide_forked(&pool->guard))
		run_pieces(&loop, 0);
	else if (seat)
		run(pool, seat, &loop);
	else
		run_outermost(pool, run, &loop);
	return 0;
}

int tide_parallel_for(struct tide_pool *pool, size_t begin, size_t end, size_t grain,
		      tide_range_fn *fn, void *arg)
{
	if (!pool || !fn)
		return tide_refuse("%s is NULL", pool ? "fn" : "pool");
	return loop_over(pool, begin, end, grain, fn, NULL, arg);
}

int tide_parallel_for_slots(struct tide_pool *pool, unsigned int slots, size_t begin, size_t end,
			    size_t grain, tide_slot_fn *fn, void *arg)
{
	struct tide_slots held;

	if (!pool || !fn)
		return tide_refuse("%s is NULL", pool ? "fn" : "pool");
	if (!slots)
		return tide_refuse("slots is 0, and must be at least 1");
	tide_slots_init(&held, slots, fn);
	return loop_over(pool, begin, end, grain, NULL, &held, arg);
}

unsigned int tide_parallel_width(struct tide_pool *pool)
{
	return tide_pool_check(pool) ? 1 : tide_teams_width(&pool->teams);
}
