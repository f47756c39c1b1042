/* The hashes that the index keeps of a value. docs/formats.md specifies them. */
#ifndef BLT_INDEX_HASH_H
#define BLT_INDEX_HASH_H

#include "fmgr.h"
#include "utils/array.h"

/* A built-in hash returns 48 bits. It may leave garbage in the current memory context. */
typedef uint64 (*BltIndexHash)(Datum key, int column);

/* How the keys of one type are hashed for one column of an index. */
typedef struct BltIndexHasher
{
	BltIndexHash built_in; /* NULL if "function" serves instead */
	FmgrInfo *function;	   /* an extended hash function, which is called with the seed 0 */
	Oid collation;
	Oid as_text; /* if valid, the keys have this string type, and the function takes them as text */
	int column;	 /* counted from 0 */
} BltIndexHasher;

/* What stands for a value that has no key, so that every row has an entry for every column. */
typedef enum BltIndexMarker
{
	BLT_MARKER_NULL = 1,
	BLT_MARKER_NO_ELEMENTS = 2 /* an array with nothing but NULLs, or jsonb with no scalar */
} BltIndexMarker;

typedef void (*BltHashCallback)(uint64 hash, void *state);

/* Returns the built-in hash for an operator's input type, or NULL if there is none. */
extern BltIndexHash blt_index_hash_of_type(Oid type);

/* Returns the 48-bit hash of a key that is not NULL. */
extern uint64 blt_index_hash(const BltIndexHasher *hasher, Datum key);

/* Returns the hash that stands for the marker in this column. */
extern uint64 blt_index_marker(BltIndexMarker marker, int column);

/*
 * The next two hash a value that has elements: an array's that are not NULL, or the scalars of a
 * jsonb document, each with its path. They call back with the hash of each element, or else with
 * BLT_MARKER_NO_ELEMENTS. They return a hash of the whole value, which equal values share.
 */
extern uint64 blt_index_hash_array(const BltIndexHasher *hasher, Datum array,
								   BltHashCallback callback, void *state);
extern uint64 blt_index_hash_jsonb(int column, Datum document, BltHashCallback callback,
								   void *state);

/* Returns the 48-bit hash of a whole key, from a hash of each of its columns' values. */
extern uint64 blt_index_hash_key(const uint64 *values, int count);

#endif
