/*
 * Writes a set as a portable Roaring bitmap. A header depends on all its containers, so one cursor
 * goes ahead to measure a bucket, and a second follows to write it.
 */
#include "core/bitset/cursor.h"
#include "core/bitset/id_lists.h"
#include "core/bitset/roaring.h"

/* The least that a full chunk takes: one run, its description, and its share of a header. */
#define FULL_CONTAINER_BYTES 13

typedef struct Container
{
	BltChunk chunk;
	BltChunkForm form; /* to be written */
	uint32_t members;
	size_t size;
} Container;

typedef struct Output
{
	BltBuffer *out;
	BltCursor ahead;
	BltCursor behind;
} Output;

/*
 * Moves on to the next chunk that has a member, and chooses its form as CRoaring does. False at the
 * key "end".
 */
static bool
find_container(BltCursor *cursor, int64_t end, Container *container)
{
	for (; cursor->chunk.key < end; blt_cursor_next(cursor))
	{
		BltChunk chunk = cursor->chunk.form == BLT_CHUNK_FULL
							 ? blt_whole_range_chunk(cursor->chunk.key)
							 : cursor->chunk;
		uint32_t members = blt_chunk_members(&chunk);
		bool is_array = members <= BLT_ROARING_MAX_ARRAY;
		size_t plain = is_array ? BLT_ID_BYTES * members : BLT_CHUNK_BYTES;
		size_t runs =
			2 + BLT_RANGE_BYTES * (size_t) blt_chunk_count_ranges(&chunk, plain / BLT_RANGE_BYTES);

		if (chunk.form != BLT_CHUNK_OF_WORDS && blt_list_stats(&chunk).out_of_order)
			cursor->set->fault = BLT_BAD_LIST;
		else if (members > 0)
		{
			*container = runs <= plain
							 ? (Container){chunk, BLT_CHUNK_OF_RANGES, members, runs}
							 : (Container){chunk, is_array ? BLT_CHUNK_OF_IDS : BLT_CHUNK_OF_WORDS,
										   members, plain};
			return true;
		}
	}
	return false;
}

static void
write_container(const Container *container, uint8_t *place)
{
	uint8_t room[BLT_CHUNK_BYTES + BLT_CHUNK_SLACK];
	const BltChunk *chunk = &container->chunk;

	if (container->form == BLT_CHUNK_OF_RANGES)
	{
		blt_store16(place, container->size / BLT_RANGE_BYTES);
		memcpy(place + 2, blt_chunk_as_ranges(chunk, room).data, container->size - 2);
	}
	else if (container->form == BLT_CHUNK_OF_IDS)
		memcpy(place, blt_chunk_as_ids(chunk, room).data, container->size);
	else
		memcpy(place, blt_chunk_as_words(chunk, 0, BLT_CHUNK_WORDS, room).data, container->size);
}

/* Appends the 32-bit bitmap of the chunks before the key "end". */
static BltStatus
write_bitmap(Output *output, int64_t end)
{
	size_t start = output->out->size;
	size_t count = 0;
	size_t size = 0;
	bool has_runs = false;
	Container container;
	BltRoaringLayout layout;
	uint8_t *bitmap;

	for (; find_container(&output->ahead, end, &container); count++)
	{
		size += container.size;
		has_runs |= container.form == BLT_CHUNK_OF_RANGES;
		blt_cursor_seek(&output->ahead, container.chunk.end);
	}
	layout = blt_roaring_layout(count, has_runs);
	if (blt_resize(output->out, (uint64_t) start + layout.containers + size) != BLT_OK)
		return BLT_TOO_BIG;

	bitmap = output->out->bytes + start;
	if (has_runs)
		blt_store32(bitmap, BLT_ROARING_RUN_COOKIE | (count - 1) << 16);
	else
		blt_store64(bitmap, BLT_ROARING_COOKIE | (uint64_t) count << 32);
	for (size_t i = 0, at = layout.containers; find_container(&output->behind, end, &container);
		 i++)
	{
		if (container.form == BLT_CHUNK_OF_RANGES)
			bitmap[4 + i / 8] |= 1 << i % 8;
		blt_store16(bitmap + layout.descriptions + 4 * i, (uint16_t) container.chunk.key);
		blt_store16(bitmap + layout.descriptions + 4 * i + 2, container.members - 1);
		if (layout.offsets < layout.containers)
			blt_store32(bitmap + layout.offsets + 4 * i, at);
		write_container(&container, bitmap + at);
		at += container.size;
		blt_cursor_seek(&output->behind, container.chunk.end);
	}
	return BLT_OK;
}

static void
open_cursors(Output *output, BltValue *set, int64_t key)
{
	blt_cursor_open(&output->ahead, set, key);
	blt_cursor_open(&output->behind, set, key);
}

/* Appends the buckets from one key to another, and adds their number to the count. */
static BltStatus
write_buckets(Output *output, BltValue *set, int64_t first, int64_t end, uint64_t *count)
{
	BltBuffer *out = output->out;

	for (open_cursors(output, set, first); output->ahead.chunk.key < end; ++*count)
	{
		int64_t bucket = output->ahead.chunk.key >> 16;

		if (blt_resize(out, (uint64_t) out->size + BLT_ROARING_KEY_BYTES) != BLT_OK)
			return BLT_TOO_BIG;
		blt_store32(out->bytes + out->size - BLT_ROARING_KEY_BYTES, (uint32_t) bucket);
		if (write_bitmap(output, (bucket + 1) * BLT_ROARING_BUCKET_CHUNKS) != BLT_OK)
			return BLT_TOO_BIG;
	}
	return BLT_OK;
}

BltStatus
blt_bitset_to_roaring(BltValue *set, BltRoaringWidth width, BltBuffer *out)
{
	size_t start = out->size;
	uint64_t count = 0;
	Output output;

	output.out = out;
	if (width == BLT_ROARING_32)
	{
		open_cursors(&output, set, 0);
		return write_bitmap(&output, BLT_ROARING_BUCKET_CHUNKS);
	}

	/* A long run is refused by its count, before any of it is written. */
	if (!blt_bitset_at_most(set, (uint64_t) out->limit / FULL_CONTAINER_BYTES * BLT_CHUNK_IDS) ||
		blt_resize(out, (uint64_t) start + BLT_ROARING_COUNT_BYTES) != BLT_OK ||
		write_buckets(&output, set, 0, BLT_END_KEY, &count) != BLT_OK ||
		write_buckets(&output, set, BLT_FIRST_KEY, 0, &count) != BLT_OK)
		return BLT_TOO_BIG;
	blt_store64(out->bytes + start, count);
	return BLT_OK;
}
