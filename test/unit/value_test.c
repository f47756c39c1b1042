/* The validator of outside forms, and cancelling, for the three filter types. */
#include <stdio.h>

#include "core/bloom/bloom.h"
#include "core/bloom/counters.h"
#include "core/cuckoo/cuckoo.h"
#include "test/unit/filter_support.h"

enum
{
	BLOOM,
	COUNTING,
	CUCKOO,
	TYPES
};

static const BltFilterType *const types[TYPES] = {&blt_bloom_type, &blt_counting_bloom_type,
												  &blt_cuckoo_type};
static const BltFamily pair = {BLT_KIND_ROW, 2, {BLT_KIND_NUMBER, BLT_KIND_TEXT}};

/* A value of row keys that has grown to two layers if it can, with repeats if it counts them. */
static BltBuffer
sample_form(size_t type)
{
	BltBuffer body = build_with_copies(types[type], FIXED(0.01, 2, 0), KEYS(0, 2), 2);
	BltBuffer form;

	CHECK(add_keys(types[type], &body, KEYS(2, type == CUCKOO ? 12 : 40)) == BLT_OK);
	CHECK(stats_of(types[type], &body).layers == (type == COUNTING ? 1 : 2));
	form = outside_form(types[type]->reader, &pair, &body);
	free(body.bytes);
	return form;
}

/* From an exact allocation, so that ASan sees a read past the end. */
static BltFault
validate(size_t type, const uint8_t *bytes, size_t size, bool mend_checksum)
{
	uint8_t *exact = memcpy(malloc(size + (size == 0)), bytes, size);
	BltValue value;
	BltFault fault;

	if (mend_checksum && size >= BLT_CHECKSUM_BYTES)
		blt_store64(exact + size - BLT_CHECKSUM_BYTES,
					blt_checksum(exact, size - BLT_CHECKSUM_BYTES));
	fault = blt_validate(types[type]->reader, exact, size, &value);
	free(exact);
	return fault;
}

static void
a_value_opens_as_its_own_type_only(void)
{
	for (size_t type = 0; type < TYPES; type++)
	{
		BltBuffer form = sample_form(type);

		for (size_t reader = 0; reader < TYPES; reader++)
		{
			const char *phrase = validate(reader, form.bytes, form.size, false).phrase;

			CHECK(reader == type ? phrase == NULL : strstr(phrase, types[type]->reader->name) != 0);
		}
		free(form.bytes);
	}
}

static void
every_family_survives_and_keeps_blocks_aligned(void)
{
	BltBuffer body = build_filter(types[BLOOM], FIXED(0.01, 2, 0), NO_KEYS);

	for (int i = 0; i < BLT_KIND_COUNT + BLT_MAX_FIELDS; i++)
	{
		BltFamily family = {.kind = i};
		BltBuffer form;
		BltValue value;

		if (i >= BLT_KIND_COUNT)
			family = (BltFamily){.kind = BLT_KIND_ROW, .field_count = i - BLT_KIND_COUNT + 1};
		for (size_t field = 0; field < family.field_count; field++)
			family.fields[field] = (uint8_t) (1 + field % BLT_KIND_TIMESTAMPTZ);
		form = outside_form(&blt_bloom_reader, &family, &body);
		CHECK(blt_validate(&blt_bloom_reader, form.bytes, form.size, &value).phrase == NULL);
		CHECK(blt_same_family(&value.family, &family) && value.size == body.size);
		CHECK((value.bytes + value.meta_size - form.bytes) % 32 == 0);
		free(form.bytes);
	}
	free(body.bytes);
}

static void
every_other_length_is_refused_whatever_the_checksum(void)
{
	for (size_t type = 0; type < TYPES; type++)
	{
		BltBuffer form = sample_form(type);
		size_t right_size = form.size;

		CHECK(blt_resize(&form, right_size + 64) == BLT_OK);
		for (size_t size = 0; size <= form.size; size++)
			for (int mended = 0; mended < 2; mended++)
				CHECK((validate(type, form.bytes, size, mended).phrase == NULL) ==
					  (size == right_size));
		free(form.bytes);
	}
}

static void
a_value_past_the_size_limit_does_not_open(void)
{
	const size_t largest = BLT_MAX_VALUE_BYTES - BLT_CHECKSUM_BYTES;
	BltBuffer form = sample_form(BLOOM);
	BltValue value;

	CHECK(blt_open_header(&blt_bloom_reader, form.bytes, largest, &value).phrase == NULL);
	CHECK(blt_open_header(&blt_bloom_reader, form.bytes, largest + 1, &value).phrase != NULL);
	free(form.bytes);
}

static void
every_changed_byte_is_refused(void)
{
	for (size_t type = 0; type < TYPES; type++)
	{
		BltBuffer form = sample_form(type);

		for (size_t at = 0; at < form.size; at++)
			for (int change = 1; change <= 256; change++)
			{
				form.bytes[at]++;
				CHECK((validate(type, form.bytes, form.size, false).phrase == NULL) ==
					  (change == 256));
			}
		free(form.bytes);
	}
}

