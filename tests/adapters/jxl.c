/* SPDX-License-Identifier: MIT */
/* Encoding a picture that is several of libjxl's groups wide. */
#include <jxl/encode.h>
#include <jxl/thread_parallel_runner.h>

#include "../../docs/examples/jxl_runner.h"
#include "harness.h"
#include "library.h"

#define WIDTH 1500
#define HEIGHT 16

const bool library_waits_itself = false;

static void add_picture(JxlEncoder *encoder)
{
	static uint8_t pixels[WIDTH * HEIGHT * 3];
	JxlEncoderFrameSettings *settings = JxlEncoderFrameSettingsCreate(encoder, NULL);
	JxlPixelFormat format = { 3, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0 };
	JxlColorEncoding colours;
	JxlBasicInfo info;

	for (size_t i = 0; i < sizeof(pixels); i++)
		pixels[i] = (uint8_t)(i * i / 977);
	JxlEncoderInitBasicInfo(&info);
	info.xsize = WIDTH;
	info.ysize = HEIGHT;
	JxlColorEncodingSetToSRGB(&colours, JXL_FALSE);
	CHECK_OK(JxlEncoderSetBasicInfo(encoder, &info));
	CHECK_OK(JxlEncoderSetColorEncoding(encoder, &colours));
	CHECK_OK(JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT, 3));
	CHECK_OK(JxlEncoderAddImageFrame(settings, &format, pixels, sizeof(pixels)));
	JxlEncoderCloseInput(encoder);
}

uint64_t library_compute(struct tide_pool *on)
{
	static uint8_t file[WIDTH * HEIGHT * 4];
	void *own = on ? NULL : JxlThreadParallelRunnerCreate(NULL, PLANNED_THREADS);
	JxlEncoder *encoder = JxlEncoderCreate(NULL);
	size_t room = sizeof(file);
	uint8_t *end = file;

	CHECK_OK(JxlEncoderSetParallelRunner(encoder, on ? run_jxl : JxlThreadParallelRunner,
					     on ? (void *)on : own));
	add_picture(encoder);
	CHECK_OK(JxlEncoderProcessOutput(encoder, &end, &room));
	JxlEncoderDestroy(encoder);
	JxlThreadParallelRunnerDestroy(own);
	return hash_bytes(file, (size_t)(end - file));
}
