/* Fixed bytes, which must be the same on every platform. Run it from the repository's root. */
#include <inttypes.h>
#include <stdio.h>

#include "core/bloom/bloom.h"
#include "core/bloom/counters.h"
#include "core/bloom/shape.h"
#include "core/cuckoo/cuckoo.h"
#include "core/fuse/fuse.h"
#include "core/simd.h"
#include "test/unit/filter_support.h"

static const BltFamily numbers = {.kind = BLT_KIND_NUMBER};

/* The bytes of the hex block that this line opens. Its lines have a comment after the last. */
static BltBuffer
listing_at(const char *fence)
{
	FILE *file = fopen("docs/formats.md", "r");
	BltBuffer listing = new_buffer();
	char line[200];
	bool inside = false;

	CHECK(file != NULL);
	while (fgets(line, sizeof(line), file) != NULL)
	{
		if (line[0] == '`')
			inside = strcmp(line, fence) == 0;
		for (char *at = line, *end; inside; at = end)
		{
			unsigned long byte = strtoul(at, &end, 16);

			if (end == at)
				break;
			CHECK(blt_resize(&listing, listing.size + 1) == BLT_OK);
			listing.bytes[listing.size - 1] = (uint8_t) byte;
		}
	}
	CHECK(fclose(file) == 0 && listing.size > 0);
	return listing;
}

static void
check_example(const BltFilterType *type, const char *fence)
{
	uint64_t *hashes = sorted_hashes(KEYS(1, 3));
	BltBuffer body =
		build_from_run(type, SELF_SIZED(0.01, 3), (BltHashRun){hashes, (uint32_t[]){2, 1, 1}, 3});
	BltBuffer form = outside_form(type->reader, &numbers, &body);
	BltBuffer listing = listing_at(fence);

	CHECK(hashes[0] == blt_hash_integer(3) && same_bytes(&form, &listing));
	free(hashes);
	free_bodies((BltBuffer[]){body, form, listing}, 3);
}

static void
the_worked_examples_are_right(void)
{
	check_example(&blt_bloom_type, "```hex bloom\n");
	check_example(&blt_cuckoo_type, "```hex cuckoo\n");
	check_example(&blt_binary_fuse_type, "```hex binary_fuse\n");
}

static void
hashes_shards_and_shapes_are_as_documented(void)
{
	CHECK(blt_hash("", 0) == 0xEF46DB3751D8E999);
	CHECK(blt_hash_integer(1) == 0x9F29CB17A2A49995 && blt_shard(0x9F29CB17A2A49995, 1000) == 382);
	CHECK(blt_hash_integer(2) == 0xEAC73E4044E82DB0 && blt_shard(0xEAC73E4044E82DB0, 1000) == 201);
	CHECK(blt_hash_integer(3) == 0x87B8166DA7EC4841 && blt_shard(0x87B8166DA7EC4841, 1000) == 381);
	CHECK(blt_bloom_geometry(0.01, 1000000, 0).blocks == 41236);
	CHECK(blt_bloom_geometry(0.0001, 1000000, 0).blocks == 75075);
	CHECK(blt_bloom_geometry(0.0001, 1000000, 0).probes == 13);
}

static void
check_checksum(const BltFilterType *type, const BltBuffer *body, uint64_t expected)
{
	BltBuffer form = outside_form(type->reader, &numbers, body);
	uint64_t checksum = blt_load64(form.bytes + form.size - BLT_CHECKSUM_BYTES);

	if (checksum != expected)
		printf("# a %s has the checksum 0x%016" PRIx64 "\n", type->reader->name, checksum);
	CHECK(fflush(stdout) == 0 && checksum == expected);
	free(form.bytes);
}

/* These checksums were worked out from docs/formats.md, by a separate program. */
static void
built_blooms_have_fixed_bytes(void)
{
	const struct
	{
		BltShape shape;
		uint64_t checksums[2];
	} cases[] = {
		{FIXED(0.01, 1000, BLT_LAYOUT_BLOCKED), {0x5bd97e632980aa39, 0x9339816b93dfe918}},
		{FIXED(1e-6, 1000, BLT_LAYOUT_CLASSIC), {0xf6882cca0d5a7219, 0xa48c8eb66d3cb018}},
		{FIXED(0.03, 1000, BLT_LAYOUT_PARQUET), {0xc1a9ecb5a4ca79e6, 0x5af892ede0a071c4}},
	};

	for (size_t i = 0; i < 2 * LENGTH(cases); i++)
	{
		const BltFilterType *type = i % 2 == 0 ? &blt_bloom_type : &blt_counting_bloom_type;
		BltBuffer body = build_with_copies(type, cases[i / 2].shape, KEYS(0, 1000), 3);

		check_checksum(type, &body, cases[i / 2].checksums[i % 2]);
		free(body.bytes);
	}
}

/* The rest are this code's own results on x86-64. They change if growth or placement does. */
static void
grown_and_merged_blooms_have_fixed_bytes(void)
{
	const BltFilterType *bloom = &blt_bloom_type;
	BltBuffer loose = build_filter(bloom, FIXED(0.05, 10, 0), NO_KEYS);
	BltBuffer tight = build_filter(bloom, SELF_SIZED(1e-9, 10), KEYS(-10, 10));
	BltBuffer merged;

	CHECK(add_keys(bloom, &loose, KEYS(0, 5000)) == BLT_OK);
	CHECK(add_keys(bloom, &tight, KEYS(5000, 1000)) == BLT_OK);
	merged = union_of(bloom, &loose, &tight);
	check_checksum(bloom, &merged, 0xdc7e50240a3ef6fd);
	free_bodies((BltBuffer[]){loose, tight, merged}, 3);
}

static void
cuckoos_have_fixed_bytes(void)
{
	const BltFilterType *cuckoo = &blt_cuckoo_type;
	const struct
	{
		double fpr;
		uint64_t checksum;
	} cases[] = {
		{0.02, 0x96aa9b4b89d9e9b9}, {1e-4, 0x0e719f0a7442f820}, {1e-9, 0x96a43fe483bcda49}};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		BltBuffer body = build_filter(cuckoo, SELF_SIZED(cases[i].fpr, 4000), KEYS(0, 4000));

		CHECK(add_keys(cuckoo, &body, KEYS(3800, 2000)) == BLT_OK);
		remove_keys(cuckoo, &body, KEYS(3700, 200));
		check_checksum(cuckoo, &body, cases[i].checksum);
		free(body.bytes);
	}
}

/* Three segments, and a chain. */
static void
binary_fuses_have_fixed_bytes(void)
{
	const BltFilterType *fuse = &blt_binary_fuse_type;
	BltBuffer three = build_filter(fuse, SELF_SIZED(1e-9, 4000), KEYS(0, 4000));
	BltBuffer chain = build_filter(fuse, SELF_SIZED(0.01, 50000), KEYS(0, 50000));

	check_checksum(fuse, &three, 0x015e8082c02d829e);
	check_checksum(fuse, &chain, 0xcdf06aa0c1779de6);
	free_bodies((BltBuffer[]){three, chain}, 2);
}

int
main(void)
{
	RUN(the_worked_examples_are_right);
	RUN(hashes_shards_and_shapes_are_as_documented);
	for (int vectors = 0; vectors < 2; vectors++)
	{
		blt_simd_enable(vectors);
		RUN(built_blooms_have_fixed_bytes);
		RUN(grown_and_merged_blooms_have_fixed_bytes);
		RUN(cuckoos_have_fixed_bytes);
	}
	RUN(binary_fuses_have_fixed_bytes);
	return finish_tests();
}
