/* Chooses between the scalar and the vector kernels, by the CPU and by the user's setting. */
#include "core/simd.h"

bool blt_simd_active = false;

static bool
cpu_has_vectors(void)
{
#if defined(BLT_HAVE_AVX2)
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt") &&
		   __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#elif defined(BLT_HAVE_NEON)
	return true;
#else
	return false;
#endif
}

void
blt_simd_enable(bool wanted)
{
	blt_simd_active = wanted && cpu_has_vectors();
}
