/* Datum to hash, for the index's operator classes. docs/formats.md specifies the hashes. */
#ifndef BLT_INDEX_HASH_H
#define BLT_INDEX_HASH_H

#include "utils/array.h"
#include "utils/relcache.h"

/* Gives 48 bits. It may leave garbage in the current memory context. */
typedef uint64 (*BltIndexHash)(Datum key, int column);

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

/* For a type that an operator takes. NULL if it has no hash. */
extern BltIndexHash blt_index_hash_of_type(Oid type);

/* Columns count from 0. Raises an error with a hint if any of them cannot be indexed. */
extern BltIndexColumn blt_index_column(Relation index, int column);

extern uint64 blt_index_marker(BltIndexMarker marker, int column);

/* Calls back for each element that is not NULL, and returns how many did. */
extern int blt_index_hash_elements(ArrayType *array, BltIndexHash hash, int column,
								   BltHashCallback callback, void *state);

/* Calls back for each hash under which the row is indexed. Some may come twice. */
extern void blt_index_hash_row(Relation index, const Datum *values, const bool *isnull,
							   BltHashCallback callback, void *state);

#endif
