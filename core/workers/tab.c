/* SPDX-License-Identifier: MIT */
#include "workers/tab.h"

void tide_tab_settle_slow(struct tide_tab *tab)
{
	struct tide_group *group = tab->group;
	size_t count = tab->count, listed = 0;

	tab->group = NULL;
	tab->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (tab->members[i]->is_member)
			tab->members[listed++] = tab->members[i];
		else
			tide_job_put(tab->members[i]);
	}
	if (listed)
		tide_members_remove(tide_members_of(tab->members[0]), tab->members, listed);
	for (size_t i = 0; i < listed; i++)
		tide_job_put(tab->members[i]);
	tide_race("job: ready, still in its group");
	tide_group_remove(group, count, false);
}
