/* Lists a set's members, one by one or as ranges. */
#include "core/bitset/members.h"

#include "core/bitset/word_stats.h"

/* Makes sure that some member is at hand. Returns false at the end. */
BLT_INLINE bool
fill(BltMembers *members)
{
	const BltChunk *chunk = &members->cursor.chunk;

	while (members->bits == 0 && !members->in_range)
	{
		uint32_t item = members->item++;
		BltRange range = {0, UINT16_MAX};

		if (blt_cursor_at_end(&members->cursor))
			return false;
		if (item >= (chunk->form == BLT_CHUNK_FULL ? 1 : chunk->count))
		{
			blt_cursor_next(&members->cursor);
			members->item = 0;
		}
		else if (chunk->form == BLT_CHUNK_OF_WORDS)
		{
			members->bits = blt_load64(chunk->data + 8 * (size_t) item);
			members->low = (chunk->key * BLT_CHUNK_WORDS + chunk->first_word + item) * 64;
		}
		else
		{
			if (chunk->form != BLT_CHUNK_FULL)
				range = blt_chunk_item(chunk, item);
			members->low = chunk->key * BLT_CHUNK_IDS + range.low;
			members->high = (chunk->end - 1) * BLT_CHUNK_IDS + range.high;
			members->in_range = true;
		}
	}
	return true;
}

void
blt_members_open(BltMembers *members, BltValue *set, int64_t from)
{
	blt_cursor_open(&members->cursor, set, blt_key_of(from));
	members->item = 0;
	members->bits = 0;
	members->in_range = false;
	while (fill(members) && members->low < from)
	{
		if (members->in_range)
		{
			members->in_range = members->high >= from;
			members->low = from;
		}
		else if (blt_word_of(members->low) < blt_word_of(from))
			members->bits = 0;
		else
		{
			members->bits &= -blt_bit_of(from);
			return;
		}
	}
}

size_t
blt_next_members(BltMembers *members, int64_t *ids, size_t room)
{
	const BltChunk *chunk = &members->cursor.chunk;
	size_t count = 0;

	while (count < room && fill(members))
	{
		int64_t low = members->low;
		uint64_t bits = members->bits;

		for (; bits != 0 && count < room; bits &= bits - 1)
			ids[count++] = low + __builtin_ctzll(bits);
		members->bits = bits;
		if (!members->in_range)
			continue;

		for (int64_t high = members->high; low < high && count < room; low++)
			ids[count++] = low;
		members->low = low;
		members->in_range = count == room;
		if (count < room)
			ids[count++] = low;

		/* The ids of a list need not go through the state one by one. */
		if (chunk->form == BLT_CHUNK_OF_IDS)
			for (; members->item < chunk->count && count < room; members->item++)
				ids[count++] = chunk->key * BLT_CHUNK_IDS + blt_id_at(chunk->data, members->item);
	}
	return count;
}

BLT_INLINE int64_t
next_member(const BltMembers *members)
{
	return members->low + (members->in_range ? 0 : __builtin_ctzll(members->bits));
}

/* Takes the stretch of members at hand, and gives its last. */
BLT_INLINE int64_t
take_stretch(BltMembers *members)
{
	uint64_t stretch = blt_lowest_stretch(members->bits);

	members->in_range = false;
	members->bits &= ~stretch;
	return stretch == 0 ? members->high : members->low + (63 - __builtin_clzll(stretch));
}

bool
blt_next_range(BltMembers *members, int64_t *low, int64_t *high)
{
	if (!fill(members))
		return false;
	*low = next_member(members);
	do
		*high = take_stretch(members);
	while (*high < INT64_MAX && fill(members) && next_member(members) == *high + 1);
	return true;
}
