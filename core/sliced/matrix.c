/* Transposes the stripes of a matrix, and finds the columns that report a key. */
#include "core/sliced/matrix.h"

#include "core/simd.h"

/* A tile is four squares of 64 by 64 bits, one for each quarter of a block, side by side. */
#define TILE_SIDE 64
#define SQUARES 4

typedef uint64_t TileRow __attribute__((vector_size(BLT_BLOCK_BYTES)));

/* Swaps the two off-diagonal quarters of each square, then of each quarter, and so on. */
static void
transpose(TileRow *tile)
{
	uint64_t low = UINT32_MAX;

	for (int side = TILE_SIDE / 2; side > 0; side /= 2, low ^= low << side)
		for (int corner = 0; corner < TILE_SIDE; corner += 2 * side)
			for (int row = corner; row < corner + side; row++)
			{
				TileRow differing = ((tile[row] >> side) ^ tile[row + side]) & low;

				tile[row + side] ^= differing;
				tile[row] ^= differing << side;
			}
}

/* How many of the columns from "first" on fit in a tile. */
static size_t
tile_width(uint32_t width, size_t first)
{
	return width - first < TILE_SIDE ? width - first : TILE_SIDE;
}

/* Copies a tile's part of a slice. All but the last have a size that the compiler knows. */
BLT_INLINE void
copy_part(void *to, const void *from, size_t columns)
{
	if (columns == TILE_SIDE)
		memcpy(to, from, TILE_SIDE / 8);
	else
		memcpy(to, from, blt_slice_size((uint32_t) columns));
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
		for (size_t bit = 0; bit < BLT_BLOCK_BITS; bit++)
		{
			uint64_t part = BLT_LE64(tile[bit % TILE_SIDE][bit / TILE_SIDE]);

			copy_part(slices + bit * slice_size + first / 8, &part, columns);
		}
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

		for (size_t bit = 0; bit < BLT_BLOCK_BITS; bit++)
		{
			uint64_t part = 0;

			copy_part(&part, slices + bit * slice_size + first / 8, columns);
			tile[bit % TILE_SIDE][bit / TILE_SIDE] = BLT_LE64(part);
		}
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
