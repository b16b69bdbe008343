/* SPDX-License-Identifier: MIT */
/* A tensor expression that is costly enough for Eigen to split it. */
#define EIGEN_USE_THREADS
#define EIGEN_DONT_VECTORIZE /* it compiles sooner */
#include <unsupported/Eigen/CXX11/Tensor>

#include "../../docs/examples/eigen_pool.hpp"
#include "library.h"

const bool library_waits_itself = true;

static uint64_t compute(Eigen::ThreadPoolInterface &&threads)
{
	Eigen::ThreadPoolDevice device(&threads, PLANNED_THREADS);
	Eigen::Tensor<double, 1> in(50000), out(50000);

	for (Eigen::Index i = 0; i < in.size(); i++)
		in(i) = static_cast<double>(i);
	out.device(device) = in.sqrt();
	return hash_bytes(out.data(), out.size() * sizeof(double));
}

uint64_t library_compute(tide_pool *on)
{
	return on ? compute(eigen_pool(on)) : compute(Eigen::ThreadPool(PLANNED_THREADS));
}
