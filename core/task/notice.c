// SPDX-License-Identifier: MIT
#include "task/notice.h"

#include <tidepool/future.h>

#include "base/error.h"
#include "task/context.h"

/* In the argument, since every task would pay for a field of the job. */
static const struct tide_future_notice **notice_of(struct tide_job *job)
{
	return job->call.arg;
}

int tide_future_notify(struct tide_future *future, const struct tide_future_notice *notice)
{
	struct tide_job *job;

	if (!future || !notice || !notice->fn)
		return tide_refuse("future, notice or notice.fn is NULL");
	job = tide_job_of_future(future);
	if (tide_forked(&tide_job_owner(job)->guard))
		return -ECHILD;
	if (!job->call.arg)
		return tide_refuse("the task has no argument to keep the notice in");
	*notice_of(job) = notice;
	tide_sanitizer_release(future);
	if (tide_future_want_notice(future))
		return 0;
	tide_sanitizer_acquire(future);
	return -EALREADY;
}

void tide_job_give_notice(struct tide_job *job, enum tide_outcome outcome)
{
	struct tide_context context = { .job = job, .dropping = outcome != TIDE_COMPLETED };
	const struct tide_future_notice *notice;

	tide_sanitizer_acquire(&job->future);
	notice = *notice_of(job);
	tide_context_enter(&context, tide_job_owner(job));
	notice->fn(notice->arg, &job->future, outcome);
	tide_context_exit(&context);
}
