// SPDX-License-Identifier: MIT
/* Loops and forks, on oneTBB. */
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>

#include "subjects/team.h"

const unsigned int team_schedules = 3;

namespace
{

/* A thread that has not entered the arena has one of its own, which shares the workers. */
struct arena_team {
	int threads;
	tbb::global_control limit;
	tbb::task_arena arena;

	explicit arena_team(int count)
		: threads(count), limit(tbb::global_control::max_allowed_parallelism, count),
		  arena(count)
	{
	}
};

} // namespace

void *team_create(unsigned int threads)
{
	return new arena_team(threads ? static_cast<int>(threads)
				      : tbb::info::default_concurrency());
}

void team_destroy(void *team)
{
	tbb::task_scheduler_handle scheduler{ tbb::attach{} };

	delete static_cast<arena_team *>(team);
	tbb::finalize(scheduler, std::nothrow);
}

void team_enter(void *team, job_fn *job, void *arg)
{
	static_cast<arena_team *>(team)->arena.execute([=] { job(arg); });
}

void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg)
{
	using range = tbb::blocked_range<size_t>;
	auto body = [=](const range &piece) { fn(arg, piece.begin(), piece.end()); };
	size_t threads = static_cast<arena_team *>(team)->threads;

	if (schedule == 0)
		tbb::parallel_for(range(0, count), body);
	else if (schedule == 1)
		tbb::parallel_for(range(0, count), body, tbb::static_partitioner());
	else
		tbb::parallel_for(range(0, count, team_chunk(count, threads, 16)), body,
				  tbb::simple_partitioner());
}

void team_invoke(void *, job_fn *job, void *left, void *right)
{
	tbb::parallel_invoke([=] { job(left); }, [=] { job(right); });
}

uint64_t team_fibonacci(void *team, unsigned int n)
{
	uint64_t left = 0, right = 0;

	if (n < 2)
		return n;
	tbb::parallel_invoke([&] { left = team_fibonacci(team, n - 1); },
			     [&] { right = team_fibonacci(team, n - 2); });
	return left + right;
}

double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg)
{
	using range = tbb::blocked_range<size_t>;
	auto fold = [=](const range &piece, double sum) {
		return sum + fn(arg, piece.begin(), piece.end());
	};
	size_t threads = static_cast<arena_team *>(team)->threads;

	if (schedule == 0)
		return tbb::parallel_reduce(range(0, count), 0.0, fold, std::plus<>());
	if (schedule == 1)
		return tbb::parallel_reduce(range(0, count), 0.0, fold, std::plus<>(),
					    tbb::static_partitioner());
	return tbb::parallel_reduce(range(0, count, team_chunk(count, threads, 16)), 0.0, fold,
				    std::plus<>(), tbb::simple_partitioner());
}

void team_sort(void *, uint32_t *keys, size_t count)
{
	tbb::parallel_sort(keys, keys + count);
}
