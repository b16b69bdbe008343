// SPDX-License-Identifier: MIT
#include "subjects/subject.h"

/* In rust/src/tokio_peer.rs. */
void *tokio_create(size_t threads);
void tokio_destroy(void *runtime);
void tokio_spawn(void *runtime, void *token);

const struct subject subject = { "peer", "", "Runtime::spawn() on the multi-thread scheduler" };
const struct pool_abilities pool_can = { .deep_backlog = true };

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
