/* SPDX-License-Identifier: MIT */
#include "sched/tenant_usage.h"

#define HALF_LIFE TIDE_SEC(10)

void tide_usage_decay(struct tide_usage *usage, int64_t now)
{
	int64_t halvings = (now - usage->last_halved) / HALF_LIFE;

	if (halvings <= 0)
		return;
	usage->last_halved = now;
	for (int i = 0; i < TIDE_TENANTS_SHOWN; i++)
		usage->users[i].time >>= halvings < 63 ? halvings : 63;
}

/* The last if it is not listed. */
static int place_of_user(const struct tide_usage *usage, uint64_t number)
{
	int place = 0;

	while (place < TIDE_TENANTS_SHOWN - 1 && usage->users[place].number != number)
		place++;
	return place;
}

void tide_usage_add(struct tide_usage *usage, uint64_t number, int64_t time)
{
	int place = place_of_user(usage, number);
	struct tide_user user = usage->users[place];

	user.time = (user.number == number ? user.time : user.time / 2) + time;
	user.number = number;
	for (; place && usage->users[place - 1].time < user.time; place--)
		usage->users[place] = usage->users[place - 1];
	usage->users[place] = user;
}

int64_t tide_usage_of(const struct tide_usage *usage, uint64_t number)
{
	const struct tide_user *user = &usage->users[place_of_user(usage, number)];

	return user->number == number ? user->time : 0;
}
