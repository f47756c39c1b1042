/* Walks a set's directory, and cuts its segments into chunks or gathers them into one. */
#include "core/bitset/cursor.h"

/* Chunks between yields. */
#define YIELD_STEPS 256

/* Reading on from slice to slice doubles their length, between these. */
#define LEAST_READ_AHEAD 2048
#define MOST_READ_AHEAD (1024 * 1024)

/* The first of "count" entries that have the guess as near their middle as the bounds allow. */
static size_t
slice_around(size_t guess, size_t count, size_t low, size_t high)
{
	size_t from = guess > low + count / 2 ? guess - count / 2 : low;

	return from < high - count ? from : high - count;
}

static const uint8_t *
read_entries(BltValue *set, BltBitsetMeta meta, size_t first, size_t count)
{
	return blt_read(set, blt_directory_offset(meta) + first * BLT_ENTRY_BYTES,
					count * BLT_ENTRY_BYTES + BLT_START_BYTES);
}

/*
 * Narrows the directory slice by slice. Guessing from the ids at both ends takes two or three
 * slices where they are spread evenly; halving at every third bounds the rest.
 */
size_t
blt_find_entry_by_slices(BltValue *set, int64_t word, BltDirectoryEntry *entry)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	size_t low = 0; /* the entry is among low to high - 1 */
	size_t high = meta.segments;
	int64_t low_word = blt_lesser(blt_word_of(meta.min), word); /* low_word <= word < high_word */
	int64_t high_word = blt_word_of(meta.max) + 1;

	for (int round = 1;; round++)
	{
		size_t count = high - low < BLT_SLICE_ENTRIES ? high - low : BLT_SLICE_ENTRIES;
		double share =
			round % 3 == 0 ? 0.5 : (double) (word - low_word) / (double) (high_word - low_word);
		size_t guess = low + (size_t) (share * (double) (high - low));
		size_t from = slice_around(guess, count, low, high);
		const uint8_t *slice = read_entries(set, meta, from, count);
		size_t found = blt_find_entry(slice, count, word);

		*entry = blt_entry(meta, slice, found);
		if (entry->first_word > word && from > low)
		{
			high = from;
			high_word = entry->first_word;
		}
		else if (entry->first_word <= word && found == count - 1 && from + count < high)
		{
			low = from + found;
			low_word = entry->first_word;
		}
		else
			return from + found;
	}
}

/* The entries from that one on. A slice is copied, so that reading data does not displace it. */
BLT_INLINE const uint8_t *
entries_from(BltCursor *cursor, uint32_t index)
{
	if (index - cursor->entries_first >= cursor->entries_count)
	{
		size_t count = blt_lesser(cursor->meta.segments - index, BLT_SLICE_ENTRIES);

		cursor->entries =
			memcpy(cursor->slice, read_entries(cursor->set, cursor->meta, index, count),
				   count * BLT_ENTRY_BYTES + BLT_START_BYTES);
		cursor->data = NULL;
		cursor->entries_first = index;
		cursor->entries_count = count;
	}
	return cursor->entries + (size_t) (index - cursor->entries_first) * BLT_ENTRY_BYTES;
}

/* It reads no further ahead than the entries in memory go, since the next ones displace it. */
static void
read_data_slice(BltCursor *cursor, uint64_t offset, size_t length)
{
	bool goes_on = offset >= cursor->data_start && offset <= cursor->data_end;
	uint64_t known_end = blt_entry(cursor->meta, cursor->entries, cursor->entries_count - 1).end;
	int64_t most = blt_lesser((int64_t) known_end + BLT_LIST_SLACK, (int64_t) cursor->set->size);

	cursor->read_ahead =
		goes_on ? blt_lesser((int64_t) (2 * cursor->read_ahead + LEAST_READ_AHEAD), MOST_READ_AHEAD)
				: 0;
	cursor->data_start = offset;
	cursor->data_end =
		blt_greater((int64_t) (offset + length),
					blt_lesser((int64_t) (offset + length + cursor->read_ahead), most));
	cursor->data = blt_read(cursor->set, offset, cursor->data_end - offset);
}

BLT_INLINE const uint8_t *
read_data(BltCursor *cursor, uint64_t offset, size_t length)
{
	if (cursor->set->bytes != NULL)
		return blt_read(cursor->set, offset, length);
	if (cursor->data == NULL || offset < cursor->data_start || offset + length > cursor->data_end)
		read_data_slice(cursor, offset, length);
	return cursor->data + (offset - cursor->data_start);
}

