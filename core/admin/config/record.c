/* SPDX-License-Identifier: MIT */
#include "config/record.h"

#include <string.h>

#include "config/value.h"

#define LATEST_TIME 1e11 /* seconds; beyond it, a date no longer has a year of four digits */

void tide_record_set(struct tide_record *to, const struct tide_record *from)
{
	struct tide_record old = *to;

	*to = from ? *from : (struct tide_record){ 0 };
	for (int id = 0; id < TIDE_KEYS; id++) {
		json_incref(to->remarks[id]);
		json_decref(old.remarks[id]);
	}
}

/* Its fields go into an event, so it may have no others, and none of another type. */
json_t *tide_remark_read(const char *comment)
{
	const char *end = strrchr(comment, '}'); /* someone may have added words after it */
	json_t *remark = end ? tide_json_read(comment, (size_t)(end + 1 - comment)) : NULL;
	const char *text;
	double time;

	if (!json_unpack(remark, "{sF s?s s?s s?s s?s !}", "time", &time, "client", &text,
			 "forwarded_for", &text, "note", &text, "old", &text) &&
	    time >= 0 && time < LATEST_TIME)
		return remark;
	json_decref(remark);
	return NULL;
}

bool tide_remark_old(const json_t *remark, int id, int64_t *value)
{
	const char *text = json_string_value(json_object_get(remark, "old"));
	struct tide_values values = { 0 };

	if (!text || tide_value_parse(&values, id, text))
		return false;
	*value = values.of[id];
	return true;
}
