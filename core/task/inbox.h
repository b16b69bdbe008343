/* SPDX-License-Identifier: MIT */
/* The pool's side of an inbox. */
#ifndef TIDE_INBOX_H
#define TIDE_INBOX_H

#include <tidepool/inbox.h>

#include "task/job.h"

/* Returns 0, or -ECHILD for an inbox of the parent process. */
int tide_inbox_check(struct tide_inbox *inbox);

/* A task that names the inbox has been accepted, or turns out not to be. */
void tide_inbox_expect(struct tide_inbox *inbox);
void tide_inbox_withdraw(struct tide_inbox *inbox);

/* Make the job's done callback pending. The inbox takes a reference of its own. */
void tide_inbox_post(struct tide_large_job *large, enum tide_outcome outcome);

#endif
