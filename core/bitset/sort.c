/* A radix sort that looks only at the bits in which the ids' words differ. */
#include "core/bitset/segments.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

/* Below this, clearing and summing the counts of digits costs more than moving ids about. */
#define FEW_IDS 48

bool
blt_bitset_is_sorted(const int64_t *ids, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (blt_word_of(ids[i]) < blt_word_of(ids[i - 1]))
			return false;
	return true;
}

static void
sort_by_insertion(int64_t *ids, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		int64_t id = ids[i];
		size_t place = i;

		for (; place > 0 && ids[place - 1] > id; place--)
			ids[place] = ids[place - 1];
		ids[place] = id;
	}
}

static void
sort_by_digit(const int64_t *from, int64_t *to, size_t count, uint64_t origin, int shift)
{
	size_t places[DIGITS] = {0};
	size_t total = 0;

	for (size_t i = 0; i < count; i++)
		places[(((uint64_t) from[i] - origin) >> shift) % DIGITS]++;
	for (size_t digit = 0; digit < DIGITS; digit++)
	{
		size_t tally = places[digit];

		places[digit] = total;
		total += tally;
	}
	for (size_t i = 0; i < count; i++)
		to[places[(((uint64_t) from[i] - origin) >> shift) % DIGITS]++] = from[i];
}

void
blt_bitset_sort(int64_t *ids, size_t count, int64_t *spare)
{
	int64_t *from = ids;
	int64_t min = INT64_MAX;
	int64_t max = INT64_MIN;
	uint64_t origin;

	if (count < FEW_IDS)
	{
		sort_by_insertion(ids, count);
		return;
	}
	for (size_t i = 0; i < count; i++)
	{
		min = ids[i] < min ? ids[i] : min;
		max = ids[i] > max ? ids[i] : max;
	}
	origin = (uint64_t) blt_word_of(min) * 64;
	for (int shift = 6; shift < 64 && ((uint64_t) max - origin) >> shift != 0; shift += DIGIT_BITS)
	{
		int64_t *to = from == ids ? spare : ids;

		blt_yield();
		sort_by_digit(from, to, count, origin, shift);
		from = to;
	}
	if (from != ids)
		blt_copy(ids, from, count * sizeof(*ids));
}
