/* Adds keys to a runtime filter, and probes it with many at a time. */
#include "postgres.h"

#include "filter/key_filter.h"

#define HASH_BATCH 256

void
blt_key_filter_place(void *memory, const BltKeyFilter *shape, const uint8 *bits)
{
	BltKeyFilter *filter = memory;

	Assert(shape->bytes > 0 && (shape->is_bitmap || shape->bytes % BLT_BLOCK_BYTES == 0));
	*filter = *shape;
	filter->bits_start = CACHELINEALIGN(filter + 1) - (uintptr_t) filter;
	if (bits != NULL)
		memcpy(blt_key_filter_bits(filter), bits, filter->bytes + filter->value_bytes);
	else
		memset(blt_key_filter_bits(filter), 0, filter->bytes);
}

void
blt_key_filter_add(BltKeyFilter *filter, const int64 *keys, size_t count)
{
	const BltKeyFilter shape = *filter;
	uint8 *bits = blt_key_filter_bits(filter);

	if (shape.is_bitmap)
	{
		for (size_t i = 0; i < count; i++)
		{
			const uint64 bit = ((uint64) keys[i] - (uint64) shape.origin) & shape.mask;

			Assert(bit / 8 < shape.bytes);
			bits[bit / 8] |= 1 << bit % 8;
		}
		return;
	}
	for (size_t done = 0; done < count; done += HASH_BATCH)
	{
		const size_t batch = Min(count - done, HASH_BATCH);
		uint64 hashes[HASH_BATCH];

		for (size_t i = 0; i < batch; i++)
			hashes[i] = blt_hash_integer(keys[done + i]);
		blt_block_kernels[blt_simd_active].insert(bits, shape.bytes / BLT_BLOCK_BYTES, hashes,
												  batch);
	}
}

void
blt_key_filter_probe(const BltKeyFilter *filter, int64 *keys, size_t count, bool *found)
{
	const BltKeyFilter shape = *filter;
	const uint8 *bits = blt_key_filter_bits(filter);
	uint64 *hashes = (uint64 *) keys;

	if (shape.is_bitmap)
	{
		for (size_t i = 0; i < count; i++)
			found[i] = blt_key_bitmap_has(&shape, bits, keys[i]);
		return;
	}
	for (size_t i = 0; i < count; i++)
		hashes[i] = blt_hash_integer(keys[i]);
	memset(found, false, count);
	blt_block_kernels[blt_simd_active].probe(bits, shape.bytes / BLT_BLOCK_BYTES, hashes, count,
											 found);
}
