/* Sorted arrays of distinct entries: making, searching, uniting and subtracting them. */
#ifndef BLT_POSTINGS_SORTED_H
#define BLT_POSTINGS_SORTED_H

#include "core/postings/entry.h"

/* Some consecutive bits of an entry, by which a radix sort divides entries in order. */
typedef struct BltDigit
{
	bool of_tid;
	unsigned shift;
	uint32_t mask;
} BltDigit;

/* The highest digit of this width in which entries differ, given every bit in which they do. */
extern BltDigit blt_leading_digit(BltEntry differing, unsigned width);

BLT_INLINE uint32_t
blt_digit_of(BltDigit digit, BltEntry entry)
{
	return (uint32_t) ((digit.of_tid ? entry.tid : entry.prefix) >> digit.shift) & digit.mask;
}

/* Sorts in place, drops repeats, and returns how many are left. Scratch is as long as entries. */
extern size_t blt_entries_sort(BltEntry *entries, BltEntry *scratch, uint32_t count);

/* How many entries are less than the bound. */
extern size_t blt_entries_below(const BltEntry *entries, size_t count, BltEntry bound);

/* Both return the length of the result, which must overlap neither input. */
extern size_t blt_entries_unite(const BltEntry *a, size_t a_count, const BltEntry *b,
								size_t b_count, BltEntry *result);
extern size_t blt_entries_subtract(const BltEntry *a, size_t a_count, const BltEntry *b,
								   size_t b_count, BltEntry *result);

#endif
