/* Keeps the sorted list that counts the further copies of a cuckoo filter's fingerprints. */
#include "core/cuckoo/repeats.h"

/*
 * An entry is a name and a count. The name is the layer, the lower bucket and the fingerprint,
 * big-endian so that memcmp orders it.
 */
enum
{
	AT_LAYER = 0,
	AT_BUCKET = 1,
	AT_FINGERPRINT = 5,
	NAME_BYTES = 12,
	AT_COPIES = 12
};

/* Loose entries are sorted in once they outnumber the list by this many: linear time overall. */
#define MOST_LOOSE 256

/* Up to this many entries out of place, insertion beats a radix pass. */
#define FEW 16

typedef struct Entry
{
	uint8_t bytes[BLT_REPEAT_BYTES];
} Entry;

static void
store_big_endian(uint8_t *at, size_t size, uint64_t number)
{
	for (; size > 0; number >>= 8)
		at[--size] = (uint8_t) number;
}

static uint64_t
load_big_endian(const uint8_t *at, size_t size)
{
	uint64_t number = 0;

	for (size_t i = 0; i < size; i++)
		number = number << 8 | at[i];
	return number;
}

static Entry
make_entry(size_t layer, const BltHome *home, uint32_t copies)
{
	Entry entry = {{(uint8_t) layer}};

	store_big_endian(entry.bytes + AT_BUCKET, AT_FINGERPRINT - AT_BUCKET,
					 home->buckets[home->buckets[1] < home->buckets[0]]);
	store_big_endian(entry.bytes + AT_FINGERPRINT, NAME_BYTES - AT_FINGERPRINT, home->fingerprint);
	blt_store32(entry.bytes + AT_COPIES, copies);
	return entry;
}

static int
compare_names(const Entry *a, const Entry *b)
{
	return memcmp(a->bytes, b->bytes, NAME_BYTES);
}

static uint32_t
copies_in(const Entry *entry)
{
	return blt_load32(entry->bytes + AT_COPIES);
}

static void
add_copies(Entry *entry, uint64_t copies)
{
	copies += copies_in(entry);
	blt_store32(entry->bytes + AT_COPIES,
				copies < BLT_REPEAT_CEILING ? (uint32_t) copies : BLT_REPEAT_CEILING);
}

static size_t
list_offset(const BltValue *value)
{
	BltTable last = blt_table(value, blt_table_count(value) - 1);

	return last.offset + blt_table_size(last.buckets, last.bits);
}

static size_t
loose_count(const BltValue *value)
{
	return (value->size - list_offset(value)) / BLT_REPEAT_BYTES - blt_repeat_count(value);
}

static BltValue
view_of(const BltBuffer *body)
{
	return (BltValue){.meta = body->bytes, .bytes = body->bytes, .size = body->size};
}

static const Entry *
find(BltValue *value, size_t layer, const BltHome *home)
{
	Entry wanted = make_entry(layer, home, 0);
	size_t offset = list_offset(value);
	size_t low = 0;
	size_t end = blt_repeat_count(value);

	while (low < end)
	{
		size_t middle = (low + end) / 2;
		const Entry *entry =
			(const Entry *) blt_read(value, offset + middle * BLT_REPEAT_BYTES, BLT_REPEAT_BYTES);
		int order = compare_names(entry, &wanted);

		if (order == 0)
			return entry;
		if (order < 0)
			low = middle + 1;
		else
			end = middle;
	}
	return NULL;
}

uint32_t
blt_repeats_of(BltValue *value, size_t layer, const BltHome *home)
{
	const Entry *entry = find(value, layer, home);

	return entry == NULL ? 0 : copies_in(entry);
}

bool
blt_repeats_take(BltBuffer *body, size_t layer, const BltHome *home)
{
	BltValue value = view_of(body);
	Entry *entry = (Entry *) find(&value, layer, home);

	if (entry == NULL || copies_in(entry) == 0)
		return false;
	if (copies_in(entry) != BLT_REPEAT_CEILING)
		blt_store32(entry->bytes + AT_COPIES, copies_in(entry) - 1);
	return true;
}

BltStatus
blt_repeats_append(BltBuffer *body, size_t layer, const BltHome *home, uint32_t copies)
{
	Entry entry = make_entry(layer, home, copies);
	BltStatus status = blt_resize(body, body->size + BLT_REPEAT_BYTES);

	if (status == BLT_OK)
		memcpy(body->bytes + body->size - BLT_REPEAT_BYTES, &entry, BLT_REPEAT_BYTES);
	return status;
}

/* Adds to the fingerprint's entry if that is in the list, or is the last loose one. */
static bool
add_in_place(BltBuffer *body, size_t layer, const BltHome *home, uint32_t copies)
{
	BltValue value = view_of(body);
	Entry wanted = make_entry(layer, home, 0);
	Entry *entry = (Entry *) (body->bytes + body->size) - 1;

	if (loose_count(&value) == 0 || compare_names(entry, &wanted) != 0)
		entry = (Entry *) find(&value, layer, home);
	if (entry != NULL)
		add_copies(entry, copies);
	return entry != NULL;
}

