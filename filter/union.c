/*
 * Merges filters. Inputs wait and are merged several at a time, which keeps the work linear in
 * their total size. In a hash aggregation that is out of memory, they wait in a file.
 */
#include "postgres.h"

#include "filter/union.h"

#include "filter/builder.h"
#include "filter/overfull.h"
#include "filter/shape.h"
#include "storage/stored.h"

/*
 * A merge costs several passes over its result, so this many inputs, or bytes of them, share one.
 */
#define INPUTS_PER_MERGE 8
#define BYTES_PER_MERGE ((size_t) 8 * 1024 * 1024)

/*
 * Filters that wait to be merged. Empty ones are left out, whatever their shape, but one stands in
 * while there is no other. The first value has the family of them all.
 */
struct BltUnion
{
	const BltFilterType *type;
	BltValue *values;
	void **memory; /* what to free of each, or NULL */
	size_t count;
	size_t room;
	size_t later_bytes; /* of all but the first */
	MemoryContext context;

	/* In a hash aggregation. */
	BltSpillFile *spill;
	BltSpillLink spilled;
	size_t first_input_size;
};

bool
blt_is_empty(const BltReader *reader, const BltValue *value)
{
	BltStats stats;

	reader->stats(value, &stats);
	return stats.cardinality == 0;
}

bool
blt_families_clash(const BltValue *a, const BltValue *b)
{
	return a->family.kind != BLT_KIND_NONE && b->family.kind != BLT_KIND_NONE &&
		   !blt_same_family(&a->family, &b->family);
}

BltUnion *
blt_union_start(const BltFilterType *type, MemoryContext context, BltSpillFile *spill)
{
	BltUnion *merging = MemoryContextAlloc(context, sizeof(BltUnion));

	Assert(type->dynamic != NULL && type->dynamic->merge != NULL);
	*merging = (BltUnion){.type = type,
						  .values = MemoryContextAlloc(context, 2 * sizeof(BltValue)),
						  .memory = MemoryContextAlloc(context, 2 * sizeof(void *)),
						  .room = 2,
						  .context = context,
						  .spill = spill};
	return merging;
}

static void
append(BltUnion *merging, const BltValue *value, void *memory)
{
	if (merging->count == merging->room)
	{
		merging->values = repalloc(merging->values, 2 * merging->room * sizeof(BltValue));
		merging->memory = repalloc(merging->memory, 2 * merging->room * sizeof(void *));
		merging->room *= 2;
	}
	merging->later_bytes += merging->count > 0 ? value->size : 0;
	merging->values[merging->count] = *value;
	merging->memory[merging->count++] = memory;
}

static void
replace_all(BltUnion *merging, const BltValue *value, void *memory)
{
	for (size_t i = 0; i < merging->count; i++)
		if (merging->memory[i] != NULL)
			pfree(merging->memory[i]);
	merging->count = merging->later_bytes = 0;
	append(merging, value, memory);
}

/* Fills a result, in the current memory context, with the union of what waits. */
static void
merge_into(const BltUnion *merging, BltResult *result)
{
	const BltFilterType *type = merging->type;
	const BltValue *first = &merging->values[0];

	Assert(merging->count >= 1);
	if (merging->count == 1)
	{
		blt_result_copy(result, type->reader, &first->family, first);
		return;
	}
	blt_result_init(result, type->reader, &first->family);
	blt_result_check(result, type->dynamic->merge(&result->body, merging->values, merging->count),
					 "Build the filters with one explicit fpr and capacity, so that they are "
					 "merged into one layer.");
}

static bool
is_out_of_memory(const BltUnion *merging)
{
	return merging->spill != NULL && blt_out_of_hash_memory(merging->context);
}

/*
 * Waiting until the inputs are as large as the union so far keeps the total work linear. Waiting
 * for more of them saves time, but only while the memory of all the groups allows it.
 */
static void
merge_if_due(BltUnion *merging)
{
	MemoryContext caller;
	BltResult result;
	BltValue merged;

	if (merging->later_bytes < merging->values[0].size ||
		(merging->count <= INPUTS_PER_MERGE && merging->later_bytes < BYTES_PER_MERGE &&
		 !is_out_of_memory(merging)))
		return;
	caller = MemoryContextSwitchTo(merging->context);
	merge_into(merging, &result);
	MemoryContextSwitchTo(caller);
	merged = blt_result_view(&result);
	merged.family = merging->values[0].family;
	replace_all(merging, &merged, result.varlena);
}