typedef struct Damage
{
	size_t type;
	int at; /* from the end of the body if negative */
	uint8_t byte;
	const char *phrase; /* a part of it */
} Damage;

#define BODY 40
#define LAYER(index) (BODY + BLT_AT_DIRECTORY + BLT_LAYER_ENTRY_BYTES * (index))
#define TABLE(index) (BODY + BLT_AT_TABLES + BLT_TABLE_ENTRY_BYTES * (index))

/* clang-format off */
static const Damage damages[] = {
	{BLOOM, 0, 5, "it is a binary_fuse"},
	{BLOOM, 0, 6, "number of a type"},
	{BLOOM, 1, 0, "version is zero"},
	{BLOOM, 1, 2, "newer than this build"},
	{BLOOM, 2, 2, "hash scheme is unknown to this build"},
	{BLOOM, 3, BLT_KIND_COUNT, "key family is unknown to this build"},
	{BLOOM, 3, BLT_KIND_TEXT, "too many key fields"},
	{BLOOM, 4, 65, "too many key fields"},
	{BLOOM, 5, 1, "flags unknown to this build"},
	{BLOOM, 7, 128, "flags unknown to this build"},
	{BLOOM, 9, BLT_KIND_COUNT, "field's family is unknown to this build"},
	{BLOOM, 9, BLT_KIND_NONE, "no field can have"},
	{BLOOM, 9, BLT_KIND_ROW, "no field can have"},
	{BLOOM, 9, BLT_KIND_INT32, "no field can have"},
	{BLOOM, BODY - 1, 1, "padding"},

	{BLOOM, BODY, 0, "number of layers"},
	{BLOOM, BODY + 3, 255, "ends inside its directory"},
	{BLOOM, BODY + BLT_AT_CELL_BITS, 4, "wrong width"},
	{BLOOM, LAYER(1) + BLT_LAYER_OFFSET, 0, "does not start where"},
	{BLOOM, LAYER(0) + BLT_LAYER_BLOCKS, 0, "size does not suit"},
	{BLOOM, LAYER(1) + BLT_LAYER_BLOCKS + 3, 8, "do not add up"},
	{BLOOM, LAYER(1) + BLT_LAYER_LAYOUT, BLT_LAYOUT_PARQUET, "size does not suit"},
	{BLOOM, LAYER(0) + BLT_LAYER_LAYOUT, 0, "unknown layout"},
	{BLOOM, LAYER(0) + BLT_LAYER_LAYOUT, 4, "unknown layout"},
	{BLOOM, LAYER(0) + BLT_LAYER_LAYOUT, BLT_LAYOUT_CLASSIC, "tally is out of range"},
	{BLOOM, LAYER(0) + BLT_LAYER_PROBES, 7, "number of probes"},
	{BLOOM, LAYER(1) + BLT_LAYER_GENERATION, 65, "origin"},
	{BLOOM, LAYER(1) + BLT_LAYER_FIXED, 1, "origin"},
	{BLOOM, LAYER(0) + BLT_LAYER_SET_BITS + 1, 2, "tally is out of range"},
	{BLOOM, LAYER(1) + BLT_LAYER_SET_BITS, 0, "does not match"},
	{BLOOM, LAYER(1) + BLT_LAYER_PATTERNS + 7, 1, "does not match"},
	{BLOOM, LAYER(0) + BLT_LAYER_FPR + 7, 0, "target rate"},
	{BLOOM, LAYER(0) + BLT_LAYER_FPR + 7, 0x40, "target rate"},
	{BLOOM, LAYER(0) + BLT_LAYER_CAPACITY, 0, "capacity"},
	{BLOOM, LAYER(0) + BLT_LAYER_CAPACITY + 1, 1, "capacity"},
	{BLOOM, -1, 255, "does not match"},

	{COUNTING, BODY, 2, "number of layers"},
	{COUNTING, BODY + BLT_AT_CELL_BITS, 1, "wrong width"},
	{COUNTING, LAYER(1), 1, "padding"},
	{COUNTING, LAYER(0) + BLT_LAYER_SET_BITS, 0, "does not match"},
	{COUNTING, LAYER(0) + BLT_LAYER_PATTERNS + 7, 1, "does not match"},

	{CUCKOO, BODY, 0, "number of layers"},
	{CUCKOO, BODY + BLT_AT_REPEAT_COUNT + 3, 16, "do not add up"},
	{CUCKOO, BODY + BLT_AT_CUCKOO_FPR + 7, 0x40, "target rate"},
	{CUCKOO, BODY + BLT_AT_CUCKOO_CAPACITY, 0, "capacity"},
	{CUCKOO, BODY + BLT_AT_CUCKOO_CAPACITY, 9, "capacity"},
	{CUCKOO, TABLE(1) + BLT_TABLE_OFFSET, 0, "does not start where"},
	{CUCKOO, TABLE(0) + BLT_TABLE_BUCKETS, 3, "zero or odd"},
	{CUCKOO, TABLE(1) + BLT_TABLE_BUCKETS, 6, "does not refine"},
	{CUCKOO, TABLE(0) + BLT_TABLE_OCCUPIED, 9, "more keys than slots"},
	{CUCKOO, TABLE(1) + BLT_TABLE_OCCUPIED, 0, "does not match its slots"},
	{CUCKOO, TABLE(0) + BLT_TABLE_BITS, 7, "fingerprint width"},
	{CUCKOO, TABLE(1) + BLT_TABLE_BITS, 57, "fingerprint width"},
	{CUCKOO, TABLE(1) + BLT_TABLE_BITS, 10, "does not refine"},
	{CUCKOO, TABLE(0) + BLT_TABLE_DOUBLINGS, 1, "does not refine"},
	{CUCKOO, TABLE(1) + BLT_TABLE_DOUBLINGS, 65, "does not refine"},
	{CUCKOO, TABLE(1) + BLT_TABLE_PADDING + 1, 1, "padding"},

	/* The body ends with the last table's padding, and two repeats. */
	{CUCKOO, -33, 1, "padding"},
	{CUCKOO, -16, 2, "does not hold"},
	{CUCKOO, -15, 1, "does not hold"},
	{CUCKOO, -12, 1, "does not hold"},
	{CUCKOO, -11, 1, "does not hold"},
	{CUCKOO, -5, 0, "does not hold"},
	{CUCKOO, -4, 0, "does not hold"},
};
/* clang-format on */