BltStatus
blt_repeats_add(BltBuffer *body, size_t layer, const BltHome *home, uint32_t copies)
{
	BltValue value = view_of(body);
	size_t loose = loose_count(&value);

	if (loose > (size_t) blt_repeat_count(&value) + MOST_LOOSE ||
		(loose > 0 && body->size + BLT_REPEAT_BYTES > body->limit))
		blt_repeats_seal(body);
	if (add_in_place(body, layer, home, copies))
		return BLT_OK;
	return blt_repeats_append(body, layer, home, copies);
}

void
blt_repeats_move(BltBuffer *body, size_t from_layer, const BltHome *from, size_t to_layer,
				 const BltHome *to)
{
	BltValue value = view_of(body);
	Entry *entry = (Entry *) find(&value, from_layer, from);
	uint32_t copies = entry == NULL ? 0 : copies_in(entry);

	if (copies == 0)
		return;
	blt_store32(entry->bytes + AT_COPIES, 0);
	blt_repeats_append(body, to_layer, to, copies);
}

static void
insertion_sort(Entry *entries, size_t sorted, size_t count)
{
	for (size_t i = sorted; i < count; i++)
	{
		Entry entry = entries[i];
		size_t place = i;

		blt_yield();
		for (; place > 0 && compare_names(&entries[place - 1], &entry) > 0; place--)
			entries[place] = entries[place - 1];
		entries[place] = entry;
	}
}

/* In place and in linear time, a byte of the name at each level of recursion. */
static void
radix_sort(Entry *entries, size_t count, size_t byte) /* NOLINT(misc-no-recursion) */
{
	uint32_t next[256] = {0};
	uint32_t end[256] = {0};

	for (size_t i = 0; i < count; i++)
		end[entries[i].bytes[byte]]++;
	for (size_t bin = 1; bin < 256; bin++)
	{
		next[bin] = end[bin - 1];
		end[bin] += end[bin - 1];
	}
	for (size_t bin = 0; bin < 256; bin++)
		while (next[bin] < end[bin])
		{
			uint32_t from = next[bin];
			Entry entry = entries[from];
			uint32_t place = next[entry.bytes[byte]]++;

			entries[from] = entries[place];
			entries[place] = entry;
			if (place % BLT_BATCH == 0)
				blt_yield();
		}
	for (size_t bin = 0, start = 0; bin < 256 && byte + 1 < NAME_BYTES; start = end[bin++])
	{
		if (end[bin] - start > FEW)
			radix_sort(entries + start, end[bin] - start, byte + 1);
		else
			insertion_sort(entries + start, 1, end[bin] - start);
	}
}

void
blt_repeats_seal(BltBuffer *body)
{
	BltValue value = view_of(body);
	Entry *entries = (Entry *) (body->bytes + list_offset(&value));
	size_t sorted = blt_repeat_count(&value);
	size_t count = sorted + loose_count(&value);
	size_t kept = 0;

	if (sorted + FEW >= count)
		insertion_sort(entries, sorted, count);
	else
		radix_sort(entries, count, 0);

	for (size_t i = 0; i < count; i++)
	{
		if (i % BLT_BATCH == 0)
			blt_yield();
		if (kept > 0 && compare_names(&entries[kept - 1], &entries[i]) == 0)
			add_copies(&entries[kept - 1], copies_in(&entries[i]));
		else if (copies_in(&entries[i]) > 0)
			entries[kept++] = entries[i];
	}
	blt_store32(body->bytes + BLT_AT_REPEAT_COUNT, (uint32_t) kept);
	body->size -= (count - kept) * BLT_REPEAT_BYTES;
}

static bool
has_slot(BltValue *value, const Entry *entry)
{
	BltHome home;
	BltTable table;

	if (entry->bytes[AT_LAYER] >= blt_table_count(value))
		return false;
	table = blt_table(value, entry->bytes[AT_LAYER]);
	home.fingerprint = load_big_endian(entry->bytes + AT_FINGERPRINT, NAME_BYTES - AT_FINGERPRINT);
	home.buckets[0] =
		(uint32_t) load_big_endian(entry->bytes + AT_BUCKET, AT_FINGERPRINT - AT_BUCKET);
	if (home.buckets[0] >= table.buckets || home.fingerprint == 0 ||
		home.fingerprint >> table.bits != 0)
		return false;
	home.buckets[1] = blt_other_bucket(&table, home.buckets[0], home.fingerprint);
	return home.buckets[0] < home.buckets[1] && blt_home_has(&table, value, &home);
}

const char *
blt_repeats_check(const BltValue *value)
{
	const Entry *entries = (const Entry *) (value->bytes + list_offset(value));
	BltValue view = *value;

	for (size_t i = 0; i < blt_repeat_count(value); i++)
	{
		blt_yield();
		if (copies_in(&entries[i]) == 0 || !has_slot(&view, &entries[i]))
			return "it counts repeats of a fingerprint that it does not hold";
		if (i > 0 && compare_names(&entries[i - 1], &entries[i]) >= 0)
			return "its repeats are out of order";
	}
	return NULL;
}
