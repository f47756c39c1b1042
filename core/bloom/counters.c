/* The counting Bloom filter: building, probing, adding, removing and merging its 4-bit counters. */
#include "core/bloom/counters.h"

#define COUNTER_BITS 4
#define BLOCK_BYTES ((size_t) BLT_BLOCK_BYTES * COUNTER_BITS)
#define EACH_COUNTER UINT64_C(0x1111111111111111)

/* Keys between a prefetch and its use. Each key fetches several cache lines. */
#define LOOKAHEAD 8

BLT_INLINE unsigned
counter_in(uint8_t byte, uint32_t cell)
{
	return byte >> (cell % 2 * COUNTER_BITS) & BLT_COUNTER_CEILING;
}

/* Writes a bit for each counter: set unless the counter is zero. */
static void
pack_to_bits(uint8_t *bits, const uint8_t *counters, size_t blocks)
{
	for (size_t i = 0; i < blocks * BLOCK_BYTES / 8; i++)
	{
		uint64_t word = blt_load64(counters + 8 * i);

		word |= word >> 2;
		word = (word | word >> 1) & EACH_COUNTER;
		word = (word | word >> 3) & UINT64_C(0x0303030303030303);
		word = (word | word >> 6) & UINT64_C(0x000F000F000F000F);
		word |= word >> 12;
		bits[2 * i] = (uint8_t) word;
		bits[2 * i + 1] = (uint8_t) (word >> 32);
	}
}

static BltTally
tally_counters(const BltLayer *layer, const uint8_t *counters, size_t blocks)
{
	uint8_t bits[64 * BLT_BLOCK_BYTES];
	const size_t step = sizeof(bits) / BLT_BLOCK_BYTES;
	BltTally sum = {0, 0};

	for (size_t done = 0; done < blocks; done += step)
	{
		size_t now = blocks - done < step ? blocks - done : step;
		BltTally part;

		pack_to_bits(bits, counters + done * BLOCK_BYTES, now);
		part = blt_tally_bits(layer, bits, now);
		sum.set_bits += part.set_bits;
		sum.patterns += part.patterns;
	}
	return sum;
}

BLT_INLINE unsigned
least_in_block(const uint8_t *block, uint64_t hash)
{
	unsigned least = BLT_COUNTER_CEILING;

#pragma GCC unroll 8
	for (size_t word = 0; word < BLT_BLOCK_WORDS; word++)
	{
		uint32_t cell = blt_bit_in_word(hash, word);
		unsigned counter = counter_in(block[16 * word + cell / 2], cell);

		least = counter < least ? counter : least;
	}
	return least;
}

static uint64_t
count_copies(BltValue *value, uint64_t hash)
{
	BltLayer layer = blt_layer(value, 0);
	size_t block_at = layer.offset + blt_block_of(hash, layer.blocks) * BLOCK_BYTES;
	unsigned least = BLT_COUNTER_CEILING;

	if (layer.layout != BLT_LAYOUT_CLASSIC)
		return least_in_block(blt_read(value, block_at, BLOCK_BYTES), hash);
	for (int i = 0; i < layer.probes && least > 0; i++, hash *= BLT_GOLDEN)
	{
		uint32_t cell = blt_classic_cell(&layer, hash);
		unsigned counter = counter_in(*blt_read(value, layer.offset + cell / 2, 1), cell);

		least = counter < least ? counter : least;
	}
	return least;
}

static bool
probe(BltValue *value, uint64_t hash)
{
	return count_copies(value, hash) > 0;
}

/* Fetches the key's block or, in the classic layout, its first cells. */
BLT_INLINE void
prefetch_key(const BltLayer *layer, const uint8_t *counters, uint64_t hash, int cells)
{
	const uint8_t *block = counters + blt_block_of(hash, layer->blocks) * BLOCK_BYTES;

	if (layer->layout == BLT_LAYOUT_CLASSIC)
	{
		for (int i = 0; i < cells; i++, hash *= BLT_GOLDEN)
			__builtin_prefetch(counters + blt_classic_cell(layer, hash) / 2);
		return;
	}
	__builtin_prefetch(block);
	__builtin_prefetch(block + BLOCK_BYTES / 2);
	__builtin_prefetch(block + BLOCK_BYTES - 1);
}

