/* SPDX-License-Identifier: MIT */
/* Threads make random calls on a store, which must keep the promises of backend.h. */
#include "backend.h"
#include "base/spin.h"
#include "scenario.h"

#define USERS 3
#define MOST_CALLS 4
#define MOST_EACH (2 * MOST_CALLS)

/* In the smallest ring, as build.py shrinks it. */
#define MORE_THAN_FIT 4

/* Bookkeeping in the order of execution, which the model is not to see. */
#define UNSEEN __attribute__((no_sanitize("thread")))

/* How many of each user's pushes are known to have returned. */
struct knowledge {
	int returned[USERS + 1];
};

struct call_start {
	unsigned int moment;
	struct knowledge known;
};

/* The store has said that it was empty. */
struct emptiness {
	struct knowledge known; /* as the call began */
	unsigned int moment;	/* as it ended */
	bool at_an_instant;	/* a pop promises less */
};

struct parcel {
	int sender, number;
	int times_taken;
	struct call_start taken_by;
};

struct user {
	struct trial *trial;
	struct parcel parcels[MOST_EACH];
	int sent;
	_Atomic int announced;	  /* so many of its pushes have returned */
	int next_from[USERS + 1]; /* it has popped none that is so new */
	struct call_start call;
	struct emptiness found_empty[MOST_CALLS];
	int times_found_empty;
};

enum call {
	PUSH,
	PUSH_MANY,
	POP,
	IS_EMPTY,
	SWEEP,
	SWEEP_SOME,
	RESIZE
};

struct trial {
	struct tide_store *store;
	const enum call *calls;
	unsigned int call_count;
	struct user users[USERS + 1]; /* the last acts before and after the others */
	unsigned int time;	      /* unseen */
};

static UNSEEN unsigned int next_moment(struct trial *trial)
{
	return ++trial->time;
}

static void ignore(void *arg)
{
	(void)arg;
}

static struct tide_item wrap(struct user *user)
{
	struct parcel *parcel = &user->parcels[user->sent];

	parcel->sender = (int)(user - user->trial->users);
	parcel->number = user->sent++;
	return (struct tide_item){ ignore, parcel };
}

static void push(struct user *user, bool many)
{
	struct tide_item items[2] = { wrap(user) };

	if (many) {
		items[1] = wrap(user);
		CHECK(tide_store_push_many(user->trial->store, items, 2) == 2);
	} else {
		CHECK(!tide_store_push(user->trial->store, items[0]));
	}
	atomic_store_explicit(&user->announced, user->sent, memory_order_release);
}

static struct parcel *unwrap(struct user *user, struct tide_item item)
{
	struct parcel *parcel = item.arg;

	CHECK(item.fn == ignore && parcel);
	CHECK(!parcel->times_taken++);
	parcel->taken_by = user->call;
	return parcel;
}

static bool reap(struct tide_item item, void *user)
{
	CHECK(item.arg && !((struct parcel *)item.arg)->times_taken);
	return choose(2) && unwrap(user, item);
}

/* True if the store said that it was empty. */
static bool pop(struct user *user)
{
	struct tide_item item;
	enum tide_pop result = tide_store_pop(user->trial->store, &item);

	if (result == TIDE_POP_ITEM) {
		struct parcel *parcel = unwrap(user, item);

		CHECK(parcel->number >= user->next_from[parcel->sender]);
		user->next_from[parcel->sender] = parcel->number + 1;
	}
	return result == TIDE_POP_EMPTY;
}

static void look(struct user *user, bool pops)
{
	if ((pops ? pop(user) : tide_store_is_empty(user->trial->store)) &&
	    user->times_found_empty < MOST_CALLS)
		user->found_empty[user->times_found_empty++] =
			(struct emptiness){ user->call.known, next_moment(user->trial), !pops };
}

/* Asking the others what they have pushed adds order, so it is not always done. */
static void begin_call(struct user *user)
{
	struct user *users = user->trial->users;
	bool asks = choose(2);

	for (int i = 0; i <= USERS; i++) {
		if (asks || i == USERS || &users[i] == user)
			user->call.known.returned[i] =
				atomic_load_explicit(&users[i].announced, memory_order_acquire);
	}
	user->call.moment = next_moment(user->trial);
}

/*
 * The pushes that are @known had been taken by then. For the store to be empty at an instant, so
 * had those that their takers knew of, since they too had returned.
 */
static void check_taken(struct trial *trial, const struct emptiness *found, struct knowledge known,
			struct knowledge *checked)
{
	for (int i = 0; i <= USERS; i++) {
		while (checked->returned[i] < known.returned[i]) {
			struct parcel *parcel = &trial->users[i].parcels[checked->returned[i]++];

			CHECK(parcel->taken_by.moment < found->moment);
			if (found->at_an_instant)
				check_taken(trial, found, parcel->taken_by.known, checked);
		}
	}
}

static void make_call(struct user *user, enum call call)
{
	begin_call(user);
	if (call == PUSH || call == PUSH_MANY)
		push(user, call == PUSH_MANY);
	else if (call == POP || call == IS_EMPTY)
		look(user, call == POP);
	else if (call == SWEEP)
		tide_store_sweep(user->trial->store, reap, user);
	else if (call == SWEEP_SOME)
		tide_store_sweep_some(user->trial->store, reap, user);
	else
		tide_store_resize(user->trial->store, choose(2) ? 0 : SIZE_MAX);
}

