/* Which vector instructions the kernels use. Each kernel has a scalar twin with the same bytes. */
#ifndef BLT_SIMD_H
#define BLT_SIMD_H

#include <stdbool.h>

#if defined(__x86_64__)
#define BLT_HAVE_AVX2 1
#define BLT_TARGET_AVX2 __attribute__((target("avx2,popcnt,bmi,bmi2")))
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define BLT_HAVE_NEON 1
#endif

/* True while this build's vector kernels are both wanted and supported by the CPU. */
extern bool blt_simd_active;

extern void blt_simd_enable(bool wanted);

#endif
