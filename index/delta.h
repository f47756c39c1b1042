/* Logging a change to a page whose caller knows which bytes have changed. */
#ifndef BLT_INDEX_DELTA_H
#define BLT_INDEX_DELTA_H

#include "storage/buf.h"
#include "storage/off.h"

/* A stretch of bytes in a page. */
typedef struct BltPageRange
{
	OffsetNumber start;
	OffsetNumber length;
} BltPageRange;

/*
 * Writes the record and sets the page's LSN. The caller is in a critical section, and has changed
 * the page and marked it dirty. Between pd_lower and pd_upper the page has only zeros.
 */
extern void blt_log_delta(Buffer buffer, const BltPageRange *ranges, int count);

#endif
