/* SPDX-License-Identifier: MIT */
/* What the tuner does, in words and in JSON. */
#ifndef TIDE_ADMIN_REPORT_H
#define TIDE_ADMIN_REPORT_H

#include "tuner/tuner.h"

/* Post the member's latest decision, which @sample led to. */
void tide_tuner_report_decision(struct tide_admin *admin, const struct tide_member *member,
				const struct tide_interval *sample);
void tide_tuner_report_pause(struct tide_admin *admin, const struct tide_member *member,
			     const char *cause);

/* Why the target cannot be met, or NULL if it can. */
const char *tide_tuner_obstacle(const struct tide_member *member);

/* The mode and the latest decision; a JSON null if the tuner is off. */
json_t *tide_tuner_json(const struct tide_member *member);

#endif
