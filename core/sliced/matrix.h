/*
 * A matrix: Bloom layers of one shape, stored so that what a key needs of all of them lies
 * together. Each layer is a column. Stripe j has block j of every column, either one after another
 * or, in a sliced matrix, as 256 slices that each have one bit of every column.
 */
#ifndef BLT_SLICED_MATRIX_H
#define BLT_SLICED_MATRIX_H

#include "core/bloom/layers.h"

typedef struct BltMatrix
{
	uint32_t blocks; /* of each column */
	uint32_t width;	 /* the number of columns */
	uint8_t layout;	 /* BLT_LAYOUT_BLOCKED or BLT_LAYOUT_CLASSIC */
	uint8_t probes;
	bool is_sliced;
} BltMatrix;

/* The bytes of a set of columns, such as a slice. */
BLT_INLINE size_t
blt_slice_size(uint32_t width)
{
	return ((size_t) width + 7) / 8;
}

BLT_INLINE size_t
blt_stripe_size(const BltMatrix *matrix)
{
	return matrix->is_sliced ? BLT_BLOCK_BITS * blt_slice_size(matrix->width)
							 : (size_t) BLT_BLOCK_BYTES * matrix->width;
}

BLT_INLINE uint64_t
blt_matrix_size(const BltMatrix *matrix)
{
	return (uint64_t) matrix->blocks * blt_stripe_size(matrix);
}

/* These turn a stripe of so many blocks into one of slices, and back. */
extern void blt_slice_stripe(const uint8_t *blocks, uint32_t width, uint8_t *slices);
extern void blt_unslice_stripe(const uint8_t *slices, uint32_t width, uint8_t *blocks);

/*
 * Gives bytes of a matrix, good until the next call. It may lower *length, so that they end at a
 * multiple of BLT_BLOCK_BYTES from the matrix's start.
 */
typedef const uint8_t *(*BltMatrixRead)(void *source, uint64_t offset, size_t *length);

/*
 * Adds the columns that report a key to the set "hits", and returns false if there are none. That
 * and "scratch" each have the size of a slice.
 */
extern bool blt_matrix_probe(const BltMatrix *matrix, BltMatrixRead read, void *source,
							 uint64_t hash, uint8_t *hits, uint8_t *scratch);

#endif
