/* SPDX-License-Identifier: MIT */
#include "common/usage.h"

#include <stdlib.h>
#include <string.h>

char *tide_label_name(char name[TIDE_NAME_MAX + 1], const char *label)
{
	const char *text = label ? label : "(other)";
	size_t length = strnlen(text, TIDE_NAME_MAX);
	bool is_utf8;

	while (length && (text[length] & 0xc0) == 0x80) /* it continues a character */
		length--;
	memcpy(name, text, length);
	name[length] = '\0';
	is_utf8 = tide_is_utf8(name);
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)name[i];

		if (byte < ' ' || (byte >= 0x80 && !is_utf8))
			name[i] = '?';
	}
	return name;
}

static void add_label_info(struct tide_label_info *sum, const struct tide_label_info *part)
{
	sum->completed += part->completed;
	sum->dropped += part->dropped;
	sum->refused += part->refused;
	sum->wait_time += part->wait_time;
	sum->run_time += part->run_time;
	if (part->longest_run > sum->longest_run)
		sum->longest_run = part->longest_run;
}

struct tide_label_row *tide_label_rows_read(struct tide_pool *pool, size_t *count)
{
	struct tide_label_info labels[TIDE_LABELS_SHOWN] = { TIDE_LABEL_INFO_INIT };
	size_t found = ARRAY_SIZE(labels);
	struct tide_label_row *rows;

	*count = 0;
	if (tide_pool_labels(pool, labels, &found))
		found = 0;
	rows = calloc(found + 1, sizeof(*rows)); /* it may give NULL for none */
	for (size_t i = 0; rows && i < found && i < ARRAY_SIZE(labels); i++) {
		const char *name = tide_label_name(rows[*count].name, labels[i].label);
		size_t row = 0;

		while (strcmp(rows[row].name, name) != 0)
			row++;
		add_label_info(&rows[row].info, &labels[i]);
		*count += row == *count;
	}
	return rows;
}

static json_t *label_json(const struct tide_label_row *row)
{
	const struct tide_label_info *info = &row->info;

	return json_pack("{ss sI sI sI sf sf so}", "label", row->name, "completed",
			 (json_int_t)info->completed, "dropped", (json_int_t)info->dropped,
			 "refused", (json_int_t)info->refused, "wait_time",
			 (double)info->wait_time / 1e9, "run_time", (double)info->run_time / 1e9,
			 "longest_run", tide_json_seconds(info->longest_run));
}

json_t *tide_labels_json(struct tide_pool *pool)
{
	size_t count;
	struct tide_label_row *rows = tide_label_rows_read(pool, &count);
	json_t *list;

	if (!rows)
		return NULL;
	list = json_array();
	for (size_t i = 0; i < count; i++)
		tide_json_push(&list, label_json(&rows[i]));
	free(rows);
	return list;
}

/* Its number is a string, since many readers of JSON keep only 53 bits of one. */
static json_t *tenant_json(const struct tide_tenant_info *info)
{
	char number[TIDE_NUMBER_SIZE];

	return json_pack("{ss sI sI so}", "tenant", tide_decimal(number, info->tenant, 1), "places",
			 (json_int_t)info->places, "weight", (json_int_t)info->weight,
			 "recent_time", tide_json_seconds(info->recent_time));
}

json_t *tide_tenants_json(struct tide_pool *pool)
{
	struct tide_tenant_info tenants[TIDE_TENANTS_SHOWN] = { TIDE_TENANT_INFO_INIT };
	size_t count = ARRAY_SIZE(tenants);
	json_t *list = tide_pool_tenants(pool, tenants, &count) ? NULL : json_array();

	for (size_t i = 0; list && i < count && i < ARRAY_SIZE(tenants); i++)
		tide_json_push(&list, tenant_json(&tenants[i]));
	return list;
}
