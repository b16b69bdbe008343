/* SPDX-License-Identifier: MIT */
/* A thread's floating-point modes: rounding, precision, flushing to zero, and traps. */
#ifndef TIDE_FLOAT_MODES_H
#define TIDE_FLOAT_MODES_H

#include <stdlib.h> /* for __GLIBC__ */

/* glibc has fegetenv() in libm, which programs that embed tidepool do not link. */
#ifdef __GLIBC__
#include <fpu_control.h>

struct tide_float_modes {
	fpu_control_t control;
	unsigned int sse_control;
};

static inline void tide_float_modes_get(struct tide_float_modes *modes)
{
	_FPU_GETCW(modes->control);
#ifdef __SSE__
	modes->sse_control = __builtin_ia32_stmxcsr();
#endif
}

static inline void tide_float_modes_set(const struct tide_float_modes *modes)
{
	_FPU_SETCW(modes->control);
#ifdef __SSE__
	__builtin_ia32_ldmxcsr(modes->sse_control);
#endif
}
#else
#include <fenv.h>

struct tide_float_modes {
	fenv_t environment;
};

static inline void tide_float_modes_get(struct tide_float_modes *modes)
{
	fegetenv(&modes->environment);
}

static inline void tide_float_modes_set(const struct tide_float_modes *modes)
{
	fesetenv(&modes->environment);
}
#endif

#endif
