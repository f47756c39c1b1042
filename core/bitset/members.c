/* Lists the members of a set by walking its segments. */
#include "core/bitset/members.h"

BltMembers
blt_bitset_members(BltValue *set)
{
	return (BltMembers){.segment = blt_first_segment(set), .word = BLT_FIRST_WORD - 1};
}

/* Returns false at the end. */
static bool
next_word(BltMembers *members)
{
	BltSegmentCursor *segment = &members->segment;
	int64_t word = members->word + 1;

	if (word >= segment->end)
		blt_next_segment(segment);
	if (segment->first == BLT_END_WORD)
		return false;
	members->word = word > segment->first ? word : segment->first;
	members->bits = segment->words == NULL
						? UINT64_MAX
						: blt_load64(segment->words + 8 * (members->word - segment->first));
	return true;
}

size_t
blt_next_members(BltMembers *members, int64_t *ids, size_t room)
{
	size_t count = 0;

	while (count < room && (members->bits != 0 || next_word(members)))
	{
		int64_t first_id = members->word * 64;
		uint64_t bits = members->bits;

		for (; bits != 0 && count < room; bits &= bits - 1)
			ids[count++] = first_id + __builtin_ctzll(bits);
		members->bits = bits;
	}
	return count;
}
