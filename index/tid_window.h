/* The lowest TIDs of a set that may be too large for memory. */
#ifndef BLT_INDEX_TID_WINDOW_H
#define BLT_INDEX_TID_WINDOW_H

/* A window holds every TID in [start, end) that was added. To keep its limit, it lowers "end". */
typedef struct BltTidWindow
{
	uint64 start;
	uint64 end;
	size_t limit; /* the most TIDs that it may hold */
	size_t count;
	size_t room; /* allocated so far */
	uint64 *tids;
} BltTidWindow;

/* The window's memory is in the current context. */
extern void blt_window_init(BltTidWindow *window);

/* Empties the window, and gives it a new range. The limit is at least 2. */
extern void blt_window_reset(BltTidWindow *window, uint64 start, uint64 end, size_t limit);

/* Adds the TIDs that are in range. They may come in any order, and more than once. */
extern void blt_window_add(BltTidWindow *window, const uint64 *tids, size_t count);

/* Sorts, drops repeats, and returns how many are left. */
extern size_t blt_sort_distinct(uint64 *numbers, size_t count);

/* Searches an array that blt_sort_distinct has sorted. */
extern bool blt_sorted_contains(const uint64 *numbers, size_t count, uint64 sought);

#endif
