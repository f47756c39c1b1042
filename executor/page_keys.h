/* Reads one column from the rows of a heap page, without forming them in a slot. */
#ifndef BLT_PAGE_KEYS_H
#define BLT_PAGE_KEYS_H

#include "access/htup_details.h"

typedef struct BltKeyColumn
{
	TupleDesc table;
	AttrNumber number;
	int16 length;
	bool by_value;
	struct BltColumnStep *steps; /* for each column up to this one */

	/* So many columns before it have a fixed length, and end there in a row that has them all. */
	int fixed_columns;
	int fixed_bytes;

	/* Reading a key that is compressed or out of line may take any time. */
	bool skips_toasted;
} BltKeyColumn;

/* The rows of a page that are still in question. */
typedef struct BltPageRows
{
	HeapTupleHeader tuples[MaxHeapTuplesPerPage]; /* of all the visible rows */
	bool untested[MaxHeapTuplesPerPage];		  /* likewise: a filter skipped its key */
	uint16 left[MaxHeapTuplesPerPage];			  /* indexes in those, ascending */
	size_t count;

	const char *likely_next; /* a guess at the next page's address, only to prefetch; or NULL */
} BltPageRows;

extern BltKeyColumn blt_key_column_of(TupleDesc table, AttrNumber number);

/* Returns how many columns must be stepped over in each row in order to find this one. */
static inline int
blt_columns_to_walk(const BltKeyColumn *column)
{
	return column->number - 1 - column->fixed_columns;
}

/* A row that was written before the column was added has the default that it was added with. */
static inline bool
blt_column_is_null(const BltKeyColumn *column, HeapTupleHeader tuple)
{
	bool is_null;

	if (likely(HeapTupleHeaderGetNatts(tuple) >= column->number))
		return (tuple->t_infomask & HEAP_HASNULL) != 0 &&
			   att_isnull(column->number - 1, tuple->t_bits);
	getmissingattr(column->table, column->number, &is_null);
	return is_null;
}

/*
 * Writes the keys of the rows that are left, and drops the rows whose key is NULL. A row whose key
 * is skipped is dropped too, but marked untested.
 */
extern void blt_read_page_keys(const BltKeyColumn *column, BltPageRows *rows, Datum *keys);

/* "found" has an entry for each row that is left. */
static inline void
blt_keep_found_rows(BltPageRows *rows, const bool *found)
{
	const size_t count = rows->count;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		rows->left[kept] = rows->left[i];
		kept += found[i];
	}
	rows->count = kept;
}

/* The page for the first filter to prefetch, or NULL. With few rows, most of it is never read. */
static inline const char *
blt_take_next_page(BltPageRows *rows)
{
	const char *page = rows->count >= BLCKSZ / 256 ? rows->likely_next : NULL;

	rows->likely_next = NULL;
	return page;
}

/*
 * The scan waits mostly for rows to come from memory. Asking for all of the next page at once would
 * wait just as long, so a quarter is asked for between each two steps of the work on this one.
 */
static pg_attribute_always_inline void
blt_prefetch_quarter(const char *page, size_t quarter)
{
	const size_t cache_line_bytes = 64;

	for (size_t at = 0; page != NULL && at < BLCKSZ / 4; at += cache_line_bytes)
		__builtin_prefetch(page + quarter * (BLCKSZ / 4) + at, 0, 2);
}

#endif
