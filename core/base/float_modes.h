/* SPDX-License-Identifier: MIT */
/* A thread's floating-point modes: rounding, precision, flushing to zero, and traps. */
#ifndef TIDE_FLOAT_MODES_H
#define TIDE_FLOAT_MODES_H

#include <stdbool.h>
#include <stdint.h> /* also for __GLIBC__ */

#if defined(__i386__) || defined(__x86_64__)
/* The flags that record exceptions, which are no modes. */
#define TIDE_SSE_FLAGS 0x3fU

struct tide_float_modes {
	uint32_t sse_control;
	uint16_t control;
};

/* Not a matter of our compiler flags: glibc and the program use SSE wherever the CPU has it. */
static inline int tide_cpu_has_sse(void)
{
#ifdef __SSE__
	return 1;
#else
	__builtin_cpu_init();
	return __builtin_cpu_supports("sse");
#endif
}

static inline void tide_float_modes_get(struct tide_float_modes *modes)
{
	__asm__ volatile("fnstcw %0" : "=m"(modes->control));
	if (tide_cpu_has_sse())
		__asm__ volatile("stmxcsr %0" : "=m"(modes->sse_control));
}

/* Those that a program starts with. */
static inline void tide_float_modes_get_default(struct tide_float_modes *modes)
{
	*modes = (struct tide_float_modes){ .sse_control = 0x1f80, .control = 0x37f };
}

/* Setting them stalls the CPU, so it is done only if they differ from @own. True if it was. */
static inline bool tide_float_modes_change(const struct tide_float_modes *own,
					   const struct tide_float_modes *modes)
{
	if (own->control == modes->control &&
	    !(tide_cpu_has_sse() && ((own->sse_control ^ modes->sse_control) & ~TIDE_SSE_FLAGS)))
		return false;
	__asm__ volatile("fldcw %0" : : "m"(modes->control));
	if (tide_cpu_has_sse())
		__asm__ volatile("ldmxcsr %0" : : "m"(modes->sse_control));
	return true;
}
#elif defined(__GLIBC__)
/* glibc has fegetenv() in libm, which programs that embed tidepool do not link. */
#include <fpu_control.h>
#include <sys/auxv.h>

struct tide_float_modes {
	fpu_control_t control;
};

static inline void tide_float_modes_get(struct tide_float_modes *modes)
{
	_FPU_GETCW(modes->control);
#if defined(__arm__) && defined(__SOFTFP__)
	/* glibc's macros then do nothing, though its fesetround() uses any VFP unit that it finds. */
	if (getauxval(AT_HWCAP) & HWCAP_ARM_VFP)
		__asm__ volatile("mrc p10, 7, %0, cr1, cr0, 0" : "=r"(modes->control));
#endif
}

static inline void tide_float_modes_get_default(struct tide_float_modes *modes)
{
	modes->control = _FPU_DEFAULT;
}

static inline bool tide_float_modes_change(const struct tide_float_modes *own,
					   const struct tide_float_modes *modes)
{
	if (own->control == modes->control)
		return false;
	_FPU_SETCW(modes->control);
#if defined(__arm__) && defined(__SOFTFP__)
	if (getauxval(AT_HWCAP) & HWCAP_ARM_VFP)
		__asm__ volatile("mcr p10, 7, %0, cr1, cr0, 0" : : "r"(modes->control));
#endif
	return true;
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

static inline void tide_float_modes_get_default(struct tide_float_modes *modes)
{
	fenv_t own;

	fegetenv(&own);
	fesetenv(FE_DFL_ENV);
	fegetenv(&modes->environment);
	fesetenv(&own);
}

static inline bool tide_float_modes_change(const struct tide_float_modes *own,
					   const struct tide_float_modes *modes)
{
	(void)own;
	fesetenv(&modes->environment);
	return true;
}
#endif

static inline void tide_float_modes_adopt(const struct tide_float_modes *modes)
{
	struct tide_float_modes own;

	tide_float_modes_get(&own);
	tide_float_modes_change(&own, modes);
}

#endif
