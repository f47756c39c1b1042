/* The validator of bitsets, on bodies put together by hand, and what damage past it can do. */
#include <stdlib.h>

#include "core/simd.h"
#include "test/unit/bitset_model.h"
#include "test/unit/support.h"

#define FULL UINT64_MAX
#define FULL_5 FULL, FULL, FULL, FULL, FULL
#define FULL_15 FULL_5, FULL_5, FULL_5

typedef struct Body
{
	const char *fault; /* a part of the expected phrase, or NULL for a valid body */
	struct
	{
		uint32_t segments;
		uint32_t words;
		uint64_t cardinality;
		int64_t min;
		int64_t max;
	} meta;
	uint64_t words[20];
	int64_t directory[7]; /* indexes and first ids in turn */
} Body;

/* clang-format off */
static const Body bodies[] = {
	{NULL, {0, 0, 0, 0, 0}, {0}, {0}},
	{"no segments", {0, 0, 1, 0, 0}, {0}, {0}},
	{"no segments", {0, 1, 0, 0, 0}, {0}, {1}},
	{"belong to no segment", {0, 0, 0, 0, 0}, {0}, {1}},

	{NULL, {1, 1, 2, -63, -61}, {10}, {0, -64, 1}},
	{"count of members", {1, 1, 3, -63, -61}, {10}, {0, -64, 1}},
	{"do not fit", {1, 1, 4, -63, -61}, {10}, {0, -64, 1}},
	{"do not fit", {1, 1, 0, -63, -61}, {10}, {0, -64, 1}},
	{"do not fit", {1, 1, 2, -61, -63}, {10}, {0, -64, 1}},
	{"least or greatest", {1, 1, 2, -64, -61}, {10}, {0, -64, 1}},
	{"least or greatest", {1, 1, 2, -63, -60}, {10}, {0, -64, 1}},
	{"no known kind", {1, 1, 2, -63, -61}, {10}, {0, -62, 1}},
	{"more segments than words", {2, 1, 1, 0, 0}, {1}, {0, 0, 1, 640, 1}},
	{"belong to no segment", {1, 2, 1, 0, 0}, {1, 1}, {1, 0, 2}},
	{"belong to no segment", {1, 2, 1, 0, 0}, {1, 1}, {0, 0, 1}},

	/* Gaps. */
	{NULL, {1, 4, 2, 0, 192}, {1, 0, 0, 1}, {0, 0, 4}},
	{NULL, {2, 2, 2, 0, 256}, {1, 1}, {0, 0, 1, 256, 2}},
	{"near enough", {2, 2, 2, 0, 192}, {1, 1}, {0, 0, 1, 192, 2}},
	{"gap that should", {1, 5, 2, 0, 256}, {1, 0, 0, 0, 1}, {0, 0, 5}},
	{"empty word", {1, 2, 1, 64, 64}, {0, 1}, {0, 0, 2}},
	{"empty word", {1, 2, 1, 0, 0}, {1, 0}, {0, 0, 2}},
	{"inconsistent", {2, 2, 2, 0, 256}, {1, 1}, {0, 256, 1, 0, 2}},
	{"inconsistent", {2, 2, 2, 0, 256}, {1, 1}, {0, 0, 0, 256, 2}},
	{"inconsistent", {2, 2, 2, 0, 256}, {1, 1}, {0, 0, 3, 256, 2}},
	{"inconsistent", {1, 2, 2, 0, INT64_MAX}, {1, 1}, {0, INT64_MAX - 63, 2}},

	/* Runs. */
	{NULL, {1, 15, 960, 0, 959}, {FULL_15}, {0, 0, 15}},
	{NULL, {1, 1, 1024, 0, 1023}, {16}, {0, 1, 1}},
	{"should be a run", {1, 16, 1024, 0, 1023}, {FULL_15, FULL}, {0, 0, 16}},
	{"short enough", {1, 1, 960, 0, 959}, {15}, {0, 1, 1}},
	{"more than its length", {1, 2, 1024, 0, 1023}, {16, 16}, {0, 1, 2}},
	{"inconsistent", {1, 1, 1, 0, 0}, {0}, {0, 1, 1}},
	{"inconsistent", {1, 1, 1, 0, 0}, {(UINT64_C(1) << 57) + 1}, {0, 1, 1}},
	{NULL, {2, 2, 2048, 0, 2111}, {16, 16}, {0, 1, 1, 1089, 2}},
	{"stops short", {2, 2, 2048, 0, 2047}, {16, 16}, {0, 1, 1, 1025, 2}},
	{NULL, {2, 2, 1088, 0, 1151}, {16, FULL}, {0, 1, 1, 1088, 2}},
	{"stops short", {2, 2, 1088, 0, 1087}, {16, FULL}, {0, 1, 1, 1024, 2}},
	{"stops short", {2, 2, 1088, 0, 1087}, {FULL, 16}, {0, 0, 1, 65, 2}},
};
/* clang-format on */

static BltBuffer
assemble(const Body *body)
{
	BltBuffer set = new_buffer();
	uint8_t *at;

	CHECK(blt_resize(&set, 36 + 8 * body->meta.words + 12 * body->meta.segments) == BLT_OK);
	blt_store32(set.bytes, body->meta.segments);
	blt_store32(set.bytes + 4, body->meta.words);
	blt_store64(set.bytes + 8, body->meta.cardinality);
	blt_store64(set.bytes + 16, (uint64_t) body->meta.min);
	blt_store64(set.bytes + 24, (uint64_t) body->meta.max);
	at = set.bytes + 32;
	for (size_t i = 0; i < body->meta.words; i++, at += 8)
		blt_store64(at, body->words[i]);
	for (size_t i = 0; i < body->meta.segments; i++, at += 12)
	{
		blt_store32(at, (uint32_t) body->directory[2 * i]);
		blt_store64(at + 4, (uint64_t) body->directory[2 * i + 1]);
	}
	blt_store32(at, (uint32_t) body->directory[2 * (size_t) body->meta.segments]);
	return set;
}

