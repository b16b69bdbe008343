/* SPDX-License-Identifier: MIT */
/* Handlers on strands, whose results depend on their order. */
#include <asio/post.hpp>
#include <asio/strand.hpp>
#include <asio/thread_pool.hpp>
#include <semaphore.h>

#include "../../docs/examples/asio_executor.hpp"
#include "library.h"

const bool library_waits_itself = true;

template <class Executor> static uint64_t compute(Executor executor)
{
	constexpr unsigned int strands = 8, steps = 200;
	uint64_t hashes[strands] = {};
	sem_t ended;

	sem_init(&ended, 0, 0);
	for (uint64_t &hash : hashes) {
		auto strand = asio::make_strand(executor);

		for (unsigned int step = 1; step <= steps; step++)
			asio::post(strand, [&hash, &ended, step] {
				hash = hash * 31 + step;
				if (step == steps)
					sem_post(&ended);
			});
	}
	for (unsigned int left = strands; left;)
		left -= !sem_wait(&ended);
	return hash_bytes(hashes, sizeof(hashes));
}

uint64_t library_compute(tide_pool *on)
{
	static asio::execution_context services;

	if (on)
		return compute(asio_executor{ on, &services });
	return compute(asio::thread_pool(PLANNED_THREADS).get_executor());
}
