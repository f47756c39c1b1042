/*
 * Adding keys to a cuckoo filter and removing them. The first layer that growth opens has
 * fingerprints two bits longer, and each later one a bit more, so that all of them together add
 * at most half of the first layer's rate.
 */
#include "core/cuckoo/cuckoo.h"

/* Past this load a search for a free slot is long and likely to fail, so none is made. */
#define MOST_LOAD_PERCENT 97

/* The last layer goes once the others can hold all keys at this load, just above a build's. */
#define SHRINK_LOAD_PERCENT 96

/* Below this size a new layer is four times the last, to keep layers few; above it, twice. */
#define SMALL_TABLE_BYTES (1 << 20)

static BltValue
view_of(const BltBuffer *body)
{
	return blt_view(&blt_cuckoo_reader, body->bytes, body->size);
}

/* Finds the finest layer that has the key's fingerprint. */
static bool
find_finest(BltValue *value, uint64_t hash, size_t *index, BltHome *home)
{
	for (*index = blt_table_count(value); (*index)-- > 0;)
	{
		BltTable table = blt_table(value, *index);

		*home = blt_home(&table, hash);
		if (blt_home_has(&table, value, home))
			return true;
	}
	return false;
}

static bool
place_in_layer(BltBuffer *body, size_t index, BltTable *table, const BltHome *home)
{
	if ((uint64_t) table->occupied * 100 >=
			(uint64_t) table->buckets * BLT_SLOTS * MOST_LOAD_PERCENT ||
		!blt_table_place(table, body->bytes, home))
		return false;
	table->occupied++;
	blt_write_table(body->bytes, index, table);
	return true;
}

/* Older layers are tried too, so that slots freed by removal are used before the filter grows. */
static bool
place_in_any_layer(BltBuffer *body, uint64_t hash)
{
	BltValue value = view_of(body);

	for (size_t index = blt_table_count(&value); index-- > 0;)
	{
		BltTable table = blt_table(&value, index);
		BltHome home = blt_home(&table, hash);

		if (place_in_layer(body, index, &table, &home))
			return true;
	}
	return false;
}

static BltStatus
grow(BltBuffer *body)
{
	BltValue value = view_of(body);
	size_t count = blt_table_count(&value);
	BltTable last = blt_table(&value, count - 1);
	size_t last_size = blt_table_size(last.buckets, last.bits);
	size_t tables_end = last.offset + last_size;
	size_t repeats_size = value.size - tables_end;
	uint64_t size_without = value.size + BLT_TABLE_ENTRY_BYTES;
	unsigned bits = last.bits + (count == 1 ? 2 : 1);
	unsigned doublings = count > 1 && last_size < SMALL_TABLE_BYTES ? 2 : 1;
	uint64_t added_size;
	BltTable added;
	BltStatus status;

	if (count == BLT_MAX_TABLES || bits > BLT_MAX_FINGERPRINT_BITS)
		return BLT_TOO_MANY_LAYERS;
	if (size_without + blt_table_size((uint64_t) last.buckets << doublings, bits) > body->limit)
		doublings = 0;
	added_size = blt_table_size((uint64_t) last.buckets << doublings, bits);
	status = blt_resize(body, size_without + added_size);
	if (status != BLT_OK)
		return status;

	/* The repeats move up past the new table, and the old tables past its directory entry. */
	added = (BltTable){.offset = (uint32_t) tables_end + BLT_TABLE_ENTRY_BYTES,
					   .buckets = last.buckets << doublings,
					   .bits = bits,
					   .doublings = last.doublings + doublings};
	blt_move_up(body->bytes + tables_end, repeats_size, BLT_TABLE_ENTRY_BYTES + added_size);
	memset(body->bytes + added.offset, 0, repeats_size < added_size ? repeats_size : added_size);
	blt_move_up(body->bytes + value.meta_size, tables_end - value.meta_size, BLT_TABLE_ENTRY_BYTES);

	value.meta = body->bytes;
	for (size_t i = 0; i < count; i++)
	{
		BltTable moved = blt_table(&value, i);

		moved.offset += BLT_TABLE_ENTRY_BYTES;
		blt_write_table(body->bytes, i, &moved);
	}
	blt_write_table(body->bytes, count, &added);
	blt_store32(body->bytes + BLT_AT_TABLE_COUNT, (uint32_t) count + 1);
	return BLT_OK;
}

/*
 * A key whose fingerprint is there already may be that key again, or another that looks alike.
 * Either way it is counted, so that removing one of them leaves the other.
 */
BltStatus
blt_cuckoo_add_copies(BltBuffer *body, uint64_t hash, uint32_t copies)
{
	BltValue value = view_of(body);
	BltStatus status = BLT_OK;
	BltHome home;
	size_t index;

	if (find_finest(&value, hash, &index, &home))
		return blt_repeats_add(body, index, &home, copies);
	while (status == BLT_OK && !place_in_any_layer(body, hash))
		status = grow(body);
	if (status != BLT_OK || copies == 1)
		return status;

	value = view_of(body);
	find_finest(&value, hash, &index, &home);
	return blt_repeats_add(body, index, &home, blt_all_but_one(copies));
}

/* A batch probe fetches the buckets of all the keys together. */
static void
warm_cache(const BltBuffer *body, const uint64_t *hashes, size_t count)
{
	BltValue value = view_of(body);
	bool found[BLT_BATCH];

	blt_yield();
	blt_cuckoo_reader.probe_batch(&value, hashes, count, found);
}

