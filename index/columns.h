/* The columns and layout of an open index, and the entries that they give a row. */
#ifndef BLT_INDEX_COLUMNS_H
#define BLT_INDEX_COLUMNS_H

#include "index/classes.h"
#include "index/meta.h"

/* Returns how a column is hashed. Columns count from 0. */
extern BltIndexColumn blt_index_column(Relation index, int column);

/* Returns the layout of the index's file, which must have been built. */
extern BltLayout blt_index_layout(Relation index);

/* Chooses the layout for a build, and forgets that of the file's earlier contents. */
extern BltLayout blt_index_new_layout(Relation index);

/*
 * Calls back with the hash of each entry that a value has in its column, unless the callback is
 * NULL. Returns the hash that stands for the value in a whole key.
 */
extern uint64 blt_index_hash_value(const BltIndexColumn *column, Datum value,
								   BltHashCallback callback, void *state);

/*
 * Calls back with the hash of each entry of a row, in the order of the columns and then the whole
 * key's. Some may come twice. For a unique index, returns the one that stands for the row's key.
 */
extern uint64 blt_index_hash_row(Relation index, BltLayout layout, const Datum *values,
								 const bool *isnull, BltHashCallback callback, void *state);

#endif
