// SPDX-License-Identifier: MIT
#include "subjects/runner.h"

/* In rust/src/tokio_peer.rs. */
void *tokio_create(size_t threads);
void tokio_destroy(void *runtime);
void tokio_spawn(void *runtime, void *token);
void tokio_post(void *runtime, uint64_t *sums, uint64_t seed, size_t count);
round_fn tokio_submit, tokio_tree;

const struct subject subject = { "peer", "", "Runtime::spawn() on the multi-thread scheduler" };
const struct pool_abilities pool_can = { .deep_backlog = true };

static void *create(unsigned int threads)
{
	return tokio_create(threads);
}

const struct runner runner = { .create = create,
			       .destroy = tokio_destroy,
			       .post = tokio_post,
			       .submit = tokio_submit,
			       .tree = tokio_tree };

void *pool_create(const struct pool_settings *settings)
{
	return tokio_create(settings->workers);
}

void pool_submit(void *pool, void *token)
{
	tokio_spawn(pool, token);
}

void pool_destroy(void *pool)
{
	tokio_destroy(pool);
}
