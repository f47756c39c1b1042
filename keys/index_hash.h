/* The hashes under which the index keeps a row. docs/formats.md specifies them. */
#ifndef BLT_INDEX_HASH_H
#define BLT_INDEX_HASH_H

#include "catalog/pg_index.h"
#include "utils/array.h"
#include "utils/relcache.h"

/* A hash function returns 48 bits. It may leave garbage in the current memory context. */
typedef uint64 (*BltIndexHash)(Datum key, int column);

/* How one column of an index is hashed. */
typedef struct BltIndexColumn
{
	BltIndexHash hash; /* of the value, or of an array's elements */
	bool is_array;
} BltIndexColumn;

/* What stands for a value that has no key, so that every row has an entry for every column. */
typedef enum BltIndexMarker
{
	BLT_MARKER_NULL = 1,
	BLT_MARKER_NO_ELEMENTS = 2 /* an array that is empty, or holds only NULLs */
} BltIndexMarker;

typedef void (*BltHashCallback)(uint64 hash, void *state);

/* Returns the hash function for an operator's input type, or NULL if there is none. */
extern BltIndexHash blt_index_hash_of_type(Oid type);

/*
 * Works out how a column of this type, collation and operator family is hashed, or raises an error
 * with a hint if it cannot be. Columns count from 0.
 */
extern BltIndexColumn blt_index_resolve_column(const FormData_pg_index *index, int column,
											   Oid declared, Oid collation, Oid family);

/* Does the same for a column of an open index, and keeps the answers in its relcache entry. */
extern BltIndexColumn blt_index_column(Relation index, int column);

/* Returns the hash that stands for the marker in this column. */
extern uint64 blt_index_marker(BltIndexMarker marker, int column);

/* Calls back with the hash of each element that is not NULL, and returns their number. */
extern int blt_index_hash_elements(ArrayType *array, BltIndexHash hash, int column,
								   BltHashCallback callback, void *state);

/* Calls back for each hash under which the row is indexed. Some may come twice. */
extern void blt_index_hash_row(Relation index, const Datum *values, const bool *isnull,
							   BltHashCallback callback, void *state);

#endif
