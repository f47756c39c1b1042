/* Transposes the stripes of a matrix, and finds the columns that report a key. */
#include "core/sliced/matrix.h"

#include "core/simd.h"

/* A tile is four squares of 64 by 64 bits, one for each quarter of a block, side by side. */
#define TILE_SIDE 64
#define SQUARES 4

typedef uint64_t TileRow __attribute__((vector_size(BLT_BLOCK_BYTES), aligned(BLT_BLOCK_BYTES)));

/* Swaps the two off-diagonal quarters of every square whose side is twice this long. */
BLT_INLINE void
swap_quarters(TileRow *tile, int side, uint64_t low)
{
	for (int corner = 0; corner < TILE_SIDE; corner += 2 * side)
		for (int row = corner; row < corner + side; row++)
		{
			TileRow differing = ((tile[row] >> side) ^ tile[row + side]) & low;

			tile[row + side] ^= differing;
			tile[row] ^= differing << side;
		}
}

BLT_INLINE void
swap_all_quarters(TileRow *tile)
{
	swap_quarters(tile, 32, UINT64_C(0x00000000FFFFFFFF));
	swap_quarters(tile, 16, UINT64_C(0x0000FFFF0000FFFF));
	swap_quarters(tile, 8, UINT64_C(0x00FF00FF00FF00FF));
	swap_quarters(tile, 4, UINT64_C(0x0F0F0F0F0F0F0F0F));
	swap_quarters(tile, 2, UINT64_C(0x3333333333333333));
	swap_quarters(tile, 1, UINT64_C(0x5555555555555555));
}

#if defined(BLT_HAVE_AVX2)
static BLT_TARGET_AVX2 void
avx2_transpose(TileRow *tile)
{
	swap_all_quarters(tile);
}
#endif

/* The compiler turns the same code into the vector instructions that it may assume. */
static void
transpose(TileRow *tile)
{
#if defined(BLT_HAVE_AVX2)
	if (blt_simd_active)
	{
		avx2_transpose(tile);
		return;
	}
#endif
	swap_all_quarters(tile);
}

/* How many of the columns from "first" on fit in a tile. */
static size_t
tile_width(uint32_t width, size_t first)
{
	return width - first < TILE_SIDE ? width - first : TILE_SIDE;
}

/* These copy a tile's part of each slice. They are fast if its size is a constant. */

BLT_INLINE void
store_parts(const TileRow *tile, uint8_t *to, size_t slice_size, size_t size)
{
	for (size_t square = 0; square < SQUARES; square++)
		for (size_t row = 0; row < TILE_SIDE; row++, to += slice_size)
		{
			uint64_t part = BLT_LE64(tile[row][square]);

			memcpy(to, &part, size);
		}
}

BLT_INLINE void
load_parts(TileRow *tile, const uint8_t *from, size_t slice_size, size_t size)
{
	for (size_t square = 0; square < SQUARES; square++)
		for (size_t row = 0; row < TILE_SIDE; row++, from += slice_size)
		{
			uint64_t part = 0;

			memcpy(&part, from, size);
			tile[row][square] = BLT_LE64(part);
		}
}

void
blt_slice_stripe(const uint8_t *blocks, uint32_t width, uint8_t *slices)
{
	const size_t slice_size = blt_slice_size(width);

	for (size_t first = 0; first < width; first += TILE_SIDE)
	{
		const size_t columns = tile_width(width, first);
		TileRow tile[TILE_SIDE];

		memset(tile + columns, 0, (TILE_SIDE - columns) * sizeof(TileRow));
		for (size_t column = 0; column < columns; column++)
			for (size_t square = 0; square < SQUARES; square++)
				tile[column][square] =
					blt_load64(blocks + (first + column) * BLT_BLOCK_BYTES + 8 * square);
		transpose(tile);
		if (columns == TILE_SIDE)
			store_parts(tile, slices + first / 8, slice_size, TILE_SIDE / 8);
		else
			store_parts(tile, slices + first / 8, slice_size, slice_size - first / 8);
	}
}

void
blt_unslice_stripe(const uint8_t *slices, uint32_t width, uint8_t *blocks)
{
	const size_t slice_size = blt_slice_size(width);

	for (size_t first = 0; first < width; first += TILE_SIDE)
	{
		const size_t columns = tile_width(width, first);
		TileRow tile[TILE_SIDE];

		if (columns == TILE_SIDE)
			load_parts(tile, slices + first / 8, slice_size, TILE_SIDE / 8);
		else
			load_parts(tile, slices + first / 8, slice_size, slice_size - first / 8);
		transpose(tile);
		for (size_t column = 0; column < columns; column++)
			for (size_t square = 0; square < SQUARES; square++)
				blt_store64(blocks + (first + column) * BLT_BLOCK_BYTES + 8 * square,
							tile[column][square]);
	}
}

