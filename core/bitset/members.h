/* The members of a set, ascending, a few at a time. */
#ifndef BLT_BITSET_MEMBERS_H
#define BLT_BITSET_MEMBERS_H

#include "core/bitset/segments.h"

typedef struct BltMembers
{
	BltSegmentCursor segment;
	int64_t word;
	uint64_t bits; /* those of the word that are still to come */
} BltMembers;

/* The set must stay in place for as long as its members are read. */
extern BltMembers blt_bitset_members(BltValue *set);

/* Returns how many it gave: fewer than there is room for only at the end. */
extern size_t blt_next_members(BltMembers *members, int64_t *ids, size_t room);

#endif
