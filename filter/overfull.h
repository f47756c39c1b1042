/* The warning of a filter whose false-positive rate is far above what it was built for. */
#ifndef BLT_FILTER_OVERFULL_H
#define BLT_FILTER_OVERFULL_H

#include "core/value.h"

static inline bool
blt_is_overfull(const BltStats *stats)
{
	return stats->fpr > 2 * stats->target_fpr;
}

/*
 * Warns of a result that is over twice its target rate and is no planned roll-up, unless *warned
 * is set; then sets that.
 */
extern void blt_warn_if_overfull(const BltReader *reader, const BltValue *value, bool *warned);

/* Does the same for the result of a union. All the unions of a statement warn once between them. */
extern void blt_warn_if_union_overfull(const BltReader *reader, const BltValue *value,
									   bool *warned);

#endif
