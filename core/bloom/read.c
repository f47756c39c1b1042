/* Probing and checking a Bloom filter. */
#include "core/bloom/bloom.h"

#include "core/simd.h"

static bool
classic_has(BltValue *value, size_t index, uint64_t hash)
{
	BltLayer layer = blt_layer(value, index);

	for (int i = 0; i < layer.probes; i++, hash *= BLT_GOLDEN)
	{
		uint32_t cell = blt_classic_cell(&layer, hash);

		if ((*blt_read(value, layer.offset + cell / 8, 1) >> cell % 8 & 1) == 0)
			return false;
	}
	return true;
}

BLT_INLINE bool
layer_has(BltValue *value, size_t index, uint64_t hash)
{
	BltLayer layer = blt_layer(value, index);
	size_t at = layer.offset + blt_block_of(hash, layer.blocks) * BLT_BLOCK_BYTES;

	if (layer.layout == BLT_LAYOUT_CLASSIC)
		return classic_has(value, index, hash);
	return blt_block_kernels[blt_simd_active].has(blt_read(value, at, BLT_BLOCK_BYTES), hash);
}

/* From the last layer back, because the largest holds most of the keys. */
bool
blt_bloom_probe_from(BltValue *value, size_t first_layer, uint64_t hash)
{
	for (size_t index = blt_layer_count(value); index > first_layer; index--)
		if (layer_has(value, index - 1, hash))
			return true;
	return false;
}

static bool
probe(BltValue *value, uint64_t hash)
{
	/* No branch here waits for the answer, so the caller runs on while the block is loaded. */
	if (blt_layer_count(value) == 1)
		return layer_has(value, 0, hash);
	return blt_bloom_probe_from(value, 0, hash);
}

static size_t
first_read(const BltValue *value, uint64_t hash)
{
	BltLayer layer = blt_layer(value, blt_layer_count(value) - 1);

	return layer.offset + (layer.layout == BLT_LAYOUT_CLASSIC
							   ? blt_classic_cell(&layer, hash) / 8
							   : blt_block_of(hash, layer.blocks) * BLT_BLOCK_BYTES);
}

/*
 * One probe at a time, over the keys that are still possible. Each round drops about half of the
 * absent keys, with no branch to mispredict and with its cache misses overlapping.
 */
static void
probe_classic_batch(const BltLayer *layer, const uint8_t *bits, const uint64_t *hashes,
					size_t count, bool *found)
{
	uint64_t states[BLT_BATCH];
	uint16_t keys[BLT_BATCH];
	bool is_set[BLT_BATCH];

	for (size_t i = 0; i < count; i++)
	{
		states[i] = hashes[i];
		keys[i] = (uint16_t) i;
	}
	for (int round = 0; round < layer->probes && count > 0; round++)
	{
		size_t kept = 0;

		for (size_t i = 0; i < count; i++)
		{
			uint32_t cell = blt_classic_cell(layer, states[i]);

			is_set[i] = (bits[cell / 8] >> cell % 8 & 1) != 0;
		}
		for (size_t i = 0; i < count; i++)
		{
			states[kept] = states[i] * BLT_GOLDEN;
			keys[kept] = keys[i];
			kept += is_set[i];
		}
		count = kept;
	}
	for (size_t i = 0; i < count; i++)
		found[keys[i]] = true;
}

/* Probes the first so many layers of a value in memory. */
void
blt_bloom_probe_layers(const BltValue *value, size_t layers, const uint64_t *hashes, size_t count,
					   bool *found)
{
	memset(found, 0, count);
	for (size_t i = 0; i < layers; i++)
	{
		BltLayer layer = blt_layer(value, i);
		const uint8_t *bits = value->bytes + layer.offset;

		if (layer.layout == BLT_LAYOUT_CLASSIC)
			probe_classic_batch(&layer, bits, hashes, count, found);
		else
			blt_block_kernels[blt_simd_active].probe(bits, layer.blocks, hashes, count, found);
	}
}

static void
probe_batch(BltValue *value, const uint64_t *hashes, size_t count, bool *found)
{
	blt_bloom_probe_layers(value, blt_layer_count(value), hashes, count, found);
}

static const char *
check_meta(const BltValue *value)
{
	return blt_layers_check_meta(value, 1, BLT_MAX_LAYERS);
}

static const char *
check_body(const BltValue *value)
{
	for (size_t i = 0; i < blt_layer_count(value); i++)
	{
		BltLayer layer = blt_layer(value, i);
		BltTally tally = blt_tally_bits(&layer, value->bytes + layer.offset, layer.blocks);

		if (tally.set_bits != layer.tally.set_bits || tally.patterns != layer.tally.patterns)
			return "a layer's tally does not match its bits";
	}
	return NULL;
}

const BltReader blt_bloom_reader = {
	.name = "bloom",
	.type = BLT_TYPE_BLOOM,
	.meta_size = blt_layers_meta_size,
	.check_meta = check_meta,
	.check_body = check_body,
	.probe = probe,
	.first_read = first_read,
	.probe_batch = probe_batch,
	.stats = blt_layers_stats,
};