/* Leaves in a set only what the other has too, and returns false if that is nothing. */
static bool
intersect(uint8_t *set, const uint8_t *other, size_t size)
{
	uint64_t any = 0;
	size_t at = 0;

	for (; size - at >= sizeof(any); at += sizeof(any))
	{
		uint64_t both = blt_load64(set + at) & blt_load64(other + at);

		blt_store64(set + at, both);
		any |= both;
	}
	for (; at < size; at++)
		any |= set[at] &= other[at];
	return any != 0;
}

static void
unite(uint8_t *set, const uint8_t *other, size_t size)
{
	size_t at = 0;

	for (; size - at >= sizeof(uint64_t); at += sizeof(uint64_t))
		blt_store64(set + at, blt_load64(set + at) | blt_load64(other + at));
	for (; at < size; at++)
		set[at] |= other[at];
}

/* Each of these leaves the columns that have a cell set, and returns false if none is left. */

static bool
keep_by_slice(const BltMatrix *matrix, BltMatrixRead read, void *source, uint32_t cell,
			  uint8_t *left)
{
	const size_t size = blt_slice_size(matrix->width);
	bool any = false;

	for (size_t done = 0, length; done < size; done += length)
	{
		const uint8_t *bytes;

		length = size - done;
		bytes = read(source, (uint64_t) cell * size + done, &length);
		any |= intersect(left + done, bytes, length);
	}
	return any;
}

static bool
keep_by_blocks(const BltMatrix *matrix, BltMatrixRead read, void *source, uint32_t cell,
			   uint8_t *left)
{
	const uint64_t stripe = (uint64_t) (cell / BLT_BLOCK_BITS) * blt_stripe_size(matrix);
	bool any = false;

	for (size_t column = 0; column < matrix->width;)
	{
		size_t length = (matrix->width - column) * BLT_BLOCK_BYTES;
		const uint8_t *bytes = read(source, stripe + column * BLT_BLOCK_BYTES, &length);

		for (size_t at = cell % BLT_BLOCK_BITS / 8; at < length; at += BLT_BLOCK_BYTES, column++)
		{
			unsigned is_clear = ~bytes[at] >> cell % 8 & 1;

			left[column / 8] &= (uint8_t) ~(is_clear << column % 8);
			any |= left[column / 8] >> column % 8 & 1;
		}
	}
	return any;
}

/* All the cells of a blocked layer lie in one block, which the kernel tests at once. */
static bool
probe_whole_blocks(const BltMatrix *matrix, BltMatrixRead read, void *source, uint64_t hash,
				   uint8_t *hits)
{
	const uint64_t stripe = (uint64_t) blt_block_of(hash, matrix->blocks) * blt_stripe_size(matrix);
	bool any = false;

	for (size_t column = 0; column < matrix->width;)
	{
		size_t length = (matrix->width - column) * BLT_BLOCK_BYTES;
		const uint8_t *bytes = read(source, stripe + column * BLT_BLOCK_BYTES, &length);

		for (size_t at = 0; at < length; at += BLT_BLOCK_BYTES, column++)
			if (blt_block_kernels[blt_simd_active].has(bytes + at, hash))
			{
				hits[column / 8] |= (uint8_t) (1 << column % 8);
				any = true;
			}
	}
	return any;
}

bool
blt_matrix_probe(const BltMatrix *matrix, BltMatrixRead read, void *source, uint64_t hash,
				 uint8_t *hits, uint8_t *scratch)
{
	const BltLayer layer = {
		.blocks = matrix->blocks, .layout = matrix->layout, .probes = matrix->probes};
	const size_t size = blt_slice_size(matrix->width);
	uint32_t cells[BLT_MAX_PROBES];

	BLT_ASSERT(matrix->blocks > 0 && matrix->width > 0 && matrix->probes <= BLT_MAX_PROBES);
	if (!matrix->is_sliced && matrix->layout == BLT_LAYOUT_BLOCKED)
		return probe_whole_blocks(matrix, read, source, hash, hits);

	memset(scratch, 0xFF, size);
	scratch[size - 1] >>= 8 * size - matrix->width;
	blt_layer_cells(&layer, hash, cells);
	for (int i = 0; i < matrix->probes; i++)
		if (!(matrix->is_sliced ? keep_by_slice : keep_by_blocks)(matrix, read, source, cells[i],
																  scratch))
			return false;
	unite(hits, scratch, size);
	return true;
}