static void
damage_under_a_good_checksum_is_named(void)
{
	for (const Damage *damage = damages; damage < damages + LENGTH(damages); damage++)
	{
		BltBuffer form = sample_form(damage->type);
		uint8_t *base = damage->at < 0 ? form.bytes + form.size - BLT_CHECKSUM_BYTES : form.bytes;
		BltFault fault;

		base[damage->at] = damage->byte;
		fault = validate(damage->type, form.bytes, form.size, true);
		if (fault.phrase == NULL || strstr(fault.phrase, damage->phrase) == NULL)
		{
			fprintf(stderr, "byte %d: %s\n", damage->at, fault.phrase ? fault.phrase : "accepted");
			check_failed(__FILE__, __LINE__, damage->phrase);
		}
		CHECK(fault.newer == (strstr(fault.phrase, "this build") != NULL));
		free(form.bytes);
	}
}

static void
a_repeat_listed_twice_is_refused(void)
{
	BltBuffer form = sample_form(CUCKOO);
	uint8_t *last = form.bytes + form.size - BLT_CHECKSUM_BYTES - BLT_REPEAT_BYTES;

	memcpy(last, last - BLT_REPEAT_BYTES, BLT_REPEAT_BYTES);
	CHECK(strstr(validate(CUCKOO, form.bytes, form.size, true).phrase, "out of order") != NULL);
	free(form.bytes);
}

static void
keys_need_a_family(void)
{
	for (size_t type = 0; type < TYPES; type++)
		for (size_t keys = 0; keys < 2; keys++)
		{
			BltBuffer body = build_filter(types[type], FIXED(0.01, 100, 0), KEYS(0, keys));
			BltBuffer form = outside_form(types[type]->reader, &(BltFamily){0}, &body);

			CHECK((validate(type, form.bytes, form.size, false).phrase == NULL) == (keys == 0));
			free_bodies((BltBuffer[]){body, form}, 2);
		}
}

static size_t yields;

static void
count_yield(void)
{
	yields++;
}

/* Nothing grows here, so the yields are those of the batches themselves. */
static void
every_batch_of_an_edit_can_be_cancelled(void)
{
	const size_t batches = 10;
	const Keys keys = KEYS(0, batches * BLT_BATCH);

	blt_yield_hook = count_yield;
	for (size_t type = 0; type < TYPES; type++)
	{
		BltBuffer body = build_filter(types[type], FIXED(1e-9, 2 * keys.count, 0), NO_KEYS);

		yields = 0;
		CHECK(add_keys(types[type], &body, keys) == BLT_OK && yields >= batches);
		if (types[type]->dynamic->remove != NULL)
		{
			yields = 0;
			remove_keys(types[type], &body, keys);
			CHECK(yields >= batches);
		}
		free(body.bytes);
	}
	blt_yield_hook = NULL;
}

int
main(void)
{
	RUN(a_value_opens_as_its_own_type_only);
	RUN(every_family_survives_and_keeps_blocks_aligned);
	RUN(every_other_length_is_refused_whatever_the_checksum);
	RUN(a_value_past_the_size_limit_does_not_open);
	RUN(every_changed_byte_is_refused);
	RUN(damage_under_a_good_checksum_is_named);
	RUN(a_repeat_listed_twice_is_refused);
	RUN(keys_need_a_family);
	RUN(every_batch_of_an_edit_can_be_cancelled);
	return finish_tests();
}
