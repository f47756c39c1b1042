/*
 * Bitsets as Datums: making one from what core/ writes, and going between the format that tables
 * store and the one that defines the outside form, the order and the hash.
 */
#ifndef BLT_STORAGE_BITSET_DATUM_H
#define BLT_STORAGE_BITSET_DATUM_H

#include "core/bitset/bitset.h"
#include "storage/result.h"

/*
 * A new set is written to result->body between these two. The second raises 54000 past the limit.
 */
extern void blt_begin_set(BltResult *result);
extern Datum blt_end_set(BltResult *result, BltStatus status);

/* These give a new Datum in the current memory context. */
extern Datum blt_range_datum(int64 low, int64 high);
extern Datum blt_combined_datum(BltBitsetOp op, BltValue *a, BltValue *b);
extern Datum blt_copied_datum(const BltValue *set);

/* A bigint. Raises 22003, and names what was counted, if the count does not fit. */
extern Datum blt_count_datum(BltBitsetCount count, const char *what);

/* Opens all of a set. A copy, if it takes one, is left in the current memory context. */
extern BltValue blt_whole_set(Datum datum);

/* Opens only the metadata. */
extern BltValue blt_set_metadata(Datum datum);

/* Raises XX001 if an operation met damage. It clears the fault, as a cached set is used again. */
extern void blt_check_set(BltValue *set);

/*
 * The rest take values of any type, because all types share the C functions of output, order and
 * hash. Only a bitset has two formats.
 */

/* For a valid value in memory, which it frees if it gives another. */
extern Datum blt_in_stored_format(struct varlena *value);

/* The value in memory and in format 1. Free it if it is not the Datum itself. */
extern struct varlena *blt_in_format1(Datum datum);

/*
 * For a bitset in memory. One that is small enough for an index gets the bytes that input makes of
 * its output, so that a constant in an index's definition matches before a dump and after it.
 */
extern Datum blt_as_restored(Datum set);

/* By the size of format 1, and then by its bytes. */
extern int blt_compare_values(Datum a, Datum b);

#endif
