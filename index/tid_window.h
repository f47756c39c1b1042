/* The lowest TIDs of a set that may be too large for memory. */
#ifndef BLT_INDEX_TID_WINDOW_H
#define BLT_INDEX_TID_WINDOW_H

/* Holds every TID in [start, end) that was added. To stay within its limit, it lowers "end". */
typedef struct BltTidWindow
{
	uint64 start;
	uint64 end;
	size_t limit;
	size_t count;
	size_t room;
	uint64 *tids;
} BltTidWindow;

/* Its memory is in the current context. */
extern void blt_window_init(BltTidWindow *window);

/* Empties it. The limit is at least 2. */
extern void blt_window_reset(BltTidWindow *window, uint64 start, uint64 end, size_t limit);

extern void blt_window_add(BltTidWindow *window, const uint64 *tids, size_t count);

/* Sorts, drops repeats, and returns how many are left. */
extern size_t blt_sort_distinct(uint64 *numbers, size_t count);

#endif
