/* The members of a set, ascending, a few at a time or a range at a time. */
#ifndef BLT_BITSET_MEMBERS_H
#define BLT_BITSET_MEMBERS_H

#include "core/bitset/cursor.h"

typedef struct BltMembers
{
	BltCursor cursor;
	uint32_t item; /* the next word, id or range of the cursor's chunk */

	/* What is left of the item before that: bits of a word that begins at "low", or a range. */
	uint64_t bits;
	bool in_range;
	int64_t low;
	int64_t high;
} BltMembers;

/*
 * Starts at the first member from "from" on. Neither the set nor this struct may move afterwards.
 */
extern void blt_members_open(BltMembers *members, BltValue *set, int64_t from);

/* Returns how many it gave: fewer than there is room for only at the end. */
extern size_t blt_next_members(BltMembers *members, int64_t *ids, size_t room);

/* Gives the next longest range of members, with both ends included. Returns false at the end. */
extern bool blt_next_range(BltMembers *members, int64_t *low, int64_t *high);

#endif
