#include "core/cuckoo_repeats.h"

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

/* A count that gets here has lost count, so it never moves again. */
#define CEILING UINT32_MAX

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

static size_t
list_offset(const BltValue *value)
{
	return value->size - (size_t) blt_repeat_count(value) * BLT_REPEAT_BYTES;
}

static BltValue
view_of(const BltBuffer *body)
{
	return (BltValue){.head = body->bytes, .bytes = body->bytes, .size = body->size};
}

static const Entry *
find(BltValue *value, size_t layer, const BltHome *home)
{
	Entry wanted = make_entry(layer, home, 0);
	size_t low = 0;
	size_t end = blt_repeat_count(value);

	while (low < end)
	{
		size_t middle = (low + end) / 2;
		const Entry *entry = (const Entry *) blt_read(
			value, list_offset(value) + middle * BLT_REPEAT_BYTES, BLT_REPEAT_BYTES);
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
	if (copies_in(entry) != CEILING)
		blt_store32(entry->bytes + AT_COPIES, copies_in(entry) - 1);
	return true;
}

BltStatus
blt_repeats_append(BltBuffer *body, size_t layer, const BltHome *home, uint32_t copies)
{
	Entry entry = make_entry(layer, home, copies);
	size_t unsealed = blt_load32(body->bytes + BLT_AT_REPEAT_COUNT);
	size_t count = unsealed;
	BltStatus status = blt_resize(body, body->size + BLT_REPEAT_BYTES);

	if (status != BLT_OK)
	{
		/* Summing may make room. Unless it makes plenty, each key would sort the list again. */
		blt_repeats_seal(body);
		count = blt_load32(body->bytes + BLT_AT_REPEAT_COUNT);
		if (count + unsealed / 16 >= unsealed)
			return status;
		blt_resize(body, body->size + BLT_REPEAT_BYTES);
	}
	memcpy(body->bytes + body->size - BLT_REPEAT_BYTES, &entry, BLT_REPEAT_BYTES);
	blt_store32(body->bytes + BLT_AT_REPEAT_COUNT, (uint32_t) count + 1);
	return BLT_OK;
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
	size_t count = blt_repeat_count(&value);
	size_t sorted = 1;
	size_t kept = 0;

	while (sorted < count && compare_names(&entries[sorted - 1], &entries[sorted]) <= 0)
		sorted++;
	if (sorted + FEW >= count)
		insertion_sort(entries, sorted, count);
	else
		radix_sort(entries, count, 0);

	for (size_t i = 0; i < count; i++)
	{
		uint64_t copies = copies_in(&entries[i]);

		if (kept > 0 && compare_names(&entries[kept - 1], &entries[i]) == 0)
			copies += copies_in(&entries[--kept]);
		entries[kept] = entries[i];
		blt_store32(entries[kept].bytes + AT_COPIES,
					copies < CEILING ? (uint32_t) copies : CEILING);
		kept += copies > 0;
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
