/* Any bytes as a stored cuckoo, under a good checksum. */
#include "core/cuckoo/cuckoo.h"
#include "test/fuzz/filter_harness.h"

static void
mend_table(BltBuffer *body, size_t index)
{
	BltTable table = blt_table(&(BltValue){.meta = body->bytes}, index);
	size_t slot_bytes = (size_t) table.buckets * BLT_SLOTS * table.bits / 8;

	memset(body->bytes + table.offset + slot_bytes, 0,
		   blt_table_size(table.buckets, table.bits) - slot_bytes);
	table.occupied = 0;
	for (uint32_t bucket = 0; bucket < table.buckets; bucket++)
		for (unsigned slot = 0; slot < BLT_SLOTS; slot++)
			table.occupied +=
				blt_slot(&table, blt_bucket_in(&table, body->bytes, bucket), slot) != 0;
	blt_write_table(body->bytes, index, &table);
}

static void
mend(BltBuffer *body)
{
	BltValue value = blt_view(&blt_cuckoo_reader, body->bytes, body->size);
	size_t count = blt_table_count(&value);
	uint64_t repeats = blt_repeat_count(&value);
	uint64_t end = value.meta_size;

	for (size_t i = 0; i < count; i++)
	{
		BltTable table = blt_table(&value, i);

		if (table.bits < 2 || table.bits > BLT_MAX_FINGERPRINT_BITS || table.doublings >= 32)
			return;
		table.buckets = blt_table(&value, 0).buckets / 2 * 2 << table.doublings;
		table.offset = (uint32_t) end;
		end += blt_table_size(table.buckets, table.bits);
		blt_write_table(body->bytes, i, &table);
	}
	if (count == 0 || blt_resize(body, end + repeats * BLT_REPEAT_BYTES) != BLT_OK)
		return;
	for (size_t i = 0; i < count; i++)
		mend_table(body, i);

	/* Uncounted entries are loose ones, which sealing sorts. */
	blt_store32(body->bytes + BLT_AT_REPEAT_COUNT, 0);
	blt_repeats_seal(body);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_filter(&(FilterTarget){&blt_cuckoo_type, mend, NULL}, bytes, size);
	return 0;
}