BLT_INLINE void
set_next(BltCursor *cursor, uint32_t index)
{
	cursor->next = index;
	cursor->next_word = index < cursor->meta.segments
							? blt_entry_word(entries_from(cursor, index), 0)
							: BLT_END_WORD;
}

/* Leaves the cursor with no segment at hand and none to come. Returns false. */
static bool
fail(BltCursor *cursor, const char *phrase)
{
	cursor->set->fault = phrase;
	cursor->entry.kind = BLT_BITMAP;
	cursor->end_word = BLT_FIRST_WORD;
	set_next(cursor, cursor->meta.segments);
	return false;
}

/* Takes up the next segment, which must end before the one after it begins. */
BLT_INLINE bool
advance(BltCursor *cursor)
{
	BltDirectoryEntry entry = blt_entry(cursor->meta, entries_from(cursor, cursor->next), 0);
	uint64_t size = entry.end - entry.start;
	uint64_t words = size / 8;

	set_next(cursor, cursor->next + 1);
	if (!blt_entry_is_sound(cursor->meta, entry) || cursor->next_word <= entry.first_word)
		return fail(cursor, BLT_BAD_DIRECTORY);
	if (entry.kind == BLT_RUN)
		words = blt_load64(read_data(cursor, entry.start, 8));
	else if (entry.kind != BLT_BITMAP)
		words = size <= BLT_MAX_LIST_BYTES && entry.first_word % BLT_CHUNK_WORDS == 0
					? BLT_CHUNK_WORDS
					: 0;
	if (words - 1 >= (uint64_t) (cursor->next_word - entry.first_word))
		return fail(cursor, BLT_BAD_DIRECTORY);
	cursor->entry = entry;
	cursor->end_word = entry.first_word + (int64_t) words;
	cursor->item = 0;
	return true;
}

/*
 * Makes the last segment that begins by the word the next one, in time that follows log(distance).
 */
static void
skip_segments(BltCursor *cursor, int64_t word)
{
	const uint8_t *ahead = entries_from(cursor, cursor->next);
	size_t left = cursor->entries_first + cursor->entries_count - cursor->next;
	size_t reach = 1;
	size_t found;
	BltDirectoryEntry entry;

	while (reach < left && blt_entry_word(ahead, reach) <= word)
		reach *= 2;
	found = cursor->next + blt_find_entry(ahead, reach < left ? reach : left, word);
	if (found + 1 == cursor->next + left && found + 1 < cursor->meta.segments)
	{
		found = blt_greater((int64_t) found,
							(int64_t) blt_find_entry_by_slices(cursor->set, word, &entry));
		cursor->data = NULL;
	}
	set_next(cursor, found);
}

/* The functions named show_ return false if the segment has nothing from the key or word on. */

/* A list of 16-bit offsets is a chunk as it lies. */
BLT_INLINE bool
show_short_list(BltCursor *cursor, int64_t key)
{
	BltDirectoryEntry entry = cursor->entry;
	size_t size = entry.end - entry.start;
	bool is_ids = entry.kind == BLT_ID_BYTES;
	size_t count = is_ids ? size / BLT_ID_BYTES : size / BLT_RANGE_BYTES;

	if (entry.first_word < key * BLT_CHUNK_WORDS)
		return false;
	cursor->chunk = blt_chunk(entry.first_word / BLT_CHUNK_WORDS,
							  is_ids ? BLT_CHUNK_OF_IDS : BLT_CHUNK_OF_RANGES,
							  read_data(cursor, entry.start, size), count);
	return count > 0 || fail(cursor, BLT_BAD_DIRECTORY);
}

/* Cuts the items of one chunk down to 16 bits. */
static bool
show_wide_list(BltCursor *cursor, int64_t key)
{
	BltDirectoryEntry entry = cursor->entry;
	BltItems items =
		blt_items(entry, read_data(cursor, entry.start, entry.end - entry.start + BLT_LIST_SLACK));
	int64_t first_key = entry.first_word / BLT_CHUNK_WORDS;
	uint64_t least = (uint64_t) blt_greater(key - first_key, 0) * BLT_CHUNK_IDS;
	size_t size = items.length_mask != 0 ? BLT_RANGE_BYTES : BLT_ID_BYTES;
	size_t item = cursor->item;
	size_t count = 0;
	uint64_t distance;

	if (item < items.count && blt_item_offset(&items, item) < least)
		item = blt_find_item(&items, item, least - 1) + 1;
	if (item >= items.count)
		return false;
	distance = blt_item_offset(&items, item) / BLT_CHUNK_IDS;
	if (distance < least / BLT_CHUNK_IDS ||
		first_key + (int64_t) distance >= cursor->next_word >> 10)
		return fail(cursor, BLT_BAD_LIST);

	for (; item < items.count && blt_item_offset(&items, item) / BLT_CHUNK_IDS == distance; item++)
		blt_store32(cursor->room + size * count++, (uint16_t) blt_item_offset(&items, item) |
													   (uint32_t) blt_item_extent(&items, item)
														   << 16);
	cursor->item = item;
	cursor->chunk = blt_chunk(first_key + (int64_t) distance,
							  size == BLT_ID_BYTES ? BLT_CHUNK_OF_IDS : BLT_CHUNK_OF_RANGES,
							  cursor->room, count);
	return true;
}

