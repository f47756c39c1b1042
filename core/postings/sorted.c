/*
 * Sorted arrays of entries. The sort is a radix sort from the most significant digit. Hashes are
 * uniform, so one or two passes leave groups small enough for insertion. A key that is in many rows
 * only takes further passes, over the digits of its TIDs.
 */
#include "core/postings/sorted.h"

#include "core/host.h"

#define INSERTION_LIMIT 24
#define WIDEST_DIGIT 12
#define YIELD_ENTRIES 65536

BltDigit
blt_leading_digit(BltEntry differing, unsigned width)
{
	bool of_tid = differing.prefix == 0;
	unsigned length = blt_bit_length(of_tid ? differing.tid : differing.prefix);

	if (width > length)
		width = length;
	return (BltDigit){of_tid, length - width, (UINT32_C(1) << width) - 1};
}

/* Sorts a few entries while it copies them. "to" may be "from". */
static void
insertion_sort(const BltEntry *from, BltEntry *to, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
	{
		BltEntry entry = from[i];
		uint32_t at = i;

		for (; at > 0 && blt_entry_less(entry, to[at - 1]); at--)
			to[at] = to[at - 1];
		to[at] = entry;
	}
}

/* Groups the entries by the highest digit in which they differ, and then sorts each group. */
static void
radix_sort(BltEntry *entries, BltEntry *scratch, uint32_t count)
{
	uint32_t ends[1 << WIDEST_DIGIT];
	unsigned width = blt_bit_length(count);
	BltEntry differing = {0, 0};
	BltDigit digit;
	uint32_t start = 0;

	if (count >= YIELD_ENTRIES)
		blt_yield();
	for (uint32_t i = 1; i < count; i++)
	{
		differing.prefix |= entries[i].prefix ^ entries[0].prefix;
		differing.tid |= entries[i].tid ^ entries[0].tid;
	}
	if (differing.prefix == 0 && differing.tid == 0)
		return;

	/* The last pass should leave about one entry in a group. */
	digit = blt_leading_digit(differing, width <= WIDEST_DIGIT ? width : 8);
	memset(ends, 0, (digit.mask + 1) * sizeof(ends[0]));
	for (uint32_t i = 0; i < count; i++)
		ends[blt_digit_of(digit, entries[i])]++;
	for (uint32_t group = 0, sum = 0; group <= digit.mask; group++)
	{
		uint32_t size = ends[group];

		ends[group] = sum;
		sum += size;
	}
	for (uint32_t i = 0; i < count; i++)
		scratch[ends[blt_digit_of(digit, entries[i])]++] = entries[i];

	/* Each stretch of small groups takes one insertion sort, on its way back. */
	for (uint32_t group = 0, first = 0; group <= digit.mask; first = ends[group++])
	{
		uint32_t size = ends[group] - first;

		if (size <= INSERTION_LIMIT)
			continue;
		insertion_sort(scratch + start, entries + start, first - start);
		memcpy(entries + first, scratch + first, size * sizeof(BltEntry));
		radix_sort(entries + first, scratch + first, size);
		start = ends[group];
	}
	insertion_sort(scratch + start, entries + start, count - start);
}

size_t
blt_entries_sort(BltEntry *entries, BltEntry *scratch, uint32_t count)
{
	size_t kept = count > 0;

	if (count <= INSERTION_LIMIT)
		insertion_sort(entries, entries, count);
	else
		radix_sort(entries, scratch, count);
	for (size_t i = 1; i < count; i++)
		if (!blt_entry_equal(entries[i], entries[kept - 1]))
			entries[kept++] = entries[i];
	return kept;
}

size_t
blt_entries_below(const BltEntry *entries, size_t count, BltEntry bound)
{
	size_t low = 0;

	while (low < count)
	{
		size_t middle = low + (count - low) / 2;

		if (blt_entry_less(entries[middle], bound))
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

size_t
blt_entries_unite(const BltEntry *a, size_t a_count, const BltEntry *b, size_t b_count,
				  BltEntry *result)
{
	size_t count = 0;
	size_t i = 0;

	for (size_t j = 0; j < b_count; j++)
	{
		while (i < a_count && blt_entry_less(a[i], b[j]))
			result[count++] = a[i++];
		if (i < a_count && blt_entry_equal(a[i], b[j]))
			i++;
		result[count++] = b[j];
	}
	while (i < a_count)
		result[count++] = a[i++];
	return count;
}

size_t
blt_entries_subtract(const BltEntry *a, size_t a_count, const BltEntry *b, size_t b_count,
					 BltEntry *result)
{
	size_t count = 0;
	size_t j = 0;

	for (size_t i = 0; i < a_count; i++)
	{
		while (j < b_count && blt_entry_less(b[j], a[i]))
			j++;
		if (j == b_count || !blt_entry_equal(a[i], b[j]))
			result[count++] = a[i];
	}
	return count;
}
