/* Building a Bloom filter of one layer. */
#include "core/bloom/bloom.h"

#include <math.h>

#include "core/bloom/shape.h"
#include "core/simd.h"

void
blt_bloom_finish_layer(BltBuffer *body, size_t index, BltLayer *layer)
{
	layer->tally = blt_tally_bits(layer, body->bytes + layer->offset, layer->blocks);
	blt_write_layer(body, index, layer);
}

static uint64_t
body_size(const BltShape *shape)
{
	return blt_one_layer_size(shape, 1);
}

/* Each key's cells are fetched while those of a key some way before it are set. */
static void
insert_classic(const BltLayer *layer, uint8_t *bits, const uint64_t *hashes, size_t count)
{
	uint32_t waiting[64];
	const size_t depth = sizeof(waiting) / sizeof(waiting[0]);
	size_t seen = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i];

		for (int probe = 0; probe < layer->probes; probe++, seen++, hash *= BLT_GOLDEN)
		{
			uint32_t *cell = &waiting[seen % depth];

			if (seen >= depth)
				bits[*cell / 8] |= (uint8_t) (1 << *cell % 8);
			*cell = blt_classic_cell(layer, hash);
			__builtin_prefetch(bits + *cell / 8, 1);
		}
	}
	for (size_t i = 0; i < seen && i < depth; i++)
		bits[waiting[i] / 8] |= (uint8_t) (1 << waiting[i] % 8);
}

static void
insert(BltBuffer *body, const uint64_t *hashes, size_t count)
{
	BltLayer layer = blt_only_layer(body);
	uint8_t *bits = body->bytes + layer.offset;

	if (layer.layout == BLT_LAYOUT_CLASSIC)
		insert_classic(&layer, bits, hashes, count);
	else
		blt_block_kernels[blt_simd_active].insert(bits, layer.blocks, hashes, count);
}

static void
recount(BltBuffer *body)
{
	BltLayer layer = blt_only_layer(body);

	blt_bloom_finish_layer(body, 0, &layer);
}

static BltStatus
build(BltBuffer *body, const BltShape *shape, const BltHashRun *runs, size_t run_count)
{
	BltStatus status = blt_start_with_shape(body, shape, 1);

	if (status != BLT_OK || run_count == 0)
		return status;
	for (const BltHashRun *run = runs; run < runs + run_count; run++)
		for (size_t done = 0; done < run->count; done += BLT_BATCH)
		{
			blt_yield();
			insert(body, run->hashes + done,
				   run->count - done < BLT_BATCH ? run->count - done : BLT_BATCH);
		}
	recount(body);
	return BLT_OK;
}

BltStatus
blt_bloom_from_blocks(BltBuffer *body, const uint8_t *blocks, size_t size)
{
	BltLayer layer = {.blocks = (uint32_t) (size / BLT_BLOCK_BYTES),
					  .layout = (size & (size - 1)) == 0 ? BLT_LAYOUT_PARQUET : BLT_LAYOUT_BLOCKED,
					  .probes = BLT_BLOCK_WORDS};
	BltStatus status = blt_start_with_layer(body, &layer, 1);

	if (status != BLT_OK)
		return status;
	blt_copy(body->bytes + layer.offset, blocks, size);

	/* Parquet records no target. Take the default, unless the filter's rate is above it. */
	layer.tally = blt_tally_bits(&layer, blocks, layer.blocks);
	layer.fpr = fmin(fmax(blt_layer_rate(&layer), BLT_DEFAULT_FPR), BLT_MAX_FPR);
	layer.capacity = blt_blocked_capacity(layer.fpr, layer.blocks);
	blt_write_layer(body, 0, &layer);
	return BLT_OK;
}

static const BltDynamicOps dynamic_ops = {
	.insert = insert,
	.recount = recount,
	.add = blt_bloom_add_hashes,
	.merge = blt_bloom_merge,
};

const BltFilterType blt_bloom_type = {
	.reader = &blt_bloom_reader,
	.dynamic = &dynamic_ops,
	.body_size = body_size,
	.build = build,
	.layout = blt_layers_layout,
};