BLT_INLINE const uint8_t *
read_words(BltCursor *cursor, int64_t first, int64_t end)
{
	return read_data(cursor, cursor->entry.start + 8 * (first - cursor->entry.first_word),
					 8 * (end - first));
}

/* Copies a chunk's bitmaps and runs, and the gaps between them, from the word on. */
static bool
gather_words(BltCursor *cursor, int64_t first, int64_t chunk_first)
{
	int64_t chunk_end = chunk_first + BLT_CHUNK_WORDS;
	int64_t word = first;

	for (;;)
	{
		int64_t end = blt_lesser(cursor->end_word, chunk_end);
		uint8_t *place = cursor->room + 8 * (word - first);

		if (cursor->entry.kind == BLT_RUN)
			memset(place, 0xFF, 8 * (end - word));
		else
			memcpy(place, read_words(cursor, word, end), 8 * (end - word));
		if (cursor->next_word >= chunk_end)
		{
			cursor->chunk = blt_words_chunk(chunk_first / BLT_CHUNK_WORDS, first - chunk_first,
											cursor->room, end - first);
			return true;
		}
		if (!advance(cursor))
			return false;
		word = cursor->entry.first_word;
		memset(cursor->room + 8 * (end - first), 0, 8 * (word - end));
	}
}

static bool
show_words(BltCursor *cursor, int64_t word)
{
	int64_t first = blt_greater(word, cursor->entry.first_word);
	int64_t chunk_first = first & -BLT_CHUNK_WORDS;
	int64_t chunk_end = chunk_first + BLT_CHUNK_WORDS;
	int64_t end = blt_lesser(cursor->end_word, chunk_end);
	int64_t key = chunk_first / BLT_CHUNK_WORDS;

	if (first >= end)
		return false;
	if (cursor->entry.kind == BLT_RUN && end - first == BLT_CHUNK_WORDS)
		cursor->chunk = blt_full_chunks(key, cursor->end_word >> 10);
	else if (cursor->entry.kind == BLT_BITMAP && cursor->next_word >= chunk_end)
		cursor->chunk =
			blt_words_chunk(key, first - chunk_first, read_words(cursor, first, end), end - first);
	else
		return gather_words(cursor, first, chunk_first);
	return true;
}

void
blt_cursor_seek(BltCursor *cursor, int64_t key)
{
	int64_t word = key * BLT_CHUNK_WORDS;

	if (++cursor->steps % YIELD_STEPS == 0)
		blt_yield();
	if (cursor->meta.segments > 0 && key <= blt_key_of(cursor->meta.max))
	{
		if (cursor->next_word < word)
			skip_segments(cursor, word);
		if (cursor->next_word <= word)
			advance(cursor);
		do
		{
			uint8_t kind = cursor->entry.kind;

			if (kind <= BLT_RUN							  ? show_words(cursor, word)
				: kind % BLT_WITH_LENGTHS == BLT_ID_BYTES ? show_short_list(cursor, key)
														  : show_wide_list(cursor, key))
				return;
		} while (cursor->next_word < BLT_END_WORD && advance(cursor));
	}
	cursor->chunk = blt_full_chunks(BLT_END_KEY, BLT_END_KEY);
}

void
blt_cursor_open(BltCursor *cursor, BltValue *set, int64_t key)
{
	cursor->set = set;
	cursor->meta = blt_bitset_meta(set);
	cursor->steps = 0;
	cursor->data = NULL;
	cursor->data_start = cursor->data_end = cursor->read_ahead = 0;
	cursor->entry = (BltDirectoryEntry){.first_word = BLT_FIRST_WORD, .kind = BLT_BITMAP};
	cursor->end_word = BLT_FIRST_WORD;
	cursor->entries = set->bytes != NULL ? set->bytes + blt_directory_offset(cursor->meta) : NULL;
	cursor->entries_first = 0;
	cursor->entries_count = set->bytes != NULL ? cursor->meta.segments : 0;
	set_next(cursor, 0);
	blt_cursor_seek(cursor, key);
}
