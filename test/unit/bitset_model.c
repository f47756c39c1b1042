/* The model of a set, a decoder of both formats, and the checks that hold core/ to them. */
#include "test/unit/bitset_model.h"

#include <stdlib.h>

#include "core/bitset/members.h"
#include "core/bitset/roaring.h"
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

Model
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

static void
decode_list(Model *model, uint64_t first, int kind, const uint8_t *at, const uint8_t *end)
{
	while (at < end)
	{
		uint64_t low = first;
		uint64_t extent = 0;

		for (int byte = 0; byte < kind % 16; byte++)
			low += (uint64_t) *at++ << 8 * byte;
		for (int byte = 0; byte < kind / 16 * 2; byte++)
			extent += (uint64_t) *at++ << 8 * byte;
		extend(model, (int64_t) low, (int64_t) (low + extent));
	}
}

Model
model_decode(const uint8_t *body)
{
	bool is_format2 = body[3] >> 7;
	const uint8_t *data = body + (is_format2 ? 40 : 32);
	size_t unit = is_format2 ? 1 : 8;
	const uint8_t *entry = data + unit * blt_load32(body + 4);
	Model model = {0};

	for (uint32_t left = blt_load32(body) % (1 << 30); left > 0; left--, entry += 12)
	{
		const uint8_t *stored = data + unit * blt_load32(entry);
		size_t size = unit * (blt_load32(entry + 12) - blt_load32(entry));
		int kind = entry[4] % 64;
		uint64_t first = blt_load64(entry + 4) - kind;

		if (kind == 1)
			extend(&model, (int64_t) first, (int64_t) (first - 1 + 64 * blt_load64(stored)));
		else if (kind > 1)
			decode_list(&model, first, kind, stored, stored + size);
		else
			for (uint64_t bit = 0; bit < 8 * size; bit++)
				if (stored[bit / 8] >> bit % 8 & 1)
					extend(&model, (int64_t) (first + bit), (int64_t) (first + bit));
	}
	return model;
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
		BltValue x = set_view(&low);
		BltValue y = set_view(&high);

		CHECK(blt_bitset_combine(BLT_BITSET_UNION, &y, &x, &set) == BLT_OK);
		free(low.bytes);
		free(high.bytes);
	}
	return set;
}

BltValue
set_view(const BltBuffer *set)
{
	BltValue value = blt_view(&blt_bitset_reader, set->bytes, set->size);

	CHECK(blt_bitset_reader.check_meta(&value) == NULL);
	return value;
}

BltBuffer
in_format(int format, const BltBuffer *set)
{
	BltValue value = set_view(set);
	BltBuffer out = new_buffer();

	CHECK((format == 1 ? blt_bitset_to_format1 : blt_bitset_to_format2)(&value, &out) == BLT_OK);
	CHECK(value.fault == NULL);
	return out;
}

static const uint8_t *
fetch_slice(BltValue *value, size_t offset, size_t length)
{
	SlicedSet *sliced = (SlicedSet *) value;

	CHECK(length > 0 && offset <= value->size && length <= value->size - offset);
	free(sliced->slice);
	sliced->slice = malloc(length);
	sliced->reads++;
	sliced->bytes_read += length;
	return memcpy(sliced->slice, value->meta + offset, length);
}

SlicedSet
sliced_set(BltValue whole)
{
	whole.bytes = NULL;
	whole.fetch = fetch_slice;
	return (SlicedSet){.value = whole};
}

static uint64_t
length_of(ModelRange range)
{
	return (uint64_t) range.high - (uint64_t) range.low + 1;
}

static BltBitsetCount
model_count(const Model *model)
{
	uint64_t members = 0;

	for (size_t i = 0; i < model->count; i++)
		members += length_of(model->ranges[i]);
	return (BltBitsetCount){members, model->count > 0 && members == 0};
}

static void
check_decoded(const BltBuffer *set, const Model *model)
{
	Model decoded = model_decode(set->bytes);

	CHECK(decoded.count == model->count);
	for (size_t i = 0; i < model->count; i++)
		CHECK(memcmp(&decoded.ranges[i], &model->ranges[i], sizeof(ModelRange)) == 0);
	free(decoded.ranges);
}

/* The validator holds format 1 to its one encoding, and the metadata to the members. */
void
check_contents(const BltBuffer *set, const Model *model)
{
	BltBuffer format1 = in_format(1, set);
	BltValue value = set_view(set);
	BltValue outside = checked_view(&blt_bitset_reader, &format1);

	check_decoded(set, model);
	check_decoded(&format1, model);
	CHECK(blt_bitset_compare_metas(&value, &outside) == 0);
	free(format1.bytes);
}

