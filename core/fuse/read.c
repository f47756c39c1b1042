/* Describing a binary fuse filter, and checking it. */
#include "core/fuse/fuse.h"

#include <math.h>

static void
stats(const BltValue *value, BltStats *stats)
{
	uint64_t keys = blt_load32(value->meta + BLT_FUSE_AT_KEYS);

	*stats = (BltStats){
		.target_fpr = blt_load_double(value->meta + BLT_FUSE_AT_FPR),
		.fpr = keys == 0 ? 0 : ldexp(1, -(int) blt_fuse_of(value->meta).fingerprint_bits),
		.cardinality = (double) keys,
		.capacity = keys,
		.layers = 1};
}

static uint64_t
meta_size(const uint8_t *body)
{
	return BLT_FUSE_META_BYTES;
}

/* No value has 2^32 bits, so in one of the right size a slot's number fits 32 bits. */
static const char *
check_meta(const BltValue *value)
{
	BltFuse fuse = blt_fuse_of(value->meta);
	double fpr = blt_load_double(value->meta + BLT_FUSE_AT_FPR);
	uint64_t keys = blt_load32(value->meta + BLT_FUSE_AT_KEYS);

	if (!(fpr >= BLT_MIN_FPR && fpr <= BLT_MAX_FPR))
		return "its target rate is out of range";
	if (fuse.fingerprint_bits < blt_fuse_fingerprint_bits(fpr) ||
		fuse.fingerprint_bits > BLT_FUSE_MAX_FINGERPRINT_BITS)
		return "its fingerprint width is out of range";
	if (fuse.segment_length > BLT_FUSE_MAX_SEGMENT_LENGTH)
		return "its segment length is out of range";
	if (!blt_all_zero(value->meta + BLT_FUSE_AT_PADDING, BLT_FUSE_AT_SEED - BLT_FUSE_AT_PADDING))
		return "its padding is not zero";
	if (keys > 0 && fuse.segments == 0)
		return "it has keys, but no segments";
	if (keys > blt_fuse_slot_count(&fuse))
		return "it has more keys than slots";
	if (keys == 0 && (fuse.segments != 0 || fuse.segment_length != 0 || fuse.seed != 0))
		return "it has no keys, but has segments or a seed";
	return blt_fuse_size(&fuse) == value->size ? NULL : "its segments do not add up to its size";
}

/* Any slots are those of some keys, so only the padding can be wrong. */
static const char *
check_body(const BltValue *value)
{
	BltFuse fuse = blt_fuse_of(value->meta);
	uint64_t bits = blt_fuse_slot_count(&fuse) * fuse.fingerprint_bits;

	if (bits > 0 && blt_load64(value->bytes + value->size - 8) >> ((bits - 1) % 8 + 1) != 0)
		return "its padding is not zero";
	return NULL;
}

const BltReader blt_binary_fuse_reader = {
	.name = "binary_fuse",
	.type = BLT_TYPE_BINARY_FUSE,
	.meta_size = meta_size,
	.check_meta = check_meta,
	.check_body = check_body,
	.probe = blt_fuse_probe,
	.probe_batch = blt_fuse_probe_batch,
	.stats = stats,
};
