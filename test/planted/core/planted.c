/* A false BLT_ASSERT, for scripts/test-checks. */
#include "core/bytes.h"

extern void blt_planted_in_core(bool holds);

void
blt_planted_in_core(bool holds)
{
	BLT_ASSERT(holds);
}
