/*
 * Writes and checks the layer directory, and estimates a filter's rate and keys from its tallies.
 */
#include "core/bloom/layers.h"

#include <math.h>

#include "core/bloom/shape.h"
#include "core/simd.h"

void
blt_layer_cells(const BltLayer *layer, uint64_t hash, uint32_t *cells)
{
	uint32_t block_start = (uint32_t) blt_block_of(hash, layer->blocks) * BLT_BLOCK_BITS;

	if (layer->layout == BLT_LAYOUT_CLASSIC)
		for (uint32_t i = 0; i < layer->probes; i++, hash *= BLT_GOLDEN)
			cells[i] = blt_classic_cell(layer, hash);
	else
		for (uint32_t word = 0; word < BLT_BLOCK_WORDS; word++)
			cells[word] = block_start + 32 * word + blt_bit_in_word(hash, word);
}

/* Padded so that every block starts a multiple of 32 bytes into the value. */
uint64_t
blt_directory_size(uint64_t layers)
{
	uint64_t end = BLT_HEADER_BYTES + BLT_AT_DIRECTORY + layers * BLT_LAYER_ENTRY_BYTES;

	return blt_round_up(end, BLT_BLOCK_BYTES) - BLT_HEADER_BYTES;
}

uint64_t
blt_one_layer_size(const BltShape *shape, unsigned cell_bits)
{
	BltGeometry geometry = blt_bloom_geometry(shape->fpr, shape->capacity, shape->layout);

	return blt_directory_size(1) + geometry.blocks * BLT_BLOCK_BYTES * cell_bits;
}

BltLayer
blt_shaped_layer(const BltShape *shape)
{
	BltGeometry geometry = blt_bloom_geometry(shape->fpr, shape->capacity, shape->layout);

	return (BltLayer){.blocks = (uint32_t) geometry.blocks,
					  .layout = (uint8_t) geometry.layout,
					  .probes = geometry.probes,
					  .fixed = shape->fixed,
					  .fpr = shape->fpr,
					  .capacity = shape->capacity};
}

BltStatus
blt_start_with_layer(BltBuffer *body, BltLayer *layer, unsigned cell_bits)
{
	BltStatus status;

	layer->offset = blt_directory_size(1);
	layer->size = (uint64_t) layer->blocks * BLT_BLOCK_BYTES * cell_bits;
	status = blt_resize(body, layer->offset + layer->size);
	if (status != BLT_OK)
		return status;
	blt_write_layer_count(body, 1, cell_bits);
	blt_write_layer(body, 0, layer);
	return BLT_OK;
}

BltStatus
blt_start_with_shape(BltBuffer *body, const BltShape *shape, unsigned cell_bits)
{
	BltStatus status = blt_resize(body, blt_one_layer_size(shape, cell_bits));
	BltLayer layer = blt_shaped_layer(shape);

	return status == BLT_OK ? blt_start_with_layer(body, &layer, cell_bits) : status;
}

void
blt_write_layer_count(BltBuffer *body, size_t layers, unsigned cell_bits)
{
	blt_store32(body->bytes + BLT_AT_LAYER_COUNT, (uint32_t) layers);
	blt_store32(body->bytes + BLT_AT_CELL_BITS, cell_bits);
}

void
blt_write_layer(BltBuffer *body, size_t index, const BltLayer *layer)
{
	uint8_t *entry = body->bytes + BLT_AT_DIRECTORY + index * BLT_LAYER_ENTRY_BYTES;

	BLT_ASSERT(blt_directory_size(index + 1) <= body->size);
	blt_store32(entry + BLT_LAYER_OFFSET, (uint32_t) layer->offset);
	blt_store32(entry + BLT_LAYER_BLOCKS, layer->blocks);
	entry[BLT_LAYER_LAYOUT] = layer->layout;
	entry[BLT_LAYER_PROBES] = layer->probes;
	entry[BLT_LAYER_GENERATION] = layer->generation;
	entry[BLT_LAYER_FIXED] = layer->fixed;
	blt_store32(entry + BLT_LAYER_SET_BITS, (uint32_t) layer->tally.set_bits);
	blt_store64(entry + BLT_LAYER_PATTERNS, layer->tally.patterns);
	blt_store64(entry + BLT_LAYER_FPR, blt_double_bits(layer->fpr));
	blt_store64(entry + BLT_LAYER_CAPACITY, layer->capacity);
}

BltTally
blt_tally_bits(const BltLayer *layer, const uint8_t *bits, size_t blocks)
{
	size_t size = blocks * BLT_BLOCK_BYTES;
	BltTally sum = {0, 0};

	for (size_t done = 0; done < size; done += BLT_YIELD_BYTES)
	{
		BltTally part = blt_block_kernels[blt_simd_active].tally(
			bits + done, blt_next_piece(done, size) / BLT_BLOCK_BYTES);

		sum.set_bits += part.set_bits;
		if (layer->layout != BLT_LAYOUT_CLASSIC)
			sum.patterns += part.patterns;
	}
	return sum;
}