static void
probe_batch(BltValue *value, const uint64_t *hashes, size_t count, bool *found)
{
	BltLayer layer = blt_layer(value, 0);

	for (size_t i = 0; i < count; i++)
	{
		/* Three cells in turn rule out most absent keys. */
		if (i + LOOKAHEAD < count)
			prefetch_key(&layer, value->bytes + layer.offset, hashes[i + LOOKAHEAD], 3);
		found[i] = probe(value, hashes[i]);
	}
}

static const char *
check_meta(const BltValue *value)
{
	return blt_layers_check_meta(value, COUNTER_BITS, 1);
}

static const char *
check_body(const BltValue *value)
{
	BltLayer layer = blt_layer(value, 0);
	BltTally tally = tally_counters(&layer, value->bytes + layer.offset, layer.blocks);

	if (tally.set_bits != layer.tally.set_bits || tally.patterns != layer.tally.patterns)
		return "its tally does not match its counters";
	return NULL;
}

const BltReader blt_counting_bloom_reader = {
	.name = "counting_bloom",
	.type = BLT_TYPE_COUNTING_BLOOM,
	.meta_size = blt_layers_meta_size,
	.check_meta = check_meta,
	.check_body = check_body,
	.probe = probe,
	.probe_batch = probe_batch,
	.stats = blt_layers_stats,
};

/* Moves the key's counters by a step, within their range. Returns the change in those not zero. */
BLT_INLINE int
move_counters(const BltLayer *layer, uint8_t *counters, uint64_t hash, int step)
{
	uint32_t cells[BLT_MAX_PROBES];
	int change = 0;

	blt_layer_cells(layer, hash, cells);
	for (size_t i = 0; i < layer->probes; i++)
	{
		uint8_t *byte = counters + cells[i] / 2;
		int before = (int) counter_in(*byte, cells[i]);
		int after = before + step;

		after = after < 0 ? 0 : after;
		after = after > BLT_COUNTER_CEILING || before == BLT_COUNTER_CEILING ? BLT_COUNTER_CEILING
																			 : after;
		*byte ^= (uint8_t) ((before ^ after) << (cells[i] % 2 * COUNTER_BITS));
		change += (after > 0) - (before > 0);
	}
	return change;
}

/* Adds the keys, each once or as often as "copies" says, and leaves the tally stale. */
static void
insert_copies(BltBuffer *body, const uint64_t *hashes, const uint32_t *copies, size_t count)
{
	BltLayer layer = blt_only_layer(body);
	uint8_t *counters = body->bytes + layer.offset;

	for (size_t i = 0; i < count; i++)
	{
		uint32_t step = copies == NULL ? 1 : copies[i];

		if (i % BLT_BATCH == 0)
			blt_yield();
		if (i + LOOKAHEAD < count)
			prefetch_key(&layer, counters, hashes[i + LOOKAHEAD], layer.probes);
		move_counters(&layer, counters, hashes[i],
					  step < BLT_COUNTER_CEILING ? (int) step : BLT_COUNTER_CEILING);
	}
}

static void
insert(BltBuffer *body, const uint64_t *hashes, size_t count)
{
	insert_copies(body, hashes, NULL, count);
}

static void
recount(BltBuffer *body)
{
	BltLayer layer = blt_only_layer(body);

	layer.tally = tally_counters(&layer, body->bytes + layer.offset, layer.blocks);
	blt_write_layer(body, 0, &layer);
}

static uint64_t
body_size(const BltShape *shape)
{
	return blt_one_layer_size(shape, COUNTER_BITS);
}

static BltStatus
build(BltBuffer *body, const BltShape *shape, const BltHashRun *runs, size_t run_count)
{
	BltStatus status = blt_start_with_shape(body, shape, COUNTER_BITS);

	if (status != BLT_OK || run_count == 0)
		return status;
	for (size_t i = 0; i < run_count; i++)
		insert_copies(body, runs[i].hashes, runs[i].copies, runs[i].count);
	recount(body);
	return BLT_OK;
}

