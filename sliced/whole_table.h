/* Giving a bitmap every page of the table, in place of nearly every row. */
#ifndef BLT_SLICED_WHOLE_TABLE_H
#define BLT_SLICED_WHOLE_TABLE_H

#include "nodes/tidbitmap.h"
#include "utils/relcache.h"

/* How many of an index's columns pass some of a lookup's keys. */
typedef struct BltPassingCount
{
	double columns;
	double passing;
	double keys; /* of the whole lookup */
} BltPassingCount;

/*
 * Adds all pages of the index's table as lossy ones, if the rows that this adds in vain cost less
 * than listing the others would. Returns whether it did.
 */
extern bool blt_add_whole_table(Relation index, const BltPassingCount *count, TIDBitmap *bitmap);

#endif
