/*
 * A scan returns rows window by window, in the order of their TIDs. That bounds its memory, reads
 * the table in order, and makes it impossible to return a row twice, however the entries move.
 */
#include "postgres.h"

#include "index/tid_window.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#define FIRST_ROOM 16

#define ST_SORT sort_numbers
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

size_t
blt_sort_distinct(uint64 *numbers, size_t count)
{
	size_t kept = 1;

	if (count <= 1)
		return count;
	sort_numbers(numbers, count);
	for (size_t i = 1; i < count; i++)
		if (numbers[i] != numbers[kept - 1])
			numbers[kept++] = numbers[i];
	return kept;
}

bool
blt_sorted_contains(const uint64 *numbers, size_t count, uint64 sought)
{
	while (count > 1)
	{
		size_t half = count / 2;

		numbers += numbers[half] <= sought ? half : 0;
		count -= half;
	}
	return count == 1 && *numbers == sought;
}

void
blt_window_init(BltTidWindow *window)
{
	*window = (BltTidWindow){.room = FIRST_ROOM, .tids = palloc(FIRST_ROOM * sizeof(uint64))};
}

void
blt_window_reset(BltTidWindow *window, uint64 start, uint64 end, size_t limit)
{
	Assert(limit >= 2);
	window->start = start;
	window->end = end;
	window->limit = limit;
	window->count = 0;
}

/* Frees at least half of a full window. */
static void
narrow(BltTidWindow *window)
{
	window->count = blt_sort_distinct(window->tids, window->count);
	if (window->count > window->limit / 2)
	{
		window->count = window->limit / 2;
		window->end = window->tids[window->count];
	}
}

void
blt_window_add(BltTidWindow *window, const uint64 *tids, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		if (window->count == window->limit)
			narrow(window);
		if (tids[i] < window->start || tids[i] >= window->end)
			continue;
		if (window->count == window->room)
		{
			window->room = Min(4 * window->room, window->limit);
			window->tids = repalloc_huge(window->tids, window->room * sizeof(uint64));
		}
		window->tids[window->count++] = tids[i];
	}
}
