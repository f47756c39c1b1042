/* Counting the keys of a cuckoo filter, and checking it. */
#include "core/cuckoo/cuckoo.h"

#include <math.h>

uint64_t
blt_cuckoo_count_copies(BltValue *value, uint64_t hash)
{
	uint64_t copies = 0;

	for (size_t i = 0; i < blt_table_count(value); i++)
	{
		BltTable table = blt_table(value, i);
		BltHome home = blt_home(&table, hash);
		uint64_t slots = 0;

		for (size_t side = 0; side < 2; side++)
		{
			BltBucket bucket = blt_read_bucket(&table, value, home.buckets[side]);

			for (unsigned slot = 0; slot < BLT_SLOTS; slot++)
				slots += blt_slot(&table, bucket, slot) == home.fingerprint;
		}
		if (slots > 0)
			copies += slots + blt_repeats_of(value, i, &home);
	}
	return copies;
}

static void
stats(const BltValue *value, BltStats *stats)
{
	uint64_t first_capacity = blt_load64(value->meta + BLT_AT_CUCKOO_CAPACITY);
	double expected_matches = 0;

	*stats = (BltStats){.target_fpr = blt_load_double(value->meta + BLT_AT_CUCKOO_FPR),
						.layers = blt_table_count(value)};
	for (size_t i = 0; i < stats->layers; i++)
	{
		BltTable table = blt_table(value, i);

		expected_matches += ldexp(2.0 * table.occupied / table.buckets, -(int) table.bits);
		stats->cardinality += table.occupied;
		stats->capacity += first_capacity << table.doublings;
	}
	stats->fpr = -expm1(-expected_matches);
}

static uint64_t
meta_size(const uint8_t *body)
{
	return BLT_AT_TABLES + (uint64_t) blt_load32(body + BLT_AT_TABLE_COUNT) * BLT_TABLE_ENTRY_BYTES;
}

/* For the first table, "before" has its bucket count, no doublings, and no fingerprint bits. */
static const char *
check_table(const BltTable *table, const BltTable *before)
{
	uint64_t first_buckets = before->buckets >> before->doublings;

	if (table->bits < BLT_MIN_FINGERPRINT_BITS || table->bits > BLT_MAX_FINGERPRINT_BITS)
		return "a layer's fingerprint width is out of range";
	if (first_buckets == 0 || first_buckets % 2 != 0)
		return "its number of buckets is zero or odd";
	if (table->bits <= before->bits || table->doublings < before->doublings ||
		table->doublings >= 32 || table->buckets != first_buckets << table->doublings)
		return "a layer does not refine the one before it";
	if (table->occupied > (uint64_t) table->buckets * BLT_SLOTS)
		return "a layer has more keys than slots";
	return NULL;
}

static const char *
check_meta(const BltValue *value)
{
	double fpr = blt_load_double(value->meta + BLT_AT_CUCKOO_FPR);
	uint64_t capacity = blt_load64(value->meta + BLT_AT_CUCKOO_CAPACITY);
	uint64_t end = value->meta_size;
	BltTable before = {0};

	if (blt_table_count(value) == 0 || blt_table_count(value) > BLT_MAX_TABLES)
		return "its number of layers is out of range";
	if (!(fpr >= BLT_MIN_FPR && fpr <= BLT_MAX_FPR))
		return "its target rate is out of range";
	before.buckets = blt_table(value, 0).buckets;
	if (capacity == 0 || capacity > (uint64_t) before.buckets * BLT_SLOTS)
		return "its capacity is out of range";

	for (size_t i = 0; i < blt_table_count(value); i++)
	{
		BltTable table = blt_table(value, i);
		const char *phrase = check_table(&table, &before);

		if (phrase != NULL)
			return phrase;
		if (!blt_all_zero(value->meta + blt_table_entry_at(i) + BLT_TABLE_PADDING, 2))
			return "its padding is not zero";
		if (table.offset != end)
			return "a layer does not start where the one before it ends";
		end += blt_table_size(table.buckets, table.bits);
		before = table;
	}
	end += (uint64_t) blt_repeat_count(value) * BLT_REPEAT_BYTES;
	return end == value->size ? NULL : "its layers and repeats do not add up to its size";
}

static const char *
check_body(const BltValue *value)
{
	for (size_t i = 0; i < blt_table_count(value); i++)
	{
		BltTable table = blt_table(value, i);
		uint64_t slot_bytes = (uint64_t) table.buckets * BLT_SLOTS * table.bits / 8;
		uint64_t occupied = 0;

		for (uint32_t index = 0; index < table.buckets; index++)
		{
			BltBucket bucket = blt_bucket_in(&table, value->bytes, index);

			if (index % BLT_BATCH == 0)
				blt_yield();
			for (unsigned slot = 0; slot < BLT_SLOTS; slot++)
				occupied += blt_slot(&table, bucket, slot) != 0;
		}
		if (occupied != table.occupied)
			return "a layer's count of keys does not match its slots";
		if (!blt_all_zero(value->bytes + table.offset + slot_bytes,
						  blt_table_size(table.buckets, table.bits) - slot_bytes))
			return "its padding is not zero";
	}
	return blt_repeats_check(value);
}

const BltReader blt_cuckoo_reader = {
	.name = "cuckoo",
	.type = BLT_TYPE_CUCKOO,
	.meta_size = meta_size,
	.check_meta = check_meta,
	.check_body = check_body,
	.probe = blt_cuckoo_probe,
	.probe_batch = blt_cuckoo_probe_batch,
	.stats = stats,
};
