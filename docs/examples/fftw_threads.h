/* SPDX-License-Identifier: MIT */
/* FFTW on a tidepool. After fftw_init_threads(), call fftw_use_tidepool() and make your plans. */
#include <fftw3.h>
#include <tidepool.h>

struct fftw_jobs {
	void *(*work)(char *job);
	char *first;
	size_t size;
};

static void run_fftw_jobs(void *arg, size_t begin, size_t end)
{
	const struct fftw_jobs *jobs = arg;

	for (size_t i = begin; i < end; i++)
		jobs->work(jobs->first + i * jobs->size);
}

static void run_fftw_loop(void *(*work)(char *job), char *first, size_t size, int count, void *pool)
{
	struct fftw_jobs jobs = { work, first, size };

	tide_parallel_for(pool, 0, (size_t)count, 1, run_fftw_jobs, &jobs);
}

static void fftw_use_tidepool(struct tide_pool *pool)
{
	fftw_threads_set_callback(run_fftw_loop, pool);
	fftw_plan_with_nthreads((int)tide_parallel_width(pool));
}
