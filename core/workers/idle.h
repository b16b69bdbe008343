/* SPDX-License-Identifier: MIT */
/*
 * What a worker does when it has no task, and how it comes to have one again.
 *
 * It looks for work, polls for a moment, and then sleeps on the pool's idle list. Work is a ready
 * task, or a piece of a loop or a fork. Whatever makes work calls tide_workers_wake(), which wakes
 * the newest sleeper, unless some worker is on its way already: one that has been woken, or the one
 * that is searching. So a stream of tasks costs no system call. In return, a worker that finds work
 * calls tide_workers_relay() before it starts, for up to two more, and so a large pool wakes as
 * a tree. No work is left lying beside a sleeper, as these two sequences cannot miss each other:
 *
 *	whoever makes work		a worker that finds none
 *	makes it visible		stops searching, or joins the sleepers
 *	full barrier			full barrier
 *	looks who is on the way		looks for work once more
 *
 * Only one worker searches at a time, since each look takes cache lines from whoever submits. A
 * worker that has helped a loop polls as well, and keeps its seat meanwhile, so that the next of a
 * series of loops finds it there. It does not count as on its way for anything else.
 *
 * Some work is too small to be worth a wake-up, and then a worker naps: for a moment it keeps others
 * from being woken, and afterwards it looks by itself. One whose help with a loop was brief, and soon
 * wanted again, does so by keeping its seat, though a task still wakes it. One that finds others
 * keeping up with a flood of plain tasks does so by still counting as on its way.
 *
 * A worker that was added for a blocked one is spare once that is back. It goes to sleep though
 * there is work, and the list leaves as many asleep as are spare.
 *
 * Sleepers have futex words of their own. With one shared word the kernel would choose whom to wake,
 * and the workers that the load does not need would never be idle for long enough to leave.
 */
#ifndef TIDE_IDLE_H
#define TIDE_IDLE_H

#include "workers/workers.h"

/*
 * Get the next task, however long that takes. False if the worker is to leave instead. It @has_looked
 * if a pop has just found nothing; another at once would only slow down whoever submits.
 */
bool tide_worker_find_task(struct tide_worker *worker, struct tide_item *item, bool has_looked);

#endif
