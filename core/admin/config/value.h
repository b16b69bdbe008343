/* SPDX-License-Identifier: MIT */
/* A setting as people write it: "60s", "80%", "unbounded". */
#ifndef TIDE_ADMIN_VALUE_H
#define TIDE_ADMIN_VALUE_H

#include "config/keys.h"

/* Parse @text into @values, which must not have the key yet. An error's message names the key. */
int tide_value_parse(struct tide_values *values, int id, const char *text);

/* Returns text that parses to @value again, in @text or static. Not for a URL. */
const char *tide_value_format(char text[TIDE_NUMBER_SIZE], int id, int64_t value);

/* For display. A URL often holds a secret, so it is hidden. */
const char *tide_value_show(char text[TIDE_NUMBER_SIZE], const struct tide_values *values, int id);
json_t *tide_value_json(const struct tide_values *values, int id);

/* What a form needs to know of a key. */
json_t *tide_key_json(int id);

#endif
