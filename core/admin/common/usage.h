/* SPDX-License-Identifier: MIT */
/* Who uses a pool: its labels and its tenants. */
#ifndef TIDE_ADMIN_USAGE_H
#define TIDE_ADMIN_USAGE_H

#include "common/text.h"

/* Labels that differ only in what their names leave out are one row, or a scrape would have twins. */
struct tide_label_row {
	char name[TIDE_NAME_MAX + 1];
	struct tide_label_info info;
};

/* As people and Prometheus are shown it: cut short, on one line, and UTF-8. NULL is "(other)". */
char *tide_label_name(char name[TIDE_NAME_MAX + 1], const char *label);

/* An array to free(), of *@count rows; or NULL. */
struct tide_label_row *tide_label_rows_read(struct tide_pool *pool, size_t *count);

json_t *tide_labels_json(struct tide_pool *pool);
json_t *tide_tenants_json(struct tide_pool *pool);

#endif
