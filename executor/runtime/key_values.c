/*
 * Writes and reads the values of keys. They lie one after another: an integer as eight bytes, and
 * anything else as datumSerialize has it.
 */
#include "postgres.h"

#include "executor/runtime/key_values.h"

#include "utils/datum.h"

/*
 * A key is compared only with the last one in its slot, which finds the repeats of a few hundred.
 */
#define SLOT_BITS 9

void
blt_key_values_begin(BltKeyValues *values, int most_keys)
{
	blt_key_values_end(values);
	values->room = most_keys;
	if (most_keys == 0)
		return;
	initStringInfo(&values->bytes);
	values->recent = palloc0(sizeof(int) << SLOT_BITS);
}

void
blt_key_values_end(BltKeyValues *values)
{
	if (values->bytes.data == NULL)
		return;
	pfree(values->bytes.data);
	pfree(values->recent);
	values->bytes.data = NULL;
}

/* Returns false if the value would take the bytes past their limit. */
static bool
append_part(StringInfo bytes, const BltKeyPart *part, Datum datum, size_t most_bytes)
{
	const int length = part->key.length;
	const int64 integer = part->key.hash == NULL ? blt_integer_key(datum, length) : 0;
	Size size = sizeof(integer);
	char *end;

	if (length == -1)
		datum = PointerGetDatum(PG_DETOAST_DATUM(datum));
	if (part->key.hash != NULL)
		size = datumEstimateSpace(datum, false, part->is_by_value, length);
	if (bytes->len + size > most_bytes)
		return false;
	enlargeStringInfo(bytes, (int) size);
	end = bytes->data + bytes->len;
	if (part->key.hash != NULL)
		datumSerialize(datum, false, part->is_by_value, length, &end);
	else
		memcpy(end, &integer, size);
	bytes->len += (int) size;
	return true;
}

void
blt_key_values_add(BltKeyValues *values, const BltRowKey *key, ExprContext *context,
				   TupleTableSlot *row, int64 bits, size_t most_bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	StringInfo bytes = &values->bytes;
	int *recent = &values->recent[(uint64) bits * BLT_GOLDEN >> (64 - SLOT_BITS)];
	const int start = bytes->len;
	bool fits = true;
	bool is_null;

	for (int i = 0; i < key->part_count && fits; i++)
		fits = append_part(bytes, &key->parts[i],
						   blt_key_part(&key->parts[i], context, row, &is_null), most_bytes);
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);

	/* Values say where they end, so equal bytes at the start of one mean an equal key. */
	if (fits && *recent < start &&
		memcmp(bytes->data + *recent, bytes->data + start, bytes->len - start) == 0)
		bytes->len = start;
	else if (fits && values->room-- > 0)
		*recent = start;
	else
		blt_key_values_end(values);
}

static int
compare_first_parts(const void *a, const void *b, void *first)
{
	const int length = ((const BltKeyPart *) first)->key.length;
	const int64 one = blt_integer_key(*(const Datum *) a, length);
	const int64 other = blt_integer_key(*(const Datum *) b, length);

	return (one > other) - (one < other);
}

Datum *
blt_read_key_values(const BltKeyFilter *filter, const BltKeyPart *parts, int part_count, int *count)
{
	char *next = (char *) blt_key_filter_bits(filter) + filter->bytes;
	const char *end = next + filter->value_bytes;

	/* Each part takes more than four bytes. */
	Datum *datums = palloc(filter->value_bytes / sizeof(int32) * sizeof(Datum));

	Assert(filter->has_values);
	for (*count = 0; next < end;)
	{
		Datum *key = datums + (size_t) *count * part_count;
		bool fits = true;

		for (int i = 0; i < part_count; i++)
		{
			int64 integer;
			bool is_null;

			if (parts[i].key.hash != NULL)
			{
				key[i] = datumRestore(&next, &is_null);
				continue;
			}
			memcpy(&integer, next, sizeof(integer));
			next += sizeof(integer);
			fits &= blt_integer_datum(integer, parts[i].key.length, &key[i]);
		}
		*count += fits;
	}
	if (parts->key.hash == NULL)
		qsort_arg(datums, *count, part_count * sizeof(Datum), compare_first_parts,
				  unconstify(BltKeyPart *, parts));
	return datums;
}
