/* Finds a column in heap tuples: at a fixed offset where it has one, else by walking the row. */
#include "postgres.h"

#include "executor/page_keys.h"

#include "compat/server.h"

/* What it takes to step over one column. */
typedef struct BltColumnStep
{
	int16 length;
	uint8 alignment; /* in bytes */
} BltColumnStep;

BltKeyColumn
blt_key_column_of(TupleDesc table, AttrNumber number)
{
	Form_pg_attribute key = TupleDescAttr(table, number - 1);
	BltKeyColumn column = {table, number, key->attlen, key->attbyval,
						   palloc(number * sizeof(BltColumnStep))};

	for (int i = 0; i < number; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(table, i);
		const BltColumnStep step = {attribute->attlen,
									(uint8) att_align_nominal(1, attribute->attalign)};

		column.steps[i] = step;
		if (column.fixed_columns == i && i < number - 1 && step.length > 0)
		{
			column.fixed_columns++;
			column.fixed_bytes = (int) TYPEALIGN(step.alignment, column.fixed_bytes) + step.length;
		}
	}
	return column;
}

/* Has the row none of so many first columns NULL? */
static inline bool
has_first_columns(HeapTupleHeader tuple, int columns)
{
	bits8 present = 0xFF;

	if (likely((tuple->t_infomask & HEAP_HASNULL) == 0))
		return true;
	for (int i = 0; i < columns / 8; i++)
		present &= tuple->t_bits[i];
	if (columns % 8 != 0)
		present &= tuple->t_bits[columns / 8] | 0xFF << columns % 8;
	return present == 0xFF;
}

/* A short value of varying length is not aligned, and no padding looks like the start of one. */
static inline size_t
start_of(const char *data, size_t end_of_last, int length, int alignment)
{
	return length == -1 && VARATT_NOT_PAD_BYTE(data + end_of_last)
			   ? end_of_last
			   : TYPEALIGN(alignment, end_of_last);
}

/* Returns where the last value before the column ends. "nulls" is NULL if none of them is. */
static pg_attribute_always_inline size_t
walk_to(const BltKeyColumn *column, const char *data, const bits8 *nulls)
{
	size_t offset = nulls == NULL ? column->fixed_bytes : 0;

	for (int i = nulls == NULL ? column->fixed_columns : 0; i < column->number - 1; i++)
	{
		const BltColumnStep step = column->steps[i];

		if (nulls != NULL && att_isnull(i, nulls))
			continue;
		offset = start_of(data, offset, step.length, step.alignment);
		offset = att_addlength_pointer(offset, step.length, data + offset);
	}
	return offset;
}

/* The row has a NULL up to the column, or was written before the column was added. */
static pg_noinline bool
read_from_sparse_row(const BltKeyColumn *column, HeapTupleHeader tuple, Datum *key)
{
	const char *data = (const char *) tuple + tuple->t_hoff;
	bool is_null;

	if (HeapTupleHeaderGetNatts(tuple) < column->number)
	{
		*key = getmissingattr(column->table, column->number, &is_null);
		return !is_null;
	}
	if (att_isnull(column->number - 1, tuple->t_bits))
		return false;
	*key = fetch_att(data + start_of(data, walk_to(column, data, tuple->t_bits), column->length,
									 column->steps[column->number - 1].alignment),
					 column->by_value, column->length);
	return true;
}

/* Pass constants for the last three, so that each kind of column gets its own loop. */
static pg_attribute_always_inline void
read_keys(const BltKeyColumn *column, BltPageRows *rows, Datum *keys, bool by_value, int length,
		  bool is_fixed)
{
	const int number = column->number;
	const int alignment = column->steps[number - 1].alignment;
	const size_t fixed_bytes = column->fixed_bytes;
	const size_t count = rows->count;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint16 row = rows->left[i];
		HeapTupleHeader tuple = rows->tuples[row];
		const char *data = (char *) tuple + tuple->t_hoff;

		if (likely(HeapTupleHeaderGetNatts(tuple) >= number && has_first_columns(tuple, number)))
			keys[kept] = fetch_att(
				data + start_of(data, is_fixed ? fixed_bytes : walk_to(column, data, NULL), length,
								alignment),
				by_value, length);
		else if (!read_from_sparse_row(column, tuple, &keys[kept]))
			continue;

		if (length == -1 && column->skips_toasted &&
			unlikely(VARATT_IS_EXTERNAL(DatumGetPointer(keys[kept])) ||
					 VARATT_IS_COMPRESSED(DatumGetPointer(keys[kept]))))
			rows->untested[row] = true;
		else
			rows->left[kept++] = row;
	}
	rows->count = kept;
}

static pg_attribute_always_inline void
read_keys_by_length(const BltKeyColumn *column, BltPageRows *rows, Datum *keys, bool is_fixed)
{
	if (column->length == -1)
		read_keys(column, rows, keys, false, -1, is_fixed);
	else if (column->by_value && column->length == sizeof(Datum))
		read_keys(column, rows, keys, true, sizeof(Datum), is_fixed);
	else if (column->by_value && column->length == sizeof(int32))
		read_keys(column, rows, keys, true, sizeof(int32), is_fixed);
	else
		read_keys(column, rows, keys, column->by_value, column->length, is_fixed);
}

void
blt_read_page_keys(const BltKeyColumn *column, BltPageRows *rows, Datum *keys)
{
	if (blt_columns_to_walk(column) == 0)
		read_keys_by_length(column, rows, keys, true);
	else
		read_keys_by_length(column, rows, keys, false);
}
