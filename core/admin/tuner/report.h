/* SPDX-License-Identifier: MIT */
/* The controller's decisions in words and in JSON. */
#ifndef TIDE_ADMIN_REPORT_H
#define TIDE_ADMIN_REPORT_H

#include "common/text.h"
#include "tuner/controller.h"

/* As in events, such as "more_load"; and as a phrase for people. */
const char *tide_reason_name(enum tide_reason reason);
const char *tide_reason_words(enum tide_reason reason);

/* One line for a log. The pool had @old core threads; a decision that is not @applied is advice. */
void tide_decision_message(char message[TIDE_MESSAGE_SIZE], const struct tide_decision *decision,
			   unsigned int old, bool applied);

json_t *tide_decision_json(const struct tide_decision *decision);

/* The figures behind a decision that was taken at the end of @interval. */
json_t *tide_decision_basis_json(const struct tide_decision *decision,
				 const struct tide_interval *interval);

#endif
