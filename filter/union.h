/* The union of any number of filters, of a type that can merge. */
#ifndef BLT_FILTER_UNION_H
#define BLT_FILTER_UNION_H

#include "core/filter.h"
#include "filter/spill.h"

typedef struct BltUnion BltUnion;

/* "spill" is NULL except in a hash aggregation. */
extern BltUnion *blt_union_start(const BltFilterType *type, MemoryContext context,
								 BltSpillFile *spill);

/* Adds a filter that outlives the union. Raises 22023 if it does not go with the others. */
extern void blt_union_add(BltUnion *merging, Datum filter);

/* The same for one that need not. The error may wait for the result, if the union has spilled. */
extern void blt_union_add_copy(BltUnion *merging, Datum filter);

/* The union so far, of at least one filter, in the current memory context. More can be added. */
extern Datum blt_union_result(const BltUnion *merging, bool *warned);

extern bool blt_is_empty(const BltReader *reader, const BltValue *value);

/* Do both have a family, and not the same? */
extern bool blt_families_clash(const BltValue *a, const BltValue *b);

#endif
