/* SPDX-License-Identifier: MIT */
#include "workers/tab.h"

void tide_tab_settle_slow(struct tide_tab *tab)
{
	struct tide_group *group = tab->group;
	struct tide_list *listed[TIDE_MOST_ON_TAB];
	size_t count = tab->count, listed_count = 0;

	tab->group = NULL;
	tab->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (tab->members[i]->is_member)
			listed[listed_count++] = &tab->members[i]->member_link;
	}
	if (listed_count)
		tide_members_remove(tide_members_of(tab->members[0]), listed, listed_count);
	for (size_t i = 0; i < count; i++)
		tide_job_put(tab->members[i]);
	tide_race("job: ready, still in its group");
	tide_group_remove(group, count, false);
}
