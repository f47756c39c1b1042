/* Filling the bitmap of a bitmap scan. Each function returns the number of TIDs that it added. */
#ifndef BLT_INDEX_BITMAP_H
#define BLT_INDEX_BITMAP_H

#include "access/genam.h"

#include "index/conditions.h"
#include "index/reader.h"

/* Adds these TIDs, in any order. Like all that the index finds, they are marked for a recheck. */
extern int64 blt_bitmap_add_tids(TIDBitmap *bitmap, const uint64 *tids, size_t count);

/* Adds the TID of every entry. */
extern int64 blt_bitmap_add_all(TIDBitmap *bitmap, Relation index);

/* Adds the TIDs of a scan's only condition, and removes their entries if most rows are dead. */
extern int64 blt_bitmap_add_condition(TIDBitmap *bitmap, IndexScanDesc descriptor,
									  BltIndexReader *reader, const BltCondition *condition);

#endif
