/* EXPLAIN's interface, which PostgreSQL 18 spreads over three headers. */
#ifndef BLT_EXPLAIN_COMPAT_H
#define BLT_EXPLAIN_COMPAT_H

#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

#endif
