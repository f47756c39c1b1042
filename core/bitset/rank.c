/* Goes from an id to its position among the members, and back, starting at the nearest mark. */
#include "core/bitset/cursor.h"
#include "core/bitset/word_stats.h"

typedef struct Mark
{
	int64_t key;
	uint64_t members; /* before that chunk */
} Mark;

/* The last mark that is past neither the key nor the position; failing that, the set's start. */
static Mark
find_mark(BltValue *set, int64_t key, uint64_t position)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	uint64_t start = blt_unmarked_size(meta.is_format2, meta.segments, meta.data_size);
	Mark found = {BLT_FIRST_KEY, 0};

	for (size_t low = 0, high = (set->size - start) / BLT_MARK_BYTES; low < high;)
	{
		size_t middle = (low + high) / 2;
		const uint8_t *at = blt_read(set, start + middle * BLT_MARK_BYTES, BLT_MARK_BYTES);
		Mark mark = {blt_key_of((int64_t) blt_load64(at)), blt_load64(at + 8)};

		if (mark.key <= key && mark.members <= position)
		{
			found = mark;
			low = middle + 1;
		}
		else
			high = middle;
	}
	return found;
}

static uint64_t
count_below_in_chunk(BltChunk chunk, uint32_t id)
{
	uint64_t members = 0;

	if (chunk.form != BLT_CHUNK_OF_WORDS)
	{
		for (size_t i = 0; i < chunk.count && blt_chunk_item(&chunk, i).low < id; i++)
			members +=
				blt_lesser(blt_chunk_item(&chunk, i).high + 1, id) - blt_chunk_item(&chunk, i).low;
		return members;
	}
	if (id / 64 < chunk.first_word)
		return 0;
	if (id / 64 < chunk.first_word + chunk.count)
	{
		chunk.count = id / 64 - chunk.first_word;
		members = __builtin_popcountll(blt_load64(chunk.data + 8 * (size_t) chunk.count) &
									   (blt_bit_of(id) - 1));
	}
	return members + blt_chunk_members(&chunk);
}

uint64_t
blt_bitset_count_below(BltValue *set, int64_t id)
{
	int64_t key = blt_key_of(id);
	Mark mark = find_mark(set, key, UINT64_MAX);
	uint64_t members = mark.members;
	BltCursor cursor;
	const BltChunk *chunk = &cursor.chunk;

	for (blt_cursor_open(&cursor, set, mark.key); chunk->end <= key; blt_cursor_next(&cursor))
		members += blt_chunk_members(chunk);
	if (chunk->key > key)
		return members;
	if (chunk->form == BLT_CHUNK_FULL)
		return members + ((uint64_t) id - (uint64_t) chunk->key * BLT_CHUNK_IDS);
	return members + count_below_in_chunk(*chunk, (uint16_t) id);
}

/* For a position that the chunk has. Gives the member's distance from the chunk's first id. */
static uint64_t
select_in_chunk(const BltChunk *chunk, uint64_t position)
{
	if (chunk->form == BLT_CHUNK_FULL)
		return position;
	if (chunk->form == BLT_CHUNK_OF_IDS)
		return blt_id_at(chunk->data, position);
	for (size_t i = 0; chunk->form == BLT_CHUNK_OF_RANGES; i++)
	{
		BltRange range = blt_range_at(chunk->data, i);

		if (position <= range.high - range.low)
			return range.low + position;
		position -= range.high - range.low + 1;
	}
	for (size_t word = 0, step = BLT_STATS_WORDS;;)
	{
		const uint8_t *words = chunk->data + 8 * word;
		uint64_t members =
			blt_word_stats(words, blt_lesser((int64_t) step, (int64_t) (chunk->count - word)))
				.members;
		uint64_t bits = blt_load64(words);

		if (members <= position)
		{
			position -= members;
			word += step;
		}
		else if (step > 1)
			step /= 8;
		else
		{
			while (position-- > 0)
				bits &= bits - 1;
			return (chunk->first_word + word) * 64 + __builtin_ctzll(bits);
		}
	}
}

int64_t
blt_bitset_select(BltValue *set, uint64_t position)
{
	Mark mark = find_mark(set, BLT_END_KEY, position);
	BltCursor cursor;
	const BltChunk *chunk = &cursor.chunk;

	position -= mark.members;
	for (blt_cursor_open(&cursor, set, mark.key); !blt_cursor_at_end(&cursor);
		 blt_cursor_next(&cursor))
	{
		uint64_t members = blt_chunk_members(chunk);

		/* All 2^64 ids count as zero. */
		if (position < members || (members == 0 && chunk->form == BLT_CHUNK_FULL))
			return (int64_t) ((uint64_t) chunk->key * BLT_CHUNK_IDS +
							  select_in_chunk(chunk, position));
		position -= members;
	}
	if (set->fault == NULL)
		set->fault = BLT_BAD_COUNT;
	return 0;
}
