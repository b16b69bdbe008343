/* SPDX-License-Identifier: MIT */
#include "stored.h"

void serve_stored(void)
{
	CHECK_OK(tide_admin_persist(admin, STORE));
	admin_listen();
}

void restart_bare(void)
{
	admin_close();
	CHECK_OK(tide_pool_configure(pool, &config,
				     TIDE_SET_KEEP_ALIVE | TIDE_SET_GROWTH | TIDE_SET_PAUSED));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	CHECK_OK(tide_admin_create(&admin));
	CHECK_OK(tide_admin_apply(admin, "[admin]\ninterval = 10ms\nunknown_pools = wait"));
}

void restart(void)
{
	restart_bare();
	CHECK_OK(tide_admin_add(admin, pool));
	CHECK_OK(tide_admin_watch(admin, PATH));
	serve_stored();
}

const char *values_in(const char *path)
{
	static char values[8192];
	char *end = values;

	for (const char *text = read_file(path); *text;) {
		if (strncmp(text, " #", 2) == 0)
			text += strcspn(text, "\n");
		else
			*end++ = *text++;
	}
	*end = '\0';
	return values;
}