static const char *
fault_of(const BltBuffer *set)
{
	BltValue value = blt_view(&blt_bitset_reader, set->bytes, set->size);
	const char *phrase = blt_bitset_reader.check_meta(&value);

	return phrase != NULL ? phrase : blt_bitset_reader.check_body(&value);
}

static void
check_valid_set(const BltBuffer *set)
{
	Model model = model_decode(set->bytes);

	check_set(set, &model);
	free(model.ranges);
}

static void
each_rule_is_enforced(void)
{
	for (size_t i = 0; i < sizeof(bodies) / sizeof(*bodies); i++)
	{
		BltBuffer set = assemble(&bodies[i]);
		const char *phrase = fault_of(&set);

		CHECK((phrase == NULL) == (bodies[i].fault == NULL));
		if (phrase == NULL)
			check_valid_set(&set);
		else
			CHECK(strstr(phrase, bodies[i].fault) != NULL);
		set.size--;
		CHECK(strstr(fault_of(&set), "its size") != NULL);
		free(set.bytes);
	}
}

/* Every one-bit change is refused or gives another canonical set, and none makes a read stray. */
static void
no_damage_is_unsafe(void)
{
	ModelRange ranges[] = {{-5000, -3000}, {-2990, -2990}, {1, 3},
						   {190, 400},	   {9000, 9000},   {INT64_MAX - 2000, INT64_MAX}};
	BltBuffer sound = model_encode(&(Model){ranges, 6});
	BltBuffer set = in_format(1, &sound);
	int accepted = 0;
	int noticed = 0;

	for (size_t bit = 0; bit < 8 * set.size; bit++)
	{
		BltValue other = blt_view(&blt_bitset_reader, sound.bytes, sound.size);
		BltValue value = blt_view(&blt_bitset_reader, set.bytes, set.size);

		set.bytes[bit / 8] ^= 1 << bit % 8;
		if (fault_of(&set) == NULL)
		{
			check_valid_set(&set);
			accepted++;
		}
		else if (blt_bitset_reader.check_meta(&value) == NULL)
			noticed += run_on_damaged(&value, &other);
		set.bytes[bit / 8] ^= 1 << bit % 8;
	}
	CHECK(accepted > 0 && noticed > 0);
	free(sound.bytes);
	free(set.bytes);
}

/* The same for format 2, with a segment of each kind. No input is taken in this format. */
static void
no_damage_to_format2_is_unsafe(void)
{
	Model model = {0};
	BltBuffer sound;
	BltBuffer set;
	int noticed = 0;

	model_add(&model, -9000000, -8000000);
	for (int64_t i = 0; i < 20; i++)
	{
		model_add(&model, i * 500, i * 500);
		model_add(&model, 70000 + i * 500, 70100 + i * 500);
		model_add(&model, 140000 + i * 3, 140000 + i * 3);
		model_add(&model, (i % 5 + 1) << 40, (i % 5 + 1) << 40);
	}
	model_add(&model, INT64_MAX - 9, INT64_MAX);
	model_tidy(&model);
	sound = model_encode(&model);
	set = model_encode(&model);
	CHECK(strstr(fault_of(&set), "only tables hold") != NULL);
	for (size_t bit = 0; bit < 8 * set.size; bit += bit < 8 * 40 ? 1 : 3)
	{
		BltValue other = set_view(&sound);
		BltValue value;

		blt_simd_enable(bit % 2 == 0);
		set.bytes[bit / 8] ^= 1 << bit % 8;
		value = blt_view(&blt_bitset_reader, set.bytes, set.size);
		if (blt_bitset_reader.check_meta(&value) == NULL)
			noticed += run_on_damaged(&value, &other);
		set.bytes[bit / 8] ^= 1 << bit % 8;
	}
	CHECK(noticed > 0);
	free(model.ranges);
	free(sound.bytes);
	free(set.bytes);
}

/* A directory too long for one slice, and out of order, must not keep the search going. */
static void
a_scrambled_directory_is_safe(void)
{
	uint64_t seed = 1;
	Model model = {0};
	BltBuffer sound;
	BltBuffer set;

	for (int64_t i = 0; i < 2000; i++)
		model_add(&model, i * 1000, i * 1000);
	sound = model_encode(&model);
	set = in_format(1, &sound);
	for (int round = 0; round < 25; round++)
	{
		BltValue other = blt_view(&blt_bitset_reader, sound.bytes, sound.size);
		BltValue value = blt_view(&blt_bitset_reader, set.bytes, set.size);

		for (int i = 0; i < 50; i++)
			blt_store64(set.bytes + 32 + 8 * model.count + 12 * (next_random(&seed) % 2000) + 4,
						(uint64_t) ((int64_t) next_random(&seed) >> 2 * round));
		CHECK(run_on_damaged(&value, &other));
	}
	free(model.ranges);
	free(sound.bytes);
	free(set.bytes);
}

int
main(void)
{
	RUN(each_rule_is_enforced);
	RUN(no_damage_is_unsafe);
	RUN(no_damage_to_format2_is_unsafe);
	RUN(a_scrambled_directory_is_safe);
	return finish_tests();
}
