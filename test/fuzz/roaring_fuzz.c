/* Any bytes as a Roaring bitmap of each width. One that is taken must have the members it lists. */
#include <stdlib.h>

#include "core/bitset/roaring.h"
#include "test/unit/bitset_model.h"
#include "test/unit/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void
add(Model *model, uint64_t first, uint64_t further)
{
	model_add(model, (int64_t) first, (int64_t) (first + further));
}

/* Reads a valid 32-bit bitmap as the specification says to, and returns its end. */
static const uint8_t *
decode_bitmap(Model *model, uint64_t high_bits, const uint8_t *at)
{
	bool has_runs = blt_load16(at) == 12347;
	size_t count = has_runs ? blt_load16(at + 2) + 1U : blt_load32(at + 4);
	const uint8_t *start = at;
	const uint8_t *is_run = at + 4;
	const uint8_t *header = has_runs ? is_run + (count + 7) / 8 : at + 8;
	bool has_offsets = !has_runs || count >= 4;

	at = header + (has_offsets ? 8 : 4) * count;
	for (size_t i = 0; i < count; i++, header += 4)
	{
		uint64_t first = high_bits << 32 | (uint64_t) blt_load16(header) << 16;
		size_t members = blt_load16(header + 2) + 1U;

		CHECK(!has_offsets || start + blt_load32(header + 4 * count) == at);
		if (has_runs && is_run[i / 8] >> i % 8 & 1)
		{
			size_t runs = blt_load16(at);

			for (at += 2; runs > 0; runs--, at += 4)
				add(model, first + blt_load16(at), blt_load16(at + 2));
		}
		else if (members <= 4096)
			for (; members > 0; members--, at += 2)
				add(model, first + blt_load16(at), 0);
		else
		{
			for (size_t bit = 0; bit < 65536; bit++)
				if (at[bit / 8] >> bit % 8 & 1)
					add(model, first + bit, 0);
			at += 8192;
		}
	}
	return at;
}

static void
check_members(const BltBuffer *set, const uint8_t *bytes, size_t size, BltRoaringWidth width)
{
	Model model = {0};
	const uint8_t *at = width == BLT_ROARING_32 ? decode_bitmap(&model, 0, bytes) : bytes + 8;

	for (uint64_t left = width == BLT_ROARING_64 ? blt_load64(bytes) : 0; left > 0; left--)
		at = decode_bitmap(&model, blt_load32(at), at + 4);
	CHECK(at == bytes + size);
	model_tidy(&model);
	check_contents(set, &model);
	free(model.ranges);
}

static void
try_width(const uint8_t *bytes, size_t size, BltRoaringWidth width)
{
	BltBuffer set = new_buffer();
	BltBuffer again = new_buffer();
	const char *fault;

	CHECK(blt_bitset_from_roaring(bytes, size, width, &set, &fault) == BLT_OK);
	CHECK(set.room <= 4 * size + 100);
	if (fault == NULL)
	{
		BltValue value = set_view(&set);

		CHECK(blt_guess_roaring_form(bytes, size) == blt_portable_form(width));
		check_members(&set, bytes, size, width);
		CHECK(blt_bitset_to_roaring(&value, width, &again) == BLT_OK && value.fault == NULL);
		check_members(&set, again.bytes, again.size, width);
	}
	free(set.bytes);
	free(again.bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	CHECK(blt_guess_roaring_form(bytes, size) < BLT_FORM_COUNT);
	try_width(bytes, size, BLT_ROARING_32);
	try_width(bytes, size, BLT_ROARING_64);
	return 0;
}