/* From the last id of the range before, or from just past it. */
static void
check_members(BltValue *set, const Model *model, size_t first)
{
	BltMembers members;
	int64_t ids[MEMBERS_LISTED];
	size_t count;
	size_t seen = 0;

	blt_members_open(&members, set,
					 first > 0 ? model->ranges[first - 1].high + first % 2 : INT64_MIN);
	if (first > 0 && first % 2 == 0)
		CHECK(blt_next_members(&members, ids, 1) == 1 && ids[0] == model->ranges[first - 1].high);
	count = blt_next_members(&members, ids, 3);
	count += blt_next_members(&members, ids + count, MEMBERS_LISTED - count);
	for (size_t i = first; i < model->count && seen < MEMBERS_LISTED; i++)
		for (int64_t id = model->ranges[i].low; seen < MEMBERS_LISTED; id++)
		{
			CHECK(seen < count && ids[seen] == id);
			seen++;
			if (id == model->ranges[i].high)
				break;
		}
	CHECK(seen == count);
}

static void
check_ranges(BltValue *set, const Model *model)
{
	BltMembers members;
	ModelRange range;
	size_t count = 0;

	blt_members_open(&members, set, INT64_MIN);
	for (; blt_next_range(&members, &range.low, &range.high); count++)
		CHECK(count < model->count && memcmp(&range, &model->ranges[count], sizeof(range)) == 0);
	CHECK(count == model->count);
}

/* For a range that has so many members before it. */
static void
check_positions(BltValue *set, ModelRange range, uint64_t before)
{
	uint64_t extent = length_of(range) - 1;

	for (uint64_t halves = 0; halves <= 2; halves++)
	{
		uint64_t step = halves < 2 ? extent / 2 * halves : extent;
		int64_t id = (int64_t) ((uint64_t) range.low + step);

		CHECK(blt_bitset_count_below(set, id) == before + step);
		CHECK(blt_bitset_select(set, before + step) == id);
	}
	if (range.high < INT64_MAX)
		CHECK(blt_bitset_count_below(set, range.high + 1) == before + extent + 1);
	if (range.low > INT64_MIN)
		CHECK(blt_bitset_count_below(set, range.low - 1) == before);
}

/* Fills a batch with the ids at, next to, a word and a chunk away from both ends of the range. */
#define KEYS_AROUND 14

static void
keys_around(ModelRange range, uint64_t *keys)
{
	static const int64_t steps[KEYS_AROUND / 2] = {-65536, -64, -1, 0, 1, 64, 65536};

	for (size_t i = 0; i < KEYS_AROUND; i++)
		keys[i] = (uint64_t) (i % 2 == 0 ? range.low : range.high) + (uint64_t) steps[i / 2];
}

static void
check_probes(BltValue *set, const Model *model, ModelRange around)
{
	uint64_t keys[KEYS_AROUND];
	bool found[KEYS_AROUND] = {false};

	keys_around(around, keys);
	if (set->bytes != NULL)
		blt_bitset_reader.probe_batch(set, keys, KEYS_AROUND, found);
	for (size_t i = 0; i < KEYS_AROUND; i++)
	{
		bool expected = model_has(model, (int64_t) keys[i]);

		CHECK(set->bytes == NULL || found[i] == expected);
		CHECK(blt_bitset_reader.probe(set, keys[i]) == expected);
	}
}

/* Of many ranges, only some are looked at. */
static void
check_reading(BltValue *set, const Model *model)
{
	uint64_t before = 0;

	check_ranges(set, model);
	check_members(set, model, 0);
	if (model->count > 1)
		check_members(set, model, model->count / 2);
	check_probes(set, model, (ModelRange){0, INT64_MAX});
	for (size_t i = 0; i < model->count; before += length_of(model->ranges[i++]))
	{
		if (i % (model->count / 200 + 1) == 0 || i == model->count - 1)
			check_probes(set, model, model->ranges[i]);
		if (i % (model->count / 8 + 1) == 0 || i == model->count - 1)
			check_positions(set, model->ranges[i], before);
	}
	CHECK(set->fault == NULL);
}

void
check_set(const BltBuffer *set, const Model *model)
{
	BltBuffer forms[2] = {in_format(1, set)};

	forms[1] = in_format(2, &forms[0]);
	check_contents(&forms[1], model);
	check_contents(set, model);
	for (int i = 0; i < 2; i++)
	{
		BltValue value = set_view(i == 1 && set->bytes[3] >> 7 ? set : &forms[i]);
		SlicedSet sliced = sliced_set(value);

		check_reading(&value, model);
		check_reading(&sliced.value, model);
		free(sliced.slice);
		free(forms[i].bytes);
	}
}

