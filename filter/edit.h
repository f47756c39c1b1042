/* Adds hashes to a dynamic filter, or removes them. */
#ifndef BLT_FILTER_EDIT_H
#define BLT_FILTER_EDIT_H

#include "core/filter.h"
#include "filter/prober.h"
#include "storage/result.h"

/* A filter that is read as it is stored until a key changes it, and only then is copied. */
typedef struct BltEdit
{
	const BltFilterType *type;
	BltProber *prober;
	bool removes;
	Datum original;
	BltValue *value;  /* the original's, until the first change */
	BltFamily family; /* if it is none, the caller sets it before the first hash */
	BltResult result;
} BltEdit;

/* For about this many keys, at least one. No prober may open a value until the edit is finished. */
extern void blt_edit_start(BltEdit *edit, const BltFilterType *type, BltProber *prober,
						   bool removes, Datum filter, size_t key_count);

/* For at most BLT_BATCH keys. For added keys, sets added[i] to whether key i changed the filter. */
extern void blt_edit_apply(BltEdit *edit, const uint64 *hashes, size_t count, bool *added);

/* The new filter, or the very Datum that was given if nothing changed. */
extern Datum blt_edit_finish(BltEdit *edit, bool *warned);

#endif
