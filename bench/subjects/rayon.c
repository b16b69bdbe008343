// SPDX-License-Identifier: MIT
#include "subjects/runner.h"
#include "subjects/team.h"

/* In rust/src/rayon_peer.rs. */
void *rayon_create(size_t threads);
void rayon_destroy(void *pool);
size_t rayon_threads(void *pool);
void rayon_spawn(void *pool, void *token);
void rayon_install(void *pool, job_fn *job, void *arg);
void rayon_for(void *pool, size_t count, size_t shortest, size_t longest, range_fn *fn, void *arg);
void rayon_join(void *pool, job_fn *job, void *left, void *right);
uint64_t rayon_fibonacci(void *pool, uint32_t n);
double rayon_sum(void *pool, size_t count, size_t chunk, sum_fn *fn, void *arg);
void rayon_sort(void *pool, uint32_t *keys, size_t count);

/* In rust/src/rayon_runner.rs. */
void rayon_post(void *pool, uint64_t *sums, uint64_t seed, size_t count);
round_fn rayon_tree, rayon_skynet, rayon_queens;

const struct subject subject = {
	"peer", "",
	"ThreadPool::spawn() and scope(); inside install(), join() and a parallel iterator that "
	"is adaptive, coarse or fine"
};
const struct pool_abilities pool_can = { .deep_backlog = true };
const unsigned int team_schedules = 3;
const struct runner runner = { .create = team_create,
			       .destroy = rayon_destroy,
			       .post = rayon_post,
			       .tree = rayon_tree,
			       .skynet = rayon_skynet,
			       .queens = rayon_queens };

void *pool_create(const struct pool_settings *settings)
{
	return rayon_create(settings->workers);
}

void pool_submit(void *pool, void *token)
{
	rayon_spawn(pool, token);
}

void pool_destroy(void *pool)
{
	rayon_destroy(pool);
}

void *team_create(unsigned int threads)
{
	return rayon_create(threads);
}

void team_destroy(void *team)
{
	rayon_destroy(team);
}

/* A caller outside the pool would sleep through each loop, and have to be woken. */
void team_enter(void *team, job_fn *job, void *arg)
{
	rayon_install(team, job, arg);
}

void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg)
{
	size_t shortest = schedule == 1 ? team_chunk(count, rayon_threads(team), 1) : 1;
	size_t longest = schedule == 2 ? team_chunk(count, rayon_threads(team), 16) : SIZE_MAX;

	rayon_for(team, count, shortest, longest, fn, arg);
}

void team_invoke(void *team, job_fn *job, void *left, void *right)
{
	rayon_join(team, job, left, right);
}

uint64_t team_fibonacci(void *team, unsigned int n)
{
	return rayon_fibonacci(team, n);
}

/* In chunks, as par_chunks() would give: 1 for each thread, 8 or 64. */
double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg)
{
	size_t chunk = team_chunk(count, rayon_threads(team), (size_t)1 << 3 * schedule);

	return rayon_sum(team, count, chunk, fn, arg);
}

void team_sort(void *team, uint32_t *keys, size_t count)
{
	rayon_sort(team, keys, count);
}
