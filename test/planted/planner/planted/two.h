/* Closes the cycle, and tests the version. */
#if PG_VERSION_NUM >= 150000
#include "planner/planted/one.h"
#endif
