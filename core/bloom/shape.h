/* The size that a rate and a capacity give. It is part of the format, so it uses integers only. */
#ifndef BLT_BLOOM_SHAPE_H
#define BLT_BLOOM_SHAPE_H

#include "core/filter.h"

typedef struct BltGeometry
{
	BltLayout layout;
	uint8_t probes;	 /* bits set for each key */
	uint64_t blocks; /* of 256 bits; classic filters too come in whole blocks */
} BltGeometry;

/* A rate below BLT_MIN_FPR, as a grown layer may have, always gives the classic layout. */
extern BltGeometry blt_bloom_geometry(double fpr, uint64_t capacity, BltLayout layout);

/* About how many keys this many blocks hold at a rate, in the blocked layout; at least one. */
extern uint64_t blt_blocked_capacity(double fpr, uint64_t blocks);

#endif