BltStatus
blt_cuckoo_add_hashes(BltBuffer *body, const uint64_t *hashes, size_t count, bool *added)
{
	BltStatus status = BLT_OK;

	BLT_ASSERT(count <= BLT_BATCH);
	warm_cache(body, hashes, count);
	for (size_t i = 0; i < count && status == BLT_OK; i++)
	{
		status = blt_cuckoo_add_copies(body, hashes[i], 1);
		added[i] = true;
	}
	return status;
}

void
blt_cuckoo_remove_hashes(BltBuffer *body, const uint64_t *hashes, size_t count)
{
	BltValue value = view_of(body);

	warm_cache(body, hashes, count);
	for (size_t i = 0; i < count; i++)
	{
		BltTable table;
		BltHome home;
		size_t index;

		if (!find_finest(&value, hashes[i], &index, &home) || blt_repeats_take(body, index, &home))
			continue;
		table = blt_table(&value, index);
		if (!blt_replace_in_bucket(&table, body->bytes, home.buckets[0], home.fingerprint, 0))
			blt_replace_in_bucket(&table, body->bytes, home.buckets[1], home.fingerprint, 0);
		table.occupied--;
		blt_write_table(body->bytes, index, &table);
	}
}

static bool
last_layer_is_spare(const BltBuffer *body)
{
	BltValue value = view_of(body);
	size_t count = blt_table_count(&value);
	uint64_t keys = 0;
	uint64_t earlier_slots = 0;

	for (size_t i = 0; i < count; i++)
	{
		BltTable table = blt_table(&value, i);

		keys += table.occupied;
		earlier_slots += i + 1 < count ? (uint64_t) table.buckets * BLT_SLOTS : 0;
	}

	/* Each repeat that moves takes a second entry for a while. */
	return count > 1 && keys * 100 <= earlier_slots * SHRINK_LOAD_PERCENT &&
		   body->size + (uint64_t) blt_repeat_count(&value) * BLT_REPEAT_BYTES <= body->limit;
}

/* Layers nest, so an entry's leading bits are its key's entry in any earlier layer. */
static bool
copy_to_earlier_layer(BltBuffer *body, size_t last_index, const BltTable *last, uint32_t bucket,
					  uint64_t fingerprint)
{
	BltValue value = view_of(body);
	BltHome from = {fingerprint, {bucket, blt_other_bucket(last, bucket, fingerprint)}};

	for (size_t index = last_index; index-- > 0;)
	{
		BltTable table = blt_table(&value, index);
		unsigned halvings = last->doublings - table.doublings;
		BltHome to = {fingerprint >> (last->bits - table.bits),
					  {from.buckets[0] >> halvings, from.buckets[1] >> halvings}};

		/*
		 * No key's leading bits are all zero, but those of an entry that was given as input may be.
		 */
		if (to.fingerprint != 0 && place_in_layer(body, index, &table, &to))
		{
			blt_repeats_move(body, last_index, &from, index, &to);
			return true;
		}
	}
	return false;
}

/* Stops at an entry that finds no slot, and leaves a valid filter then too. */
static bool
empty_last_layer(BltBuffer *body)
{
	BltValue value = view_of(body);
	size_t index = blt_table_count(&value) - 1;
	BltTable last = blt_table(&value, index);

	for (uint64_t at = 0; last.occupied > 0 && at < (uint64_t) last.buckets * BLT_SLOTS; at++)
	{
		uint32_t bucket = (uint32_t) (at / BLT_SLOTS);
		unsigned slot = at % BLT_SLOTS;
		uint64_t fingerprint = blt_slot(&last, blt_bucket_in(&last, body->bytes, bucket), slot);

		if (at % BLT_BATCH == 0)
			blt_yield();
		if (fingerprint == 0)
			continue;
		if (!copy_to_earlier_layer(body, index, &last, bucket, fingerprint))
			break;
		blt_set_slot(&last, body->bytes, bucket, slot, 0);
		last.occupied--;
	}
	blt_write_table(body->bytes, index, &last);
	blt_repeats_seal(body);
	return last.occupied == 0;
}

/* The other tables move down over its directory entry, and the repeats over its table. */
static void
drop_last_layer(BltBuffer *body)
{
	BltValue value = view_of(body);
	size_t kept = blt_table_count(&value) - 1;
	BltTable last = blt_table(&value, kept);
	size_t repeats_at = last.offset + blt_table_size(last.buckets, last.bits);
	size_t tables_end = last.offset - BLT_TABLE_ENTRY_BYTES;

	memmove(body->bytes + blt_table_entry_at(kept), body->bytes + value.meta_size,
			last.offset - value.meta_size);
	memmove(body->bytes + tables_end, body->bytes + repeats_at, value.size - repeats_at);
	body->size = tables_end + (value.size - repeats_at);
	for (size_t i = 0; i < kept; i++)
	{
		BltTable moved = blt_table(&value, i);

		moved.offset -= BLT_TABLE_ENTRY_BYTES;
		blt_write_table(body->bytes, i, &moved);
	}
	blt_store32(body->bytes + BLT_AT_TABLE_COUNT, (uint32_t) kept);
}

void
blt_cuckoo_shrink(BltBuffer *body)
{
	while (last_layer_is_spare(body) && empty_last_layer(body))
		drop_last_layer(body);
}
