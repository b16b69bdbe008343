/* SPDX-License-Identifier: MIT */
/* libjxl on a tidepool: JxlEncoderSetParallelRunner(encoder, run_jxl, pool), or the decoder's. */
#include <jxl/parallel_runner.h>
#include <tidepool.h>

struct jxl_loop {
	JxlParallelRunFunction fn;
	void *opaque;
};

static void run_jxl_piece(void *arg, unsigned int slot, size_t begin, size_t end)
{
	const struct jxl_loop *loop = arg;

	for (size_t i = begin; i < end; i++)
		loop->fn(loop->opaque, (uint32_t)i, slot);
}

static JxlParallelRetCode run_jxl(void *pool, void *opaque, JxlParallelRunInit init,
				  JxlParallelRunFunction fn, uint32_t begin, uint32_t end)
{
	struct jxl_loop loop = { fn, opaque };
	unsigned int slots = tide_parallel_width(pool);
	JxlParallelRetCode err = init(opaque, slots); /* it makes scratch space for so many */

	return err ? err
		   : tide_parallel_for_slots(pool, slots, begin, end, 1, run_jxl_piece, &loop);
}