int
blt_compare_descriptions(const BltLayer *a, const BltLayer *b)
{
	/* Generation first: growth fills the last layer, and adds its new one after it. */
	const uint64_t pairs[][2] = {
		{a->generation, b->generation},
		{a->capacity, b->capacity},
		{blt_double_bits(a->fpr), blt_double_bits(b->fpr)},
		{a->layout, b->layout},
		{a->probes, b->probes},
		{a->blocks, b->blocks},
		{a->fixed, b->fixed},
	};

	for (size_t i = 0; i < sizeof(pairs) / sizeof(pairs[0]); i++)
		if (pairs[i][0] != pairs[i][1])
			return pairs[i][0] < pairs[i][1] ? -1 : 1;
	return 0;
}

bool
blt_same_geometry(const BltValue *a, const BltValue *b)
{
	BltLayer first = blt_layer(a, 0);
	BltLayer second = blt_layer(b, 0);

	return blt_layer_count(a) == 1 && blt_layer_count(b) == 1 && first.layout == second.layout &&
		   first.probes == second.probes && first.blocks == second.blocks;
}

/* Growth depends on this, so it keeps to arithmetic that rounds alike everywhere. */
double
blt_layer_rate(const BltLayer *layer)
{
	double fill = (double) layer->tally.set_bits / ((double) layer->blocks * BLT_BLOCK_BITS);
	double rate = 1;

	if (layer->layout == BLT_LAYOUT_CLASSIC)
	{
		for (int i = 0; i < layer->probes; i++)
			rate *= fill;
		return rate;
	}

	/*
	 * Of 32^8 patterns, so many match. Also, a pattern comes from only 32 bits of hash, and a
	 * probe can share those with one of its block's keys, of which there are about 32 * fill.
	 */
	rate = (double) layer->tally.patterns / layer->blocks / 0x1p40 + fill * 32 / 0x1p32;
	return rate < 1 ? rate : 1;
}

/* The number of keys that would be expected to set as many cells. */
static double
layer_cardinality(const BltLayer *layer)
{
	double cells = (double) layer->blocks * BLT_BLOCK_BITS;
	double set_bits = fmin((double) layer->tally.set_bits, cells - 0.5);
	double per_key = layer->layout == BLT_LAYOUT_CLASSIC ? layer->probes * log1p(-1 / cells)
														 : log1p(-BLT_BLOCK_WORDS / cells);

	return layer->tally.set_bits == 0 ? 0 : fmax(1, log1p(-set_bits / cells) / per_key);
}

void
blt_layers_stats(const BltValue *value, BltStats *stats)
{
	*stats = (BltStats){.layers = blt_layer_count(value)};
	for (size_t i = 0; i < stats->layers; i++)
	{
		BltLayer layer = blt_layer(value, i);

		stats->target_fpr = fmax(stats->target_fpr, layer.fpr);
		stats->fpr += (1 - stats->fpr) * blt_layer_rate(&layer);
		stats->cardinality += layer_cardinality(&layer);
		stats->capacity += layer.capacity;
	}
}

BltLayout
blt_layers_layout(const BltValue *value)
{
	return (BltLayout) blt_layer(value, 0).layout;
}

uint64_t
blt_layers_meta_size(const uint8_t *body)
{
	return blt_directory_size(blt_load32(body + BLT_AT_LAYER_COUNT));
}

static const char *
check_layer(const BltLayer *layer)
{
	uint64_t cells = (uint64_t) layer->blocks * BLT_BLOCK_BITS;
	bool classic = layer->layout == BLT_LAYOUT_CLASSIC;

	if (layer->layout == BLT_LAYOUT_DEFAULT || layer->layout > BLT_LAYOUT_PARQUET)
		return "a layer has an unknown layout";
	if (layer->blocks == 0 ||
		(layer->layout == BLT_LAYOUT_PARQUET && (layer->blocks & (layer->blocks - 1)) != 0))
		return "a layer's size does not suit its layout";
	if (classic ? layer->probes == 0 || layer->probes > BLT_MAX_PROBES
				: layer->probes != BLT_BLOCK_WORDS)
		return "a layer's number of probes does not suit its layout";
	if (layer->generation > BLT_MAX_GENERATION || layer->fixed > (layer->generation == 0))
		return "a layer's origin is out of range";
	if (!(layer->fpr >= BLT_MIN_FPR && layer->fpr <= BLT_MAX_FPR))
		return "a layer's target rate is out of range";
	if (layer->capacity == 0 || layer->capacity > cells)
		return "a layer's capacity is out of range";
	if (layer->tally.set_bits > cells || (classic && layer->tally.patterns != 0))
		return "a layer's tally is out of range";
	return NULL;
}

const char *
blt_layers_check_meta(const BltValue *value, unsigned cell_bits, uint32_t most_layers)
{
	size_t layers = blt_layer_count(value);
	size_t directory_end = BLT_AT_DIRECTORY + layers * BLT_LAYER_ENTRY_BYTES;
	uint64_t end = value->meta_size;

	if (layers == 0 || layers > most_layers)
		return "its number of layers is out of range";
	if (blt_load32(value->meta + BLT_AT_CELL_BITS) != cell_bits)
		return "its cells have the wrong width";
	if (!blt_all_zero(value->meta + directory_end, value->meta_size - directory_end))
		return "its padding is not zero";

	for (size_t i = 0; i < layers; i++)
	{
		BltLayer layer = blt_layer(value, i);
		const char *phrase = check_layer(&layer);

		if (phrase != NULL)
			return phrase;
		if (layer.offset != end)
			return "a layer does not start where the one before it ends";
		end += layer.size;
	}
	return end == value->size ? NULL : "its layers do not add up to its size";
}
