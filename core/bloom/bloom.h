/* The Bloom filter: layers of bits, any of which may hold a key. */
#ifndef BLT_BLOOM_H
#define BLT_BLOOM_H

#include "core/bloom/layers.h"

extern const BltReader blt_bloom_reader;
extern const BltFilterType blt_bloom_type;

/* Fills an empty buffer with one layer of Parquet's blocks; size is a positive multiple of 32. */
extern BltStatus blt_bloom_from_blocks(BltBuffer *body, const uint8_t *blocks, size_t size);

/* Fills an empty buffer with the intersection of two values in memory, of the same geometry. */
extern BltStatus blt_bloom_intersect(BltBuffer *body, const BltValue *a, const BltValue *b);

/* For the other files of this type. */
extern bool blt_bloom_probe_from(BltValue *value, size_t first_layer, uint64_t hash);
extern void blt_bloom_probe_layers(const BltValue *value, size_t layers, const uint64_t *hashes,
								   size_t count, bool *found);
extern BltStatus blt_bloom_add_hashes(BltBuffer *body, const uint64_t *hashes, size_t count,
									  bool *added);
extern BltStatus blt_bloom_merge(BltBuffer *body, const BltValue *values, size_t count);

/* Tallies a layer's bits, and writes its entry. */
extern void blt_bloom_finish_layer(BltBuffer *body, size_t index, BltLayer *layer);

#endif
