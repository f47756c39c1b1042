/* Union and intersection of Bloom filters. */
#include "core/bloom/bloom.h"

/* A layer of one of the inputs. */
typedef struct Source
{
	const BltValue *value;
	size_t index;
} Source;

/* The layers of a union, in the order in which it stores them. */
typedef struct Plan
{
	Source layers[BLT_MAX_LAYERS];
	size_t count;
} Plan;

/*
 * The order of layers in a union, which makes its bytes independent of the order of its inputs.
 * Layers that compare equal become one: those of one fixed shape, and those that are identical.
 */
static int
compare_sources(Source a, Source b)
{
	BltLayer first = blt_layer(a.value, a.index);
	BltLayer second = blt_layer(b.value, b.index);
	int order = blt_compare_descriptions(&first, &second);

	if (order != 0 || first.fixed || (a.value == b.value && a.index == b.index))
		return order;
	if (first.tally.set_bits != second.tally.set_bits)
		return first.tally.set_bits < second.tally.set_bits ? -1 : 1;
	return memcmp(a.value->bytes + first.offset, b.value->bytes + second.offset, first.size);
}

/* Finds the layer's place in the plan, and whether an equal one is there. */
static bool
find_place(const Plan *plan, Source source, size_t *place)
{
	size_t end = plan->count;

	blt_yield();
	for (*place = 0; *place < end;)
	{
		size_t middle = (*place + end) / 2;
		int order = compare_sources(plan->layers[middle], source);

		if (order == 0)
		{
			*place = middle;
			return true;
		}
		if (order < 0)
			*place = middle + 1;
		else
			end = middle;
	}
	return false;
}

static bool
plan_union(Plan *plan, const BltValue *values, size_t count)
{
	plan->count = 0;
	for (const BltValue *value = values; value < values + count; value++)
		for (size_t i = 0; i < blt_layer_count(value); i++)
		{
			size_t place;

			if (find_place(plan, (Source){value, i}, &place))
				continue;
			if (plan->count == BLT_MAX_LAYERS)
				return false;
			memmove(&plan->layers[place + 1], &plan->layers[place],
					(plan->count++ - place) * sizeof(Source));
			plan->layers[place] = (Source){value, i};
		}
	return true;
}

/* Writes the directory of the plan, with every layer's bits zero. */
static BltStatus
lay_out(BltBuffer *body, const Plan *plan)
{
	uint64_t offset = blt_directory_size(plan->count);
	uint64_t size = offset;
	BltStatus status;

	for (size_t i = 0; i < plan->count; i++)
		size += blt_layer(plan->layers[i].value, plan->layers[i].index).size;
	status = blt_resize(body, size);
	if (status != BLT_OK)
		return status;

	blt_write_layer_count(body, plan->count, 1);
	for (size_t i = 0; i < plan->count; i++)
	{
		BltLayer layer = blt_layer(plan->layers[i].value, plan->layers[i].index);

		layer.offset = offset;
		offset += layer.size;
		blt_write_layer(body, i, &layer);
	}
	return BLT_OK;
}

/* Whole blocks at a time, which the compiler turns into vector instructions. */
BLT_INLINE void
combine(uint8_t *restrict into, const uint8_t *restrict from, size_t size, bool intersect)
{
	for (size_t at = 0; at < size; at += BLT_BLOCK_BYTES)
	{
		if (at % BLT_YIELD_BYTES == 0)
			blt_yield();
		for (size_t i = 0; i < BLT_BLOCK_BYTES; i++)
			into[at + i] = intersect ? into[at + i] & from[at + i] : into[at + i] | from[at + i];
	}
}

BltStatus
blt_bloom_merge(BltBuffer *body, const BltValue *values, size_t count)
{
	Plan plan;
	BltValue merged;
	BltStatus status =
		plan_union(&plan, values, count) ? lay_out(body, &plan) : BLT_TOO_MANY_LAYERS;

	if (status != BLT_OK)
		return status;
	merged = blt_view(&blt_bloom_reader, body->bytes, body->size);

	for (const BltValue *value = values; value < values + count; value++)
		for (size_t i = 0; i < blt_layer_count(value); i++)
		{
			BltLayer from = blt_layer(value, i);
			size_t place;

			find_place(&plan, (Source){value, i}, &place);
			combine(body->bytes + blt_layer(&merged, place).offset, value->bytes + from.offset,
					from.size, false);
		}
	for (size_t i = 0; i < plan.count; i++)
	{
		BltLayer layer = blt_layer(&merged, i);

		if (layer.fixed)
			blt_bloom_finish_layer(body, i, &layer);
	}
	return BLT_OK;
}

BltStatus
blt_bloom_intersect(BltBuffer *body, const BltValue *a, const BltValue *b)
{
	BltLayer first = blt_layer(a, 0);
	BltLayer second = blt_layer(b, 0);
	BltLayer layer = blt_compare_descriptions(&first, &second) >= 0 ? first : second;
	BltStatus status = blt_start_with_layer(body, &layer, 1);

	if (status != BLT_OK)
		return status;
	blt_copy(body->bytes + layer.offset, a->bytes + first.offset, layer.size);
	combine(body->bytes + layer.offset, b->bytes + second.offset, layer.size, true);
	blt_bloom_finish_layer(body, 0, &layer);
	return BLT_OK;
}
