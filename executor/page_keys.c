/* Finds a column in heap tuples: at a fixed offset where it has one, else by walking the row. */
#include "postgres.h"

#include "executor/page_keys.h"

#include "compat/server.h"

BltKeyColumn
blt_key_column_of(TupleDesc table, AttrNumber number)
{
	Form_pg_attribute key = TupleDescAttr(table, number - 1);
	int offset = 0;

	for (int i = 0; i < number - 1 && offset >= 0; i++)
	{
		Form_pg_attribute before = TupleDescAttr(table, i);

		offset = before->attlen > 0
					 ? (int) att_align_nominal(offset, before->attalign) + before->attlen
					 : -1;
	}

	/* A short value of varying length is not aligned, so that is left for each row to tell. */
	if (offset >= 0 && key->attlen > 0)
		offset = (int) att_align_nominal(offset, key->attalign);
	return (BltKeyColumn){table, number, key->attlen, key->attbyval, key->attalign, offset};
}

/* Has the row every column up to the key, and none of them NULL? */
static inline bool
is_at_fixed_offset(HeapTupleHeader tuple, int columns)
{
	bits8 present = 0xFF;

	if (unlikely(HeapTupleHeaderGetNatts(tuple) < columns))
		return false;
	if (likely((tuple->t_infomask & HEAP_HASNULL) == 0))
		return true;
	for (int i = 0; i < columns / 8; i++)
		present &= tuple->t_bits[i];
	if (columns % 8 != 0)
		present &= tuple->t_bits[columns / 8] | 0xFF << columns % 8;
	return present == 0xFF;
}

/* Also gives the default of a column that was added after the row was written. */
static pg_noinline bool
read_by_walking(const BltKeyColumn *column, HeapTupleHeader header, Datum *key)
{
	HeapTupleData tuple = {.t_data = header};
	bool is_null;

	*key = heap_getattr(&tuple, column->number, column->table, &is_null);
	return !is_null;
}

/* Pass constants for by_value and length, so that each kind of column gets its own loop. */
static pg_attribute_always_inline void
read_keys(const BltKeyColumn *column, BltPageRows *rows, Datum *keys, bool by_value, int length)
{
	const int offset = column->offset;
	const int number = column->number;
	const size_t count = rows->count;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint16 row = rows->left[i];
		HeapTupleHeader tuple = rows->tuples[row];
		char *data = (char *) tuple + tuple->t_hoff;

		if (likely(offset >= 0 && is_at_fixed_offset(tuple, number)))
			keys[kept] = fetch_att(data + (length > 0 ? offset
													  : att_align_pointer(offset, column->alignment,
																		  -1, data + offset)),
								   by_value, length);
		else if (!read_by_walking(column, tuple, &keys[kept]))
			continue;

		if (length < 0 && column->skips_toasted &&
			unlikely(VARATT_IS_EXTERNAL(DatumGetPointer(keys[kept])) ||
					 VARATT_IS_COMPRESSED(DatumGetPointer(keys[kept]))))
			rows->untested[row] = true;
		else
			rows->left[kept++] = row;
	}
	rows->count = kept;
}

void
blt_read_page_keys(const BltKeyColumn *column, BltPageRows *rows, Datum *keys)
{
	if (column->length < 0)
		read_keys(column, rows, keys, false, -1);
	else if (column->by_value && column->length == sizeof(Datum))
		read_keys(column, rows, keys, true, sizeof(Datum));
	else if (column->by_value && column->length == sizeof(int32))
		read_keys(column, rows, keys, true, sizeof(int32));
	else
		read_keys(column, rows, keys, column->by_value, column->length);
}
