#include "test/unit/bitset_model.h"

#include <stdlib.h>

#include "core/bitset/members.h"
#include "test/unit/support.h"

/* Runs can be too long to list, so only so many members are. */
#define MEMBERS_LISTED 3000

void
model_add(Model *model, int64_t low, int64_t high)
{
	if ((model->count & (model->count - 1)) == 0 || model->ranges == NULL)
		model->ranges = realloc(model->ranges, (2 * model->count + 1) * sizeof(ModelRange));
	CHECK(model->ranges != NULL);
	model->ranges[model->count++] = (ModelRange){low, high};
}

static int
compare_lows(const void *a, const void *b)
{
	int64_t x = ((const ModelRange *) a)->low;
	int64_t y = ((const ModelRange *) b)->low;

	return (x > y) - (x < y);
}

/* The range begins no earlier than any in the model. */
static void
extend(Model *model, int64_t low, int64_t high)
{
	ModelRange *last = model->count > 0 ? &model->ranges[model->count - 1] : NULL;

	if (last == NULL || (low > last->high && low - 1 > last->high))
		model_add(model, low, high);
	else if (high > last->high)
		last->high = high;
}

void
model_tidy(Model *model)
{
	Model tidy = {0};

	if (model->count > 0)
		qsort(model->ranges, model->count, sizeof(ModelRange), compare_lows);
	for (size_t i = 0; i < model->count; i++)
		extend(&tidy, model->ranges[i].low, model->ranges[i].high);
	free(model->ranges);
	*model = tidy;
}