static void
check_operation(BltBitsetOp op, BltValue *a, BltValue *b, const Model *expected)
{
	BltBuffer result = new_buffer();
	BltBitsetCount count = blt_bitset_counts(a, b).of[op];

	CHECK(blt_bitset_combine(op, a, b, &result) == BLT_OK);
	check_contents(&result, expected);
	CHECK(blt_bitset_any(op, a, b) == (expected->count > 0));
	CHECK(count.members == model_count(expected).members);
	CHECK(count.is_all == model_count(expected).is_all);
	CHECK(a->fault == NULL && b->fault == NULL);
	free(result.bytes);
}

void
check_operations(const BltBuffer *a, const BltBuffer *b)
{
	Model x = model_decode(a->bytes);
	Model y = model_decode(b->bytes);
	BltBuffer other_form = in_format(2 - (b->bytes[3] >> 7), b);
	BltValue left = set_view(a);
	BltValue right = set_view(b);
	BltValue other_right = set_view(&other_form);
	SlicedSet sliced_left = sliced_set(left);

	for (BltBitsetOp op = BLT_BITSET_UNION; op <= BLT_BITSET_SYMMETRIC_DIFFERENCE; op++)
	{
		Model expected = model_combine(op, &x, &y);

		check_operation(op, &left, &right, &expected);
		check_operation(op, &sliced_left.value, &other_right, &expected);
		free(expected.ranges);
	}
	free(sliced_left.slice);
	free(other_form.bytes);
	free(x.ranges);
	free(y.ranges);
}

void
check_shift(const BltBuffer *set, int64_t by)
{
	Model model = model_decode(set->bytes);
	BltValue value = set_view(set);
	BltBuffer shifted = new_buffer();
	bool overflows = false;

	for (ModelRange *range = model.ranges; model.count > 0 && range < model.ranges + model.count;
		 range++)
		overflows |= __builtin_add_overflow(range->low, by, &range->low) ||
					 __builtin_add_overflow(range->high, by, &range->high);
	if (!overflows)
	{
		CHECK(blt_bitset_shift(&value, by, &shifted) == BLT_OK && value.fault == NULL);
		check_contents(&shifted, &model);
	}
	free(shifted.bytes);
	free(model.ranges);
}

/* Whatever went in, what comes out is a valid set. */
static void
check_result(BltStatus status, BltBuffer *result)
{
	Model model = model_decode(result->bytes);

	CHECK(status == BLT_OK);
	check_contents(result, &model);
	free(model.ranges);
}

static void
read_damaged(BltValue *damaged, BltValue *sound)
{
	BltBitsetMeta meta = blt_bitset_meta(damaged);
	BltBuffer result = new_buffer();
	BltMembers members;
	int64_t ids[MEMBERS_LISTED];
	uint64_t keys[KEYS_AROUND];

	blt_members_open(&members, damaged, meta.min);
	blt_next_range(&members, &ids[0], &ids[1]);
	blt_next_members(&members, ids, MEMBERS_LISTED);
	keys_around((ModelRange){meta.min / 2 + meta.max / 2, meta.max}, keys);
	for (size_t i = 0; i < KEYS_AROUND; i++)
		blt_bitset_reader.probe(damaged, keys[i]);
	blt_bitset_count_below(damaged, meta.max);
	blt_bitset_select(damaged, meta.cardinality / 2);
	blt_bitset_counts(sound, damaged);
	for (BltBitsetOp op = BLT_BITSET_UNION; op <= BLT_BITSET_SYMMETRIC_DIFFERENCE; op++)
	{
		blt_bitset_any(op, sound, damaged);
		check_result(blt_bitset_combine(op, damaged, sound, &result), &result);
	}
	check_result(blt_bitset_shift(damaged, -70001, &result), &result);
	result.limit = 1 << 20;
	blt_bitset_to_format1(damaged, &result);
	free(result.bytes);
}

bool
run_on_damaged(BltValue *damaged, BltValue *sound)
{
	BltBitsetMeta meta = blt_bitset_meta(damaged);
	SlicedSet sliced = sliced_set(*damaged);
	BltBuffer roaring = new_buffer();
	uint64_t keys[KEYS_AROUND];
	bool found[KEYS_AROUND];

	keys_around((ModelRange){meta.min / 2 + meta.max / 2, meta.max}, keys);
	blt_bitset_reader.probe_batch(damaged, keys, KEYS_AROUND, found);
	roaring.limit = 1 << 16;
	blt_bitset_to_roaring(damaged, BLT_ROARING_64, &roaring);
	read_damaged(damaged, sound);
	read_damaged(&sliced.value, sound);
	free(roaring.bytes);
	free(sliced.slice);
	return damaged->fault != NULL || sliced.value.fault != NULL;
}
