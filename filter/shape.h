/* A filter's shape, which is its rate, capacity and layout: checks, limits and messages. */
#ifndef BLT_FILTER_SHAPE_H
#define BLT_FILTER_SHAPE_H

#include "compat/server.h"
#include "core/filter.h"

/* What T_empty() has. */
#define BLT_DEFAULT_SHAPE                                                                          \
	((BltShape){.fpr = BLT_DEFAULT_FPR, .capacity = BLT_DEFAULT_CAPACITY, .fixed = true})

/* Each of these raises 22023 for a bad parameter. */
extern double blt_checked_fpr(double fpr);
extern uint64 blt_checked_capacity(int64 capacity);
extern BltLayout blt_parse_layout(const text *name);

/*
 * The shape for an aggregate over no rows. A parameter that is NULL or bad gets its default and
 * raises nothing: a capacity of (SELECT count(*) FROM t) is 0 just when there are no rows.
 */
extern BltShape blt_shape_or_defaults(const BltFilterType *type, NullableDatum fpr,
									  NullableDatum capacity, NullableDatum layout);

static inline bool
blt_same_shape(const BltShape *a, const BltShape *b)
{
	return a->fpr == b->fpr && a->capacity == b->capacity && a->layout == b->layout;
}

/* Would a filter of this shape be within the size limit? */
extern bool blt_shape_fits(const BltFilterType *type, const BltShape *shape);

/* Raises 54000 if not. */
extern void blt_check_shape_fits(const BltFilterType *type, const BltShape *shape);

extern const char *blt_layout_name(BltLayout layout);

/* Raises 22023, showing both filters. "verb" is what could not be done with them. */
extern void blt_refuse_pair(const BltFilterType *type, const char *verb, const BltValue *a,
							const BltValue *b) __attribute__((noreturn));

#endif
