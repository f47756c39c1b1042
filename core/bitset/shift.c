/*
 * Moves every member by the same distance. That splits each chunk over two keys. Its upper part
 * waits for the lower part of the next chunk, which may have the same key.
 */
#include "core/bitset/cursor.h"
#include "core/bitset/writer.h"

typedef struct Shift
{
	BltWriter writer;
	BltChunk waiting;
	bool in_order;
	uint8_t parts[2][2 * BLT_CHUNK_BYTES + 8]; /* in turn, so that the waiting part stays */
	BltChunkRoom room;
} Shift;

/* The parts share one room, in which the upper follows the lower. */
static void
split_words(const BltChunk *chunk, uint32_t by, uint8_t *room, BltChunk *lower, BltChunk *upper)
{
	uint32_t first = chunk->first_word + by / 64;
	uint32_t end = first + chunk->count + 1;
	uint32_t middle = blt_lesser(blt_greater(first, BLT_CHUNK_WORDS), end);
	uint64_t carry = 0;

	for (size_t i = 0; i <= chunk->count; i++)
	{
		uint64_t word = i < chunk->count ? blt_load64(chunk->data + 8 * i) : 0;

		blt_store64(room + 8 * i, word << by % 64 | carry);
		carry = word >> 1 >> (63 - by % 64);
	}
	*lower = blt_words_chunk(0, first % BLT_CHUNK_WORDS, room, middle - first);
	*upper = blt_words_chunk(0, middle % BLT_CHUNK_WORDS, room + 8 * (size_t) (middle - first),
							 end - middle);
}

/* The upper part is in the second half of the room. */
static void
split_list(const BltChunk *list, uint32_t by, uint8_t *room, BltChunk *lower, BltChunk *upper)
{
	size_t size = list->form == BLT_CHUNK_OF_IDS ? BLT_ID_BYTES : BLT_RANGE_BYTES;
	uint8_t *upper_room = room + BLT_CHUNK_BYTES + BLT_RANGE_BYTES;

	*lower = blt_chunk(0, list->form, room, 0);
	*upper = blt_chunk(0, list->form, upper_room, 0);
	for (size_t i = 0; i < list->count; i++)
	{
		uint32_t low = blt_chunk_item(list, i).low + by;
		uint32_t high = blt_chunk_item(list, i).high + by;

		/* An id is stored as a range of one, whose length the next id overwrites. */
		if (low < BLT_CHUNK_IDS)
			blt_store_range(room + size * lower->count++, 0, low, blt_lesser(high, UINT16_MAX));
		if (high >= BLT_CHUNK_IDS)
			blt_store_range(upper_room + size * upper->count++, 0,
							blt_greater(low, BLT_CHUNK_IDS) - BLT_CHUNK_IDS, high - BLT_CHUNK_IDS);
	}
}

/* Only damage can take a member beyond the ends of bigint. */
static void
put_part(Shift *shift, const BltChunk *part)
{
	if (part->key >= BLT_FIRST_KEY && part->end <= BLT_END_KEY)
		shift->in_order &= blt_writer_put(&shift->writer, part);
	else
		shift->in_order &= blt_chunk_members(part) == 0;
}

static void
put_waiting(Shift *shift)
{
	put_part(shift, &shift->waiting);
	shift->waiting.count = 0;
}

/* Takes a chunk, or the ends of a stretch of full ones, to its place "keys" further on. */
static void
shift_chunk(Shift *shift, const BltChunk *chunk, int64_t keys, uint32_t by, uint8_t *room)
{
	BltChunk whole = blt_whole_range_chunk(chunk->key);
	BltChunk between = blt_full_chunks(chunk->key + keys + 1, chunk->end + keys);
	BltChunk lower;
	BltChunk upper;

	if (chunk->form == BLT_CHUNK_OF_WORDS)
		split_words(chunk, by, room, &lower, &upper);
	else
		split_list(chunk->form == BLT_CHUNK_FULL ? &whole : chunk, by, room, &lower, &upper);
	lower.key = chunk->key + keys;
	lower.end = lower.key + 1;
	upper.key = chunk->end + keys;
	upper.end = upper.key + 1;

	if (shift->waiting.key == lower.key && shift->waiting.count > 0 && lower.count > 0)
		shift->waiting =
			blt_combine_chunks(BLT_BITSET_UNION, &shift->waiting, &lower, &shift->room);
	else
	{
		put_waiting(shift);
		shift->waiting = lower;
	}
	put_waiting(shift);
	if (between.key < between.end)
		put_part(shift, &between);
	shift->waiting = upper;
}

BltStatus
blt_bitset_shift(BltValue *set, int64_t by, BltBuffer *out)
{
	Shift shift;
	BltCursor cursor;
	int turn = 0;

	blt_writer_begin(&shift.writer, out, set->size + set->size / 16);
	shift.waiting = blt_chunk(0, BLT_CHUNK_OF_IDS, NULL, 0);
	shift.in_order = true;
	for (blt_cursor_open(&cursor, set, BLT_FIRST_KEY); !blt_cursor_at_end(&cursor);
		 blt_cursor_next(&cursor))
		shift_chunk(&shift, &cursor.chunk, blt_key_of(by), (uint16_t) by, shift.parts[turn ^= 1]);
	put_waiting(&shift);
	if (!shift.in_order)
		set->fault = BLT_BAD_LIST;
	return blt_writer_finish(&shift.writer);
}
