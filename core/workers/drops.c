/* SPDX-License-Identifier: MIT */
#include "workers/drops.h"

static _Thread_local struct tide_drops *innermost_drops;

/* In all pools. Nearly always 0, which spares a waiter the search. */
static _Atomic size_t drops_on_offer;

void tide_drops_init(struct tide_drops *drops, struct tide_runner *runner, enum tide_outcome why)
{
	*drops = (struct tide_drops){ .hint = &drops->jobs, .runner = runner, .why = why };
	tide_list_init(&drops->jobs);
}

void tide_drops_set_aside(struct tide_drops *drops)
{
	for_each_link(link, &drops->jobs)
		tide_runner_set_aside(drops->runner, tide_job_of_link(link));
}

void tide_drops_add(struct tide_drops *drops, struct tide_job *job)
{
	struct tide_runner *runner = drops->runner;
	bool is_offered;

	tide_runner_set_aside(runner, job);
	tide_lock(&runner->offers_lock);
	tide_list_append(&drops->jobs, &job->link);
	is_offered = drops->is_offered;
	tide_unlock(&runner->offers_lock);
	if (is_offered)
		tide_owner_alert(runner->parts.owner);
}

void tide_drops_begin(struct tide_drops *drops)
{
	drops->outer = innermost_drops;
	innermost_drops = drops;
}

static struct tide_job *take_drop(struct tide_drops *drops, struct tide_list *link)
{
	if (link == &drops->jobs)
		return NULL;
	if (drops->hint == link)
		drops->hint = link->next;
	tide_list_remove(link);
	return tide_job_of_link(link);
}

/* The offer ends with the last of them. */
static struct tide_job *next_drop(struct tide_drops *drops)
{
	struct tide_job *job;

	tide_lock(&drops->runner->offers_lock);
	job = take_drop(drops, drops->jobs.next);
	if (!job && drops->is_offered) {
		drops->is_offered = false;
		tide_list_remove(&drops->link);
		atomic_fetch_sub(&drops_on_offer, 1);
	}
	tide_unlock(&drops->runner->offers_lock);
	return job;
}

void tide_drops_finish(struct tide_drops *drops)
{
	struct tide_job *job;

	while ((job = next_drop(drops)))
		tide_runner_drop_and_sweep(drops->runner, job, drops->why);
	innermost_drops = drops->outer;
}

bool tide_drops_offer(void)
{
	for (struct tide_drops *drops = innermost_drops; drops && !drops->is_offered;
	     drops = drops->outer) {
		struct tide_runner *runner = drops->runner;

		if (tide_forked(&runner->parts.owner->guard))
			break;
		tide_lock(&runner->offers_lock);
		drops->is_offered = true;
		tide_list_append(&runner->offers, &drops->link);
		atomic_fetch_add(&drops_on_offer, 1);
		tide_unlock(&runner->offers_lock);
		/* Their waiters may be asleep already. */
		tide_owner_alert(runner->parts.owner);
	}
	return atomic_load(&drops_on_offer) != 0;
}

/* Outwards from the last find: the next is mostly near it, and there may be a search for each job. */
static struct tide_job *take_awaited_drop(struct tide_drops *drops, const struct tide_job *job,
					  const struct tide_group *group)
{
	struct tide_list *ahead = drops->hint, *behind = ahead->prev;

	for (bool forwards = true;; forwards = !forwards) {
		struct tide_list *link = forwards ? ahead : behind;

		if (link != &drops->jobs &&
		    (job ? link == &job->link : tide_job_is_in(tide_job_of_link(link), group))) {
			drops->hint = link;
			return take_drop(drops, link);
		}
		if (ahead == behind)
			return NULL;
		if (forwards)
			ahead = ahead->next;
		else
			behind = behind->prev;
	}
}

/* Only what is awaited. Any other might wait in turn, and so nest without end, or wait for us. */
bool tide_drops_take_over(struct tide_runner *runner, const struct tide_job *job,
			  const struct tide_group *group)
{
	enum tide_outcome why = TIDE_CANCELLED;
	struct tide_job *taken = NULL;

	tide_lock(&runner->offers_lock);
	for_each_link(link, &runner->offers) {
		struct tide_drops *drops = tide_container_of(link, struct tide_drops, link);

		taken = take_awaited_drop(drops, job, group);
		if (taken) {
			why = drops->why;
			/* Its claimer may let go as soon as we unlock. */
			tide_runner_hold_for_spawns(runner);
			break;
		}
	}
	tide_unlock(&runner->offers_lock);
	if (!taken)
		return false;
	tide_runner_drop_and_sweep(runner, taken, why);
	tide_runner_let_go_of_spawns(runner);
	return true;
}