/* Moves one key's counters, and keeps the tally right without a pass over the filter. */
static void
edit_key(BltBuffer *body, uint64_t hash, int step)
{
	BltLayer layer = blt_only_layer(body);
	uint8_t *counters = body->bytes + layer.offset;
	const uint8_t *block = counters + blt_block_of(hash, layer.blocks) * BLOCK_BYTES;
	size_t blocks_to_tally = layer.layout == BLT_LAYOUT_CLASSIC ? 0 : 1;

	layer.tally.patterns -= tally_counters(&layer, block, blocks_to_tally).patterns;
	layer.tally.set_bits += (uint64_t) move_counters(&layer, counters, hash, step);
	layer.tally.patterns += tally_counters(&layer, block, blocks_to_tally).patterns;
	blt_write_layer(body, 0, &layer);
}

static void
prefetch_keys(const BltBuffer *body, const uint64_t *hashes, size_t count)
{
	BltLayer layer = blt_only_layer(body);

	blt_yield();
	for (size_t i = 0; i < count; i++)
		prefetch_key(&layer, body->bytes + layer.offset, hashes[i], layer.probes);
}

static BltStatus
add(BltBuffer *body, const uint64_t *hashes, size_t count, bool *added)
{
	prefetch_keys(body, hashes, count);
	for (size_t i = 0; i < count; i++)
	{
		edit_key(body, hashes[i], 1);
		added[i] = true;
	}
	return BLT_OK;
}

static void
remove_keys(BltBuffer *body, const uint64_t *hashes, size_t count)
{
	BltValue value = blt_view(&blt_counting_bloom_reader, body->bytes, body->size);

	prefetch_keys(body, hashes, count);
	for (size_t i = 0; i < count; i++)
		if (probe(&value, hashes[i]))
			edit_key(body, hashes[i], -1);
}

/* Adds sixteen pairs of counters at once, each sum sticking at the ceiling. */
BLT_INLINE uint64_t
add_sticking(uint64_t a, uint64_t b)
{
	const uint64_t top = EACH_COUNTER << 3;
	uint64_t low_sum = (a & ~top) + (b & ~top);
	uint64_t overflow = ((a & b) | ((a | b) & low_sum)) & top;

	return low_sum | ((a | b) & top) | (overflow >> 3) * BLT_COUNTER_CEILING;
}

static BltStatus
merge(BltBuffer *body, const BltValue *values, size_t count)
{
	BltLayer layer = blt_layer(&values[0], 0);
	BltStatus status;

	for (size_t i = 1; i < count; i++)
	{
		BltLayer other = blt_layer(&values[i], 0);

		if (!blt_same_geometry(&values[0], &values[i]))
			return BLT_OTHER_SHAPE;
		if (blt_compare_descriptions(&other, &layer) > 0)
			layer = other;
	}
	status = blt_start_with_layer(body, &layer, COUNTER_BITS);
	if (status != BLT_OK)
		return status;

	for (size_t i = 0; i < count; i++)
		for (size_t at = layer.offset; at < body->size; at += 8)
		{
			if (at % BLT_YIELD_BYTES == 0)
				blt_yield();
			blt_store64(body->bytes + at, add_sticking(blt_load64(body->bytes + at),
													   blt_load64(values[i].bytes + at)));
		}
	recount(body);
	return BLT_OK;
}

BltStatus
blt_counters_to_bloom(BltBuffer *body, const BltValue *value)
{
	const BltLayer from = blt_layer(value, 0);
	BltLayer layer = from;
	BltStatus status = blt_start_with_layer(body, &layer, 1);

	for (size_t done = 0; status == BLT_OK && done < from.size; done += BLT_YIELD_BYTES)
		pack_to_bits(body->bytes + layer.offset + done / COUNTER_BITS,
					 value->bytes + from.offset + done,
					 blt_next_piece(done, from.size) / BLOCK_BYTES);
	return status;
}

static const BltDynamicOps dynamic_ops = {
	.insert = insert,
	.recount = recount,
	.add = add,
	.remove = remove_keys,
	.count = count_copies,
	.merge = merge,
	.can_merge = blt_same_geometry,
};

const BltFilterType blt_counting_bloom_type = {
	.reader = &blt_counting_bloom_reader,
	.dynamic = &dynamic_ops,
	.counts_copies = true,
	.body_size = body_size,
	.build = build,
	.layout = blt_layers_layout,
};
