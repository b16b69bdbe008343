/* SPDX-License-Identifier: MIT */
/* What tide_future_notify() has asked for. */
#ifndef TIDE_NOTICE_H
#define TIDE_NOTICE_H

#include "task/job.h"

/* For the thread that ends @job, if making its future ready has said so. */
void tide_job_give_notice(struct tide_job *job, enum tide_outcome outcome);

#endif