static int
compare_bodies(const BltValue *a, const BltValue *b)
{
	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return memcmp(a->bytes, b->bytes, a->size);
}

/* Of two empty filters the same one wins in either order, and the default one never does. */
static bool
outranks(const BltFilterType *type, const BltValue *empty, const BltValue *other_empty)
{
	BltValue plain;

	blt_open_whole(type->reader, blt_default_empty(type), &plain);
	return compare_bodies(empty, &plain) != 0 &&
		   (compare_bodies(other_empty, &plain) == 0 || compare_bodies(empty, other_empty) > 0);
}

/* Takes over the value's memory. */
static void
add_value(BltUnion *merging, BltValue *value, void *memory)
{
	const BltFilterType *type = merging->type;
	BltValue *first = &merging->values[0];
	bool is_empty = blt_is_empty(type->reader, value);

	if (merging->count == 0)
	{
		append(merging, value, memory);
		return;
	}
	if (blt_families_clash(first, value))
		blt_refuse_pair(type, "merge", first, value);
	if (first->family.kind == BLT_KIND_NONE)
		first->family = value->family;
	value->family = first->family;

	if (blt_is_empty(type->reader, first) && (!is_empty || outranks(type, value, first)))
		replace_all(merging, value, memory);
	else if (!is_empty)
	{
		if (type->dynamic->can_merge != NULL && !type->dynamic->can_merge(first, value))
			blt_refuse_pair(type, "merge", first, value);
		append(merging, value, memory);
	}
	else if (memory != NULL)
		pfree(memory);
}

/* Filters of one shape merge into one of that shape, so they need not spill. */
static bool
must_spill(const BltUnion *merging, size_t input_size)
{
	size_t size = merging->values[0].size;

	return (input_size != size || size != merging->first_input_size) &&
		   size + merging->later_bytes + input_size > BLT_SPILL_BYTES && is_out_of_memory(merging);
}

/* The union itself or, if it has spilled, one with all its inputs in the current memory context. */
static const BltUnion *
read_back(const BltUnion *merging)
{
	BltUnion *whole;

	if (merging->spilled.size == 0)
		return merging;
	whole = blt_union_start(merging->type, CurrentMemoryContext, NULL);
	for (size_t i = 0; i < merging->count; i++)
		append(whole, &merging->values[i], NULL);
	for (BltSpillLink link = merging->spilled; link.size > 0;)
	{
		void *input = blt_spill_read(merging->spill, &link);
		BltValue value;

		blt_open_whole(merging->type->reader, PointerGetDatum(input), &value);
		add_value(whole, &value, input);
		merge_if_due(whole);
	}
	return whole;
}

Datum
blt_union_result(const BltUnion *merging, bool *warned)
{
	BltResult result;
	BltValue value;

	merge_into(read_back(merging), &result);
	value = blt_result_view(&result);
	blt_warn_if_union_overfull(result.reader, &value, warned);
	return blt_result_datum(&result);
}

void
blt_union_add(BltUnion *merging, Datum filter)
{
	BltValue value;
	void *copy = blt_open_whole(merging->type->reader, filter, &value);

	add_value(merging, &value, copy);
}

void
blt_union_add_copy(BltUnion *merging, Datum filter)
{
	MemoryContext caller;
	BltValue value;
	void *copy;

	caller = MemoryContextSwitchTo(merging->context);
	copy = PG_DETOAST_DATUM_COPY(filter);
	MemoryContextSwitchTo(caller);
	blt_open_whole(merging->type->reader, PointerGetDatum(copy), &value);
	if (merging->count == 0)
		merging->first_input_size = value.size;
	else if (must_spill(merging, value.size))
	{
		blt_spill_write(merging->spill, &merging->spilled, copy, VARSIZE(copy));
		pfree(copy);
		return;
	}
	add_value(merging, &value, copy);
	merge_if_due(merging);
}
