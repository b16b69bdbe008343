/* SPDX-License-Identifier: MIT */
/*
 * What a worker has yet to report of the jobs that it has run. One report for a run of them leaves
 * the cache lines of their group to its submitter.
 *
 * Nobody can tell. A group's members stay on the tab only while the worker goes on with another, so the
 * group would not be empty anyway. And the pool is not idle before the worker finds no next task.
 */
#ifndef TIDE_TAB_H
#define TIDE_TAB_H

#include "task/completion.h"
#include "workers/demand.h"

#define TIDE_MOST_ON_TAB 32

/* Its worker's. It starts zeroed. */
struct tide_tab {
	struct tide_group *group; /* or NULL, if it has none of these: */
	size_t count;
	struct tide_job *members[TIDE_MOST_ON_TAB]; /* each with the task's reference */
	bool is_open;				    /* it counts as a placeless task */
};

void tide_tab_settle_slow(struct tide_tab *tab);

/* Before a job frees its place, or goes on the tab. */
static inline void tide_tab_open(struct tide_tab *tab, struct tide_demand *demand)
{
	if (tide_unlikely(!tab->is_open))
		tide_demand_add_placeless(demand);
	tab->is_open = true;
}

/* Before the worker does anything that may take long, but for a member of that group. */
static inline void tide_tab_settle(struct tide_tab *tab)
{
	if (tab->group)
		tide_tab_settle_slow(tab);
}

/* The caller then sees to it that idleness is noticed. */
static inline void tide_tab_close(struct tide_tab *tab, struct tide_demand *demand)
{
	tide_tab_settle(tab);
	if (tab->is_open)
		tide_demand_remove_placeless(demand);
	tab->is_open = false;
}

/* As tide_job_complete(), for a job that has run. The tab is open, and has no other group. */
static inline void tide_tab_complete(struct tide_tab *tab, struct tide_job *job)
{
	tide_job_tell_future(job, TIDE_COMPLETED);
	if (!job->group) {
		tide_job_put(job);
		return;
	}
	tab->group = job->group;
	tab->members[tab->count++] = job;
	/* What comes after the group may be more urgent than the worker's next task. */
	if (tab->count == TIDE_MOST_ON_TAB || atomic_load(&tab->group->has_followers))
		tide_tab_settle_slow(tab);
}

#endif
