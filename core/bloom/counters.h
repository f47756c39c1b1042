/* The counting Bloom filter: one layer, with a 4-bit counter where a Bloom filter has a bit. */
#ifndef BLT_BLOOM_COUNTERS_H
#define BLT_BLOOM_COUNTERS_H

#include "core/bloom/layers.h"

/* A counter that gets here has lost count, so it never moves again. */
#define BLT_COUNTER_CEILING 15

extern const BltReader blt_counting_bloom_reader;
extern const BltFilterType blt_counting_bloom_type;

/* Fills an empty buffer with the Bloom filter of the same keys as a value in memory. */
extern BltStatus blt_counters_to_bloom(BltBuffer *body, const BltValue *value);

#endif
