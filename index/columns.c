/*
 * This file gives a row its entries. What that takes of the catalog and the metapage is kept in the
 * index's relcache entry, which the server clears whenever the index gets another file.
 */
#include "postgres.h"

#include "index/columns.h"

#include "access/genam.h"

#include "compat/index_am.h"
#include "index/options.h"

/* What rd_amcache holds. */
typedef struct Cache
{
	bool knows_layout;
	BltLayout layout;
	BltIndexColumn columns[FLEXIBLE_ARRAY_MEMBER];
} Cache;

static pg_noinline void
fill_cache(Relation index)
{
	BltIndexColumn columns[INDEX_MAX_KEYS];
	int count = IndexRelationGetNumberOfKeyAttributes(index);
	size_t size = count * sizeof(BltIndexColumn);
	Cache *cache;

	for (int i = 0; i < count; i++)
	{
		columns[i] = blt_resolve_column(
			index->rd_index, i, TupleDescAttr(RelationGetDescr(index), i)->atttypid,
			index->rd_indcollation[i], index->rd_opfamily[i], index->rd_opcintype[i]);
		if (columns[i].has_support_function)
			columns[i].hasher.function = index_getprocinfo(index, i + 1, BLT_HASH_PROCEDURE);

		/* Only an index that enforces a constraint has its keys printed. */
		if (index->rd_index->indisexclusion || index->rd_index->indisunique)
			blt_make_enum_key_printable(index, i);
	}
	cache = MemoryContextAllocZero(index->rd_indexcxt, offsetof(Cache, columns) + size);
	memcpy(cache->columns, columns, size);
	index->rd_amcache = cache;
}

/* Any catalog lookup may free the result, so callers copy what they need from it at once. */
static Cache *
cache_of(Relation index)
{
	if (index->rd_amcache == NULL)
		fill_cache(index);
	return index->rd_amcache;
}

BltIndexColumn
blt_index_column(Relation index, int column)
{
	return cache_of(index)->columns[column];
}

BltLayout
blt_index_layout(Relation index)
{
	if (!cache_of(index)->knows_layout)
	{
		BltLayout layout = blt_meta_layout(index);
		Cache *cache = cache_of(index);

		cache->layout = layout;
		cache->knows_layout = true;
	}
	return cache_of(index)->layout;
}

BltLayout
blt_index_new_layout(Relation index)
{
	bool is_single = IndexRelationGetNumberOfKeyAttributes(index) == 1;

	/* A temporary table is emptied in place at commit, and its relcache entries stay. */
	cache_of(index)->knows_layout = false;

	/* The entry of a single scalar stands for the whole key as it is. */
	if (is_single && blt_index_column(index, 0).kind == BLT_COLUMN_SCALAR)
		return BLT_LAYOUT_COLUMNS;
	if (!blt_index_each_column_option(index))
		return BLT_LAYOUT_KEY;
	return is_single && !index->rd_index->indisunique ? BLT_LAYOUT_COLUMNS : BLT_LAYOUT_BOTH;
}

static void
ignore_hash(uint64 hash, void *state)
{
}

uint64
blt_index_hash_value(const BltIndexColumn *column, Datum value, BltHashCallback callback,
					 void *state)
{
	uint64 hash;

	if (callback == NULL)
		callback = ignore_hash;
	if (column->kind == BLT_COLUMN_ARRAY)
		return blt_index_hash_array(&column->hasher, value, callback, state);
	if (column->kind == BLT_COLUMN_JSONB)
		return blt_index_hash_jsonb(column->hasher.column, value, callback, state);
	hash = blt_index_hash(&column->hasher, value);
	callback(hash, state);
	return hash;
}

uint64
blt_index_hash_row(Relation index, BltLayout layout, const Datum *values, const bool *isnull,
				   BltHashCallback callback, void *state)
{
	int count = IndexRelationGetNumberOfKeyAttributes(index);
	BltHashCallback for_column = layout == BLT_LAYOUT_KEY ? ignore_hash : callback;
	uint64 hashes[INDEX_MAX_KEYS];
	uint64 last = 0;

	for (int i = 0; i < count; i++)
	{
		BltIndexColumn column = blt_index_column(index, i);

		if (isnull[i])
		{
			last = blt_index_marker(BLT_MARKER_NULL, i);
			for_column(last, state);
		}
		else
			last = blt_index_hash_value(&column, values[i], for_column, state);
		hashes[i] = last;
	}
	if (layout != BLT_LAYOUT_COLUMNS)
	{
		last = blt_index_hash_key(hashes, count);
		callback(last, state);
	}
	return last;
}