/* The first range that does not end before the id, or NULL. */
static const ModelRange *
range_from(const Model *model, int64_t id)
{
	size_t low = 0;
	size_t high = model->count;

	while (low < high)
	{
		size_t middle = (low + high) / 2;

		if (model->ranges[middle].high < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low < model->count ? &model->ranges[low] : NULL;
}

bool
model_has(const Model *model, int64_t id)
{
	const ModelRange *range = range_from(model, id);

	return range != NULL && range->low <= id;
}

/* The last id up to which membership stays as it is at this one. */
static int64_t
same_until(const Model *model, int64_t id)
{
	const ModelRange *range = range_from(model, id);

	return range == NULL ? INT64_MAX : range->low <= id ? range->high : range->low - 1;
}

static Model
model_combine(BltBitsetOp op, const Model *a, const Model *b)
{
	Model result = {0};

	for (int64_t low = INT64_MIN, high;; low = high + 1)
	{
		bool x = model_has(a, low);
		bool y = model_has(b, low);
		bool kept[] = {[BLT_BITSET_UNION] = x || y,
					   [BLT_BITSET_INTERSECTION] = x && y,
					   [BLT_BITSET_DIFFERENCE] = x && !y,
					   [BLT_BITSET_SYMMETRIC_DIFFERENCE] = x != y};

		high = same_until(a, low) < same_until(b, low) ? same_until(a, low) : same_until(b, low);
		if (kept[op])
			extend(&result, low, high);
		if (high == INT64_MAX)
			return result;
	}
}

Model
model_decode(const uint8_t *body)
{
	const uint8_t *entry = body + 32 + 8 * (size_t) blt_load32(body + 4);
	Model model = {0};

	for (uint32_t left = blt_load32(body); left > 0; left--, entry += 12)
	{
		const uint8_t *stored = body + 32 + 8 * (size_t) blt_load32(entry);
		uint64_t bits = 64 * (uint64_t) (blt_load32(entry + 12) - blt_load32(entry));
		uint64_t first = blt_load64(entry + 4);

		if (first % 2 == 1)
			extend(&model, (int64_t) (first - 1), (int64_t) (first - 2 + 64 * blt_load64(stored)));
		else
			for (uint64_t bit = 0; bit < bits; bit++)
				if (stored[bit / 8] >> bit % 8 & 1)
					extend(&model, (int64_t) (first + bit), (int64_t) (first + bit));
	}
	return model;
}

static BltBuffer
combined(BltBitsetOp op, const BltBuffer *a, const BltBuffer *b)
{
	BltValue x = blt_view(&blt_bitset_reader, a->bytes, a->size);
	BltValue y = blt_view(&blt_bitset_reader, b->bytes, b->size);
	BltBuffer result = new_buffer();

	CHECK(blt_bitset_combine(op, &x, &y, &result) == BLT_OK);
	CHECK(blt_bitset_any(op, &x, &y) == (blt_load32(result.bytes) > 0));
	CHECK(x.fault == NULL && y.fault == NULL);
	return result;
}

BltBuffer
model_encode(const Model *model)
{
	BltBuffer set = new_buffer();

	if (model->count <= 1)
	{
		ModelRange range = model->count == 1 ? model->ranges[0] : (ModelRange){1, 0};

		CHECK(blt_bitset_from_range(range.low, range.high, &set) == BLT_OK);
	}
	else
	{
		size_t half = model->count / 2;
		BltBuffer low = model_encode(&(Model){model->ranges, half});
		BltBuffer high = model_encode(&(Model){model->ranges + half, model->count - half});

		set = combined(BLT_BITSET_UNION, &high, &low);
		free(low.bytes);
		free(high.bytes);
	}
	return set;
}

static void
check_contents(const BltBuffer *set, const Model *model)
{
	BltValue value = checked_view(&blt_bitset_reader, set);
	BltBitsetMeta meta = blt_bitset_meta(&value);
	Model decoded = model_decode(set->bytes);
	uint64_t cardinality = 0;

	CHECK(decoded.count == model->count);
	for (size_t i = 0; i < model->count; i++)
	{
		CHECK(memcmp(&decoded.ranges[i], &model->ranges[i], sizeof(ModelRange)) == 0);
		cardinality += (uint64_t) model->ranges[i].high - (uint64_t) model->ranges[i].low + 1;
	}
	CHECK(meta.cardinality == cardinality);
	CHECK(meta.min == (model->count > 0 ? model->ranges[0].low : 0));
	CHECK(meta.max == (model->count > 0 ? model->ranges[model->count - 1].high : 0));
	free(decoded.ranges);
}

static void
check_members(BltValue *set, const Model *model)
{
	BltMembers members = blt_bitset_members(set);
	int64_t ids[MEMBERS_LISTED];
	size_t count = blt_next_members(&members, ids, 3);
	size_t seen = 0;

	count += blt_next_members(&members, ids + count, MEMBERS_LISTED - count);
	for (size_t i = 0; i < model->count && seen < MEMBERS_LISTED; i++)
		for (int64_t id = model->ranges[i].low; seen < MEMBERS_LISTED; id++)
		{
			CHECK(seen < count && ids[seen] == id);
			seen++;
			if (id == model->ranges[i].high)
				break;
		}
	CHECK(seen == count);
}

/* Fills a batch with the ids at, next to and a word away from both ends of the range. */
#define KEYS_AROUND 10

static void
keys_around(ModelRange range, uint64_t *keys)
{
	static const int64_t steps[KEYS_AROUND / 2] = {-64, -1, 0, 1, 64};

	for (size_t i = 0; i < KEYS_AROUND; i++)
		keys[i] = (uint64_t) (i % 2 == 0 ? range.low : range.high) + (uint64_t) steps[i / 2];
}

static void
check_probes(BltValue *set, const Model *model, ModelRange around)
{
	uint64_t keys[KEYS_AROUND];
	bool found[KEYS_AROUND];

	keys_around(around, keys);
	blt_bitset_reader.probe_batch(set, keys, KEYS_AROUND, found);
	for (size_t i = 0; i < KEYS_AROUND; i++)
	{
		bool expected = model_has(model, (int64_t) keys[i]);

		CHECK(found[i] == expected);
		CHECK(blt_bitset_reader.probe(set, keys[i]) == expected);
		CHECK(probe_by_slices(&blt_bitset_reader, set, keys[i]) == expected);
	}
}

void
check_set(const BltBuffer *set, const Model *model)
{
	BltValue value = blt_view(&blt_bitset_reader, set->bytes, set->size);
	BltBuffer rebuilt = model_encode(model);

	check_contents(set, model);
	CHECK(same_bytes(set, &rebuilt));
	check_members(&value, model);
	check_probes(&value, model, (ModelRange){0, INT64_MAX});
	for (size_t i = 0; i < model->count; i++)
		check_probes(&value, model, model->ranges[i]);
	CHECK(value.fault == NULL);
	free(rebuilt.bytes);
}

void
check_operations(const BltBuffer *a, const BltBuffer *b)
{
	Model x = model_decode(a->bytes);
	Model y = model_decode(b->bytes);

	for (BltBitsetOp op = BLT_BITSET_UNION; op <= BLT_BITSET_SYMMETRIC_DIFFERENCE; op++)
	{
		Model expected = model_combine(op, &x, &y);
		BltBuffer result = combined(op, a, b);

		check_contents(&result, &expected);
		free(expected.ranges);
		free(result.bytes);
	}
	free(x.ranges);
	free(y.ranges);
}

/* Reads as the server reads a slice, though from memory, and insists on the bounds. */
static const uint8_t *
fetch_in_bounds(BltValue *value, size_t offset, size_t length)
{
	CHECK(offset <= value->size && length <= value->size - offset);
	return value->meta + offset;
}

bool
run_on_damaged(BltValue *damaged, BltValue *sound)
{
	BltBitsetMeta meta = blt_bitset_meta(damaged);
	BltValue sliced = *damaged;
	BltMembers members = blt_bitset_members(damaged);
	int64_t ids[MEMBERS_LISTED];
	uint64_t keys[KEYS_AROUND];
	bool found[KEYS_AROUND];

	sliced.bytes = NULL;
	sliced.fetch = fetch_in_bounds;
	blt_next_members(&members, ids, MEMBERS_LISTED);
	keys_around((ModelRange){meta.min / 2 + meta.max / 2, meta.max}, keys);
	blt_bitset_reader.probe_batch(damaged, keys, KEYS_AROUND, found);
	for (size_t i = 0; i < KEYS_AROUND; i++)
	{
		blt_bitset_reader.probe(damaged, keys[i]);
		blt_bitset_reader.probe(&sliced, keys[i]);
	}

	/* Whatever went in, what comes out is a valid set. */
	for (BltBitsetOp op = BLT_BITSET_UNION; op <= BLT_BITSET_SYMMETRIC_DIFFERENCE; op++)
	{
		BltBuffer result = new_buffer();

		blt_bitset_any(op, sound, damaged);
		CHECK(blt_bitset_combine(op, damaged, sound, &result) == BLT_OK);
		checked_view(&blt_bitset_reader, &result);
		free(result.bytes);
	}
	return damaged->fault != NULL || sliced.fault != NULL;
}
