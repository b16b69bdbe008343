/* SPDX-License-Identifier: MIT */
/* A two-dimensional Fourier transform. */
#include "../../docs/examples/fftw_threads.h"
#include "harness.h"
#include "library.h"

#define SIDE 256

const bool library_waits_itself = false;

uint64_t library_compute(struct tide_pool *on)
{
	static _Alignas(64) fftw_complex points[SIDE * SIDE];
	fftw_plan plan;

	CHECK(fftw_init_threads());
	if (on)
		fftw_use_tidepool(on);
	fftw_plan_with_nthreads(PLANNED_THREADS);
	plan = fftw_plan_dft_2d(SIDE, SIDE, points, points, FFTW_FORWARD, FFTW_ESTIMATE);
	CHECK(plan);
	for (int i = 0; i < SIDE * SIDE; i++) {
		points[i][0] = i % 17;
		points[i][1] = i % 5;
	}
	fftw_execute(plan);
	fftw_destroy_plan(plan);
	return hash_bytes(points, sizeof(points));
}
