/*
 * The layer directory of bloom and counting_bloom. A layer is an array of cells: bits in the one,
 * 4-bit counters in the other, at the same positions.
 */
#ifndef BLT_BLOOM_LAYERS_H
#define BLT_BLOOM_LAYERS_H

#include "core/bloom/blocks.h"
#include "core/filter.h"
#include "core/hash.h"

/* A probe reads every layer, and by now their rates have added up to little use. */
#define BLT_MAX_LAYERS 1024
#define BLT_MAX_PROBES 64
#define BLT_MAX_GENERATION 64

/* Offsets in the body, and in a directory entry. */
enum
{
	BLT_AT_LAYER_COUNT = 0,
	BLT_AT_CELL_BITS = 4,
	BLT_AT_DIRECTORY = 8,

	BLT_LAYER_OFFSET = 0,
	BLT_LAYER_BLOCKS = 4,
	BLT_LAYER_LAYOUT = 8,
	BLT_LAYER_PROBES = 9,
	BLT_LAYER_GENERATION = 10,
	BLT_LAYER_FIXED = 11,
	BLT_LAYER_SET_BITS = 12,
	BLT_LAYER_PATTERNS = 16,
	BLT_LAYER_FPR = 24,
	BLT_LAYER_CAPACITY = 32,
	BLT_LAYER_ENTRY_BYTES = 40
};

typedef struct BltLayer
{
	uint64_t offset; /* in the body */
	uint64_t size;	 /* in bytes */
	uint32_t blocks;
	uint8_t layout;
	uint8_t probes;
	uint8_t generation; /* zero if built; one more than the layer before if opened by growth */
	uint8_t fixed;		/* built with a given capacity, so that union ORs it with its like */
	BltTally tally;		/* of the cells that are not zero; patterns is zero if classic */
	double fpr;			/* the target of the filter, of which a grown layer takes a share */
	uint64_t capacity;
} BltLayer;

BLT_INLINE uint32_t
blt_layer_count(const BltValue *value)
{
	return blt_load32(value->meta + BLT_AT_LAYER_COUNT);
}

/* Inline, so that a probe loads only the fields that it uses. */
BLT_INLINE BltLayer
blt_layer(const BltValue *value, size_t index)
{
	const uint8_t *entry = value->meta + BLT_AT_DIRECTORY + index * BLT_LAYER_ENTRY_BYTES;
	uint32_t blocks = blt_load32(entry + BLT_LAYER_BLOCKS);

	return (BltLayer){
		.offset = blt_load32(entry + BLT_LAYER_OFFSET),
		.size = (uint64_t) blocks * BLT_BLOCK_BYTES * value->meta[BLT_AT_CELL_BITS],
		.blocks = blocks,
		.layout = entry[BLT_LAYER_LAYOUT],
		.probes = entry[BLT_LAYER_PROBES],
		.generation = entry[BLT_LAYER_GENERATION],
		.fixed = entry[BLT_LAYER_FIXED],
		.tally = {blt_load32(entry + BLT_LAYER_SET_BITS), blt_load64(entry + BLT_LAYER_PATTERNS)},
		.fpr = blt_load_double(entry + BLT_LAYER_FPR),
		.capacity = blt_load64(entry + BLT_LAYER_CAPACITY)};
}

BLT_INLINE BltLayer
blt_only_layer(const BltBuffer *body)
{
	BltValue value = {.meta = body->bytes};

	return blt_layer(&value, 0);
}

/* The classic layout's cell for one probe. Multiply the hash by BLT_GOLDEN for the next. */
BLT_INLINE uint32_t
blt_classic_cell(const BltLayer *layer, uint64_t hash)
{
	return blt_scale(hash, layer->blocks * BLT_BLOCK_BITS);
}

/* Writes the key's layer->probes cells. In the classic layout one can come twice. */
extern void blt_layer_cells(const BltLayer *layer, uint64_t hash, uint32_t *cells);

extern uint64_t blt_directory_size(uint64_t layers);

/* The body's size if it were one layer of this shape. */
extern uint64_t blt_one_layer_size(const BltShape *shape, unsigned cell_bits);

/* An empty layer. Check blt_one_layer_size against the limit first: the block count is 32 bits. */
extern BltLayer blt_shaped_layer(const BltShape *shape);

/* Makes an empty buffer a body with one layer like this one, and its cells zero. */
extern BltStatus blt_start_with_layer(BltBuffer *body, BltLayer *layer, unsigned cell_bits);
extern BltStatus blt_start_with_shape(BltBuffer *body, const BltShape *shape, unsigned cell_bits);

extern void blt_write_layer_count(BltBuffer *body, size_t layers, unsigned cell_bits);
extern void blt_write_layer(BltBuffer *body, size_t index, const BltLayer *layer);

/* The tally of a layer's cells, given as one bit each. */
extern BltTally blt_tally_bits(const BltLayer *layer, const uint8_t *bits, size_t blocks);

/* Orders layers by all that describes them but their place and their contents. */
extern int blt_compare_descriptions(const BltLayer *a, const BltLayer *b);

/* Are both of one layer, in which every key has the same cells? */
extern bool blt_same_geometry(const BltValue *a, const BltValue *b);

extern double blt_layer_rate(const BltLayer *layer);

/* Operations of BltReader and BltFilterType that the two types share. */
extern uint64_t blt_layers_meta_size(const uint8_t *body);
extern const char *blt_layers_check_meta(const BltValue *value, unsigned cell_bits,
										 uint32_t most_layers);
extern void blt_layers_stats(const BltValue *value, BltStats *stats);
extern BltLayout blt_layers_layout(const BltValue *value);

#endif
