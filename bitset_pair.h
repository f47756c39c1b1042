/*
 * Operations on two Datums. The larger one, if it is on disk, is read by slices where a few probes
 * will do, and comes from the cache where a call site meets it again and again. Both functions keep
 * their state in fn_extra, and free what they read.
 */
#ifndef BLT_BITSET_PAIR_H
#define BLT_BITSET_PAIR_H

#include "compat/server.h"
#include "core/bitset/bitset.h"

/* A result equal to the left side is that very Datum, which an UPDATE does not store again. */
extern Datum blt_pair_combine(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right);

/* Would the intersection, or the difference, have a member? */
extern bool blt_pair_any(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right);

#endif
