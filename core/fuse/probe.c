/* Probing a binary fuse filter. */
#include "core/fuse/fuse.h"

/* The slots are read in the order in which they are stored. */
static __attribute__((noinline)) bool
probe_by_slices(BltValue *value, const BltFuse *fuse, uint64_t seeded)
{
	BltFuseSlots slots = blt_fuse_slots(fuse, seeded);
	uint64_t difference = blt_fuse_fingerprint(fuse, seeded);

	for (int i = 0; i < BLT_FUSE_ARITY; i++)
	{
		uint64_t start = blt_fuse_slot_start(fuse, slots.at[i]);

		difference ^= blt_load64(blt_read(value, BLT_FUSE_META_BYTES + start / 8, 8)) >> start % 8;
	}
	return (difference & blt_fuse_mask(fuse)) == 0;
}

bool
blt_fuse_probe(BltValue *value, uint64_t hash)
{
	BltFuse fuse = blt_fuse_of(value->meta);
	uint64_t seeded = blt_fuse_seeded(&fuse, hash);

	if (fuse.segments == 0)
		return false;
	if (value->bytes == NULL)
		return probe_by_slices(value, &fuse, seeded);
	return blt_fuse_difference(&fuse, value->bytes + BLT_FUSE_META_BYTES, seeded) == 0;
}

void
blt_fuse_probe_batch(BltValue *value, const uint64_t *hashes, size_t count, bool *found)
{
	const BltFuse fuse = blt_fuse_of(value->meta);
	const uint8_t *array = value->bytes + BLT_FUSE_META_BYTES;

	for (size_t i = 0; i < count; i++)
		found[i] = fuse.segments > 0 &&
				   blt_fuse_difference(&fuse, array, blt_fuse_seeded(&fuse, hashes[i])) == 0;
}