static void *use(void *arg)
{
	struct user *user = arg;

	for (unsigned int left = 1 + choose(MOST_CALLS); left; left--)
		make_call(user, user->trial->calls[choose(user->trial->call_count)]);
	return NULL;
}

static void begin_trial(struct trial *trial)
{
	*trial = (struct trial){ .store = tide_store_create() };
	for (int i = 0; i <= USERS; i++)
		trial->users[i].trial = trial;
}

static void end_trial(struct trial *trial)
{
	struct user *last = &trial->users[USERS];

	/* What is left is newer than all that anybody has popped. */
	for (int i = 0; i < USERS; i++) {
		for (int sender = 0; sender <= USERS; sender++) {
			if (last->next_from[sender] < trial->users[i].next_from[sender])
				last->next_from[sender] = trial->users[i].next_from[sender];
		}
	}
	begin_call(last);
	while (!tide_store_is_empty(trial->store) && !pop(last))
		;
	CHECK(tide_store_is_empty(trial->store));
	for (int i = 0; i <= USERS; i++) {
		struct user *user = &trial->users[i];

		for (int number = 0; number < user->sent; number++)
			CHECK(user->parcels[number].times_taken == 1);
		for (int n = 0; n < user->times_found_empty; n++)
			check_taken(trial, &user->found_empty[n], user->found_empty[n].known,
				    &(struct knowledge){ 0 });
	}
	tide_store_destroy(trial->store);
}

static void try_calls(const enum call *calls, unsigned int count)
{
	pthread_t threads[USERS];
	struct trial trial;

	begin_trial(&trial);
	trial.calls = calls;
	trial.call_count = count;
	for (unsigned int left = choose(MOST_EACH + 1); left; left--)
		make_call(&trial.users[USERS], choose(4) ? PUSH : POP);
	for (int i = 0; i < USERS; i++)
		pthread_create(&threads[i], NULL, use, &trial.users[i]);
	for (int i = 0; i < USERS; i++)
		pthread_join(threads[i], NULL);
	end_trial(&trial);
}

#define TRY_CALLS(...)                          \
	try_calls((enum call[]){ __VA_ARGS__ }, \
		  sizeof((enum call[]){ __VA_ARGS__ }) / sizeof(enum call))

SCENARIO(store_pushes_and_pops, .executions = 2000, .uses_store = true)
{
	TRY_CALLS(PUSH, PUSH_MANY, POP, POP, POP, IS_EMPTY);
}

/* A push and then a pop, so the store is never empty, though a stale tail would meet the head. */
static void turn_over(void *trial)
{
	make_call(&((struct trial *)trial)->users[0], PUSH);
	make_call(&((struct trial *)trial)->users[0], POP);
}

static void glance(void *trial)
{
	make_call(&((struct trial *)trial)->users[1], choose(2) ? IS_EMPTY : POP);
}

static void sweep(void *trial)
{
	make_call(&((struct trial *)trial)->users[0], SWEEP);
}

static void glance_during(void (*other)(void *trial))
{
	struct trial trial;

	begin_trial(&trial);
	make_call(&trial.users[USERS], PUSH);
	TOGETHER(&trial, other, glance);
	end_trial(&trial);
}

SCENARIO(store_is_not_empty_as_it_turns_over, .executions = 2000, .uses_store = true)
{
	glance_during(turn_over);
}

SCENARIO(store_is_not_empty_as_it_is_swept, .executions = 2000, .uses_store = true)
{
	glance_during(sweep);
}

static void shrink_and_grow(void *trial)
{
	tide_store_resize(((struct trial *)trial)->store, 0);
	for (int i = 0; i < MORE_THAN_FIT; i++)
		make_call(&((struct trial *)trial)->users[0], PUSH);
}

static void pop_while_empty(void *trial)
{
	struct user *user = &((struct trial *)trial)->users[1];

	begin_call(user);
	for (int tries = 0; tries < 8 && pop(user); tries++)
		;
}

/* A pop that began before the shrink finds the same storage in use again, for the newest item. */
SCENARIO(store_keeps_order_as_it_grows_again, .executions = 3000, .uses_store = true)
{
	struct trial trial;

	begin_trial(&trial);
	for (int i = 0; i < 2 * MORE_THAN_FIT; i++)
		make_call(&trial.users[USERS], i < MORE_THAN_FIT ? PUSH : POP);
	TOGETHER(&trial, shrink_and_grow, pop_while_empty);
	end_trial(&trial);
}

SCENARIO(store_is_swept_in_steps, .executions = 2000, .uses_store = true)
{
	TRY_CALLS(POP, POP, SWEEP_SOME);
}

SCENARIO(store_takes_any_calls, .executions = 2000, .uses_store = true)
{
	TRY_CALLS(PUSH, PUSH_MANY, POP, POP, IS_EMPTY, SWEEP, SWEEP_SOME, RESIZE);
}
