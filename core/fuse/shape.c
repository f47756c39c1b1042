/*
 * How many slots a binary fuse filter gets, and in what segments. The constants are fitted to
 * simulated builds, so that over nine attempts in ten peel, and more where a second one is costly.
 * Only operations that IEEE 754 rounds exactly are used, so every platform gets the same size.
 */
#include "core/fuse/fuse.h"

#include <math.h>

/* Keys for each first slot at which peeling stalls: in three segments, and in a long chain. */
#define THREE_SEGMENT_THRESHOLD 2.455
#define CHAIN_THRESHOLD 0.918

/* As many keys as a segment of the greatest length takes, with its margin. */
#define MOST_KEYS_A_SEGMENT 59000

unsigned
blt_fuse_fingerprint_bits(double fpr)
{
	int exponent;

	frexp(fpr, &exponent);
	return (unsigned) (1 - exponent);
}

/* Loads vary by chance, in proportion to the square root of a segment's length. */
static uint32_t
with_margin(double length, double margin)
{
	return (uint32_t) (length + margin * sqrt(length)) + 1;
}

/*
 * Longer segments need less margin, but the last two hold few keys. The two kinds of waste balance
 * at about 1.5 times the cube root of the keys.
 */
static uint32_t
chain_segments(uint64_t keys)
{
	uint64_t segments = 1;

	while (8 * segments * segments * segments < 27 * keys)
		segments++;
	return (uint32_t) (segments * MOST_KEYS_A_SEGMENT < keys ? keys / MOST_KEYS_A_SEGMENT + 1
															 : segments);
}

/* Up to some 15,000 keys three long segments, which make an xor filter, beat a chain. */
BltFuse
blt_fuse_sized(double fpr, uint64_t keys)
{
	BltFuse three = {.fingerprint_bits = blt_fuse_fingerprint_bits(fpr)};
	BltFuse chain = three;

	BLT_ASSERT(keys <= UINT32_MAX);
	if (keys == 0)
		return three;

	/* The two more are for few keys, of which a pair could easily have the same three slots. */
	three.segments = 1;
	three.segment_length = with_margin((double) keys / THREE_SEGMENT_THRESHOLD, 1) + 2;

	/* A longer chain has more places at which to stall. */
	chain.segments = chain_segments(keys);
	chain.segment_length = with_margin((double) keys / chain.segments / CHAIN_THRESHOLD,
									   fmin(1.5 + chain.segments / 340.0, 3));
	return blt_fuse_slot_count(&three) <= blt_fuse_slot_count(&chain) ? three : chain;
}
