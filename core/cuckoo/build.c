/* Sizing a cuckoo filter, and building one from all of its keys. */
#include "core/cuckoo/cuckoo.h"

/* 3.82 keys a bucket is a load of 95.5%. Four-slot buckets can take about 98%. */
#define KEYS_PER_100_BUCKETS 382

/* A probe meets two buckets, so at that load a little under this many fingerprints. */
#define FINGERPRINTS_MET 7.7

static unsigned
fingerprint_bits(double fpr)
{
	unsigned bits = BLT_MIN_FINGERPRINT_BITS;

	/* Scaling by a power of two is exact, so every machine finds the same width. */
	while (fpr * (double) (UINT64_C(1) << bits) < (double) FINGERPRINTS_MET)
		bits++;
	return bits;
}

static uint64_t
buckets_for(uint64_t keys)
{
	return blt_round_up((keys * 100 + KEYS_PER_100_BUCKETS - 1) / KEYS_PER_100_BUCKETS, 2);
}

/* Keys that are still to come need a margin: by chance, a small table can jam early. */
static uint64_t
buckets_of_shape(const BltShape *shape)
{
	return buckets_for(shape->capacity + (shape->fixed ? 3 * blt_square_root(shape->capacity) : 0));
}

static uint64_t
size_with(uint64_t buckets, unsigned bits)
{
	return blt_table_entry_at(1) + blt_table_size(buckets, bits);
}

static uint64_t
body_size(const BltShape *shape)
{
	return size_with(buckets_of_shape(shape), fingerprint_bits(shape->fpr));
}

/* Goes through the keys in order, which is the order of their first buckets too. */
typedef struct Sweep
{
	uint32_t bucket;
	unsigned earlier; /* keys of the same first bucket before this one */
} Sweep;

BLT_INLINE void
sweep_to(Sweep *sweep, const BltTable *table, uint64_t hash)
{
	uint32_t bucket = blt_scale(hash, table->buckets);

	sweep->earlier = (sweep->earlier + 1) & -(unsigned) (bucket == sweep->bucket);
	sweep->bucket = bucket;
}

/* One sequential pass gives each bucket the first four of its keys: over 80% of all keys. */
BLT_INLINE void
fill_first_buckets(const BltTable *table, uint8_t *body, const BltHashRun *runs, size_t run_count)
{
	Sweep sweep = {UINT32_MAX, 0};
	uint64_t window = 0; /* the eight bytes at "at", so that no load waits for the last store */
	uint64_t at = 0;

	for (const BltHashRun *run = runs; run < runs + run_count; run++)
	{
		blt_yield();
		for (size_t i = 0; i < run->count; i++)
		{
			uint64_t fingerprint = blt_fingerprint(table, run->hashes[i]);
			uint64_t bit;
			uint64_t skipped;

			sweep_to(&sweep, table, run->hashes[i]);
			fingerprint &= -(uint64_t) (sweep.earlier < BLT_SLOTS);
			bit = ((uint64_t) sweep.bucket * BLT_SLOTS +
				   (sweep.earlier < BLT_SLOTS ? sweep.earlier : BLT_SLOTS - 1)) *
				  table->bits;
			skipped = bit / 8 - at;
			window = (window >> (8 * skipped & 63) & -(uint64_t) (skipped < 8)) | fingerprint
																					  << bit % 8;
			at = bit / 8;
			blt_store64(body + table->offset + at, window);
		}
	}
}

/*
 * Fingerprints on their way to a bucket. Many walk at once, each turning another out if it must,
 * so that their cache misses overlap and no branch depends on what they find.
 */
#define FEW_WALKERS 256
#define MOST_ROUNDS 500

typedef struct Walkers
{
	uint64_t fingerprints[BLT_BATCH + FEW_WALKERS];
	uint32_t buckets[BLT_BATCH + FEW_WALKERS];
	size_t count;
} Walkers;

/* Shifts a fingerprint into the first of the slots at a bit, and returns what the last held. */
BLT_INLINE uint64_t
shift_into_slots(const BltTable *table, uint8_t *body, uint64_t bit, uint64_t fingerprint,
				 unsigned slots)
{
	const unsigned width = slots * table->bits;
	const uint64_t mask = UINT64_MAX >> (64 - width);
	uint8_t *at = body + table->offset + bit / 8;
	uint64_t word = blt_load64(at);
	uint64_t before = word >> bit % 8 & mask;
	uint64_t after = (before << table->bits | fingerprint) & mask;

	blt_store64(at, word ^ (before ^ after) << bit % 8);
	return before >> (width - table->bits);
}

/*
 * Shifts each walker into its other bucket. Slots fill in order here, so what drops out is zero if
 * there was room. Otherwise it is the oldest, whose other bucket is the likeliest to be untried.
 */
BLT_INLINE void
take_one_step(const BltTable *table, uint8_t *body, Walkers *walkers, unsigned per_load)
{
	uint64_t *fingerprints = walkers->fingerprints;
	uint32_t *buckets = walkers->buckets;
	const size_t count = walkers->count;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		buckets[i] = blt_other_bucket(table, buckets[i], fingerprints[i]);
		__builtin_prefetch(blt_bucket_in(table, body, buckets[i]).bytes, 1);
	}

	/* A pass for each part of a bucket, because a load waits for a store that it overlaps. */
	for (unsigned slot = 0; slot < BLT_SLOTS; slot += per_load)
		for (size_t i = 0; i < count; i++)
			fingerprints[i] = shift_into_slots(
				table, body, ((uint64_t) buckets[i] * BLT_SLOTS + slot) * table->bits,
				fingerprints[i], per_load);

	for (size_t i = 0; i < count; i++)
	{
		uint64_t evicted = fingerprints[i];

		buckets[kept] = buckets[i];
		fingerprints[kept] = evicted;
		kept += evicted != 0;
	}
	walkers->count = kept;
}

/* Sends keys away from their first buckets, until few fingerprints are left without a slot. */
BLT_INLINE bool
send_walking(const BltTable *table, uint8_t *body, Walkers *walkers, const uint64_t *hashes,
			 size_t count)
{
	blt_yield();
	for (size_t i = 0; i < count; i++)
	{
		walkers->fingerprints[walkers->count + i] = blt_fingerprint(table, hashes[i]);
		walkers->buckets[walkers->count + i] = blt_scale(hashes[i], table->buckets);
	}
	walkers->count += count;
	for (int round = 0; round < MOST_ROUNDS && walkers->count > FEW_WALKERS; round++)
		BLT_FOR_WIDTH_OF(table, take_one_step, body, walkers);
	return walkers->count <= FEW_WALKERS;
}

/* Places the keys that fill_first_buckets left out. If it fails, the table is of no use. */
BLT_INLINE bool
place_the_rest(const BltTable *table, uint8_t *body, const BltHashRun *runs, size_t run_count)
{
	Sweep sweep = {UINT32_MAX, 0};
	uint64_t waiting[BLT_BATCH];
	size_t count = 0;
	Walkers walkers;

	walkers.count = 0;
	for (const BltHashRun *run = runs; run < runs + run_count; run++)
		for (size_t i = 0; i < run->count; i++)
		{
			sweep_to(&sweep, table, run->hashes[i]);
			waiting[count] = run->hashes[i];
			count += sweep.earlier >= BLT_SLOTS;
			if (count == BLT_BATCH)
			{
				if (!send_walking(table, body, &walkers, waiting, count))
					return false;
				count = 0;
			}
		}
	if (!send_walking(table, body, &walkers, waiting, count))
		return false;

	/* A search is slower than a walk, but surer, and a small table needs that. */
	for (size_t i = 0; i < walkers.count; i++)
	{
		BltHome home = {walkers.fingerprints[i],
						{walkers.buckets[i],
						 blt_other_bucket(table, walkers.buckets[i], walkers.fingerprints[i])}};

		if (!blt_table_place(table, body, &home))
			return false;
	}
	return true;
}

/* The table is a copy, which the compiler knows that no store to the body can change. */
static bool
fill_table(uint8_t *body, const BltHashRun *runs, size_t run_count)
{
	const BltTable table = blt_first_table(&(BltValue){.meta = body});

	fill_first_buckets(&table, body, runs, run_count);
	return place_the_rest(&table, body, runs, run_count);
}

static BltStatus
count_repeats(const BltTable *table, BltBuffer *body, const BltHashRun *runs, size_t run_count)
{
	for (const BltHashRun *run = runs; run < runs + run_count; run++)
	{
		blt_yield();
		for (size_t i = 0; i < run->count; i++)
			if (run->copies[i] > 1)
			{
				BltHome home = blt_home(table, run->hashes[i]);
				BltStatus status =
					blt_repeats_append(body, 0, &home, blt_all_but_one(run->copies[i]));

				if (status != BLT_OK)
					return status;
			}
	}
	blt_repeats_seal(body);
	return BLT_OK;
}

/*
 * Keys that would not all fit one table, however large, are added one by one instead: that counts
 * those that look alike as repeats, and grows for the others. Only chosen keys get this far.
 */
static BltStatus
add_one_by_one(BltBuffer *body, const BltHashRun *runs, size_t run_count)
{
	BltStatus status = BLT_OK;

	for (const BltHashRun *run = runs; run < runs + run_count; run++)
		for (size_t i = 0; i < run->count && status == BLT_OK; i++)
		{
			blt_yield();
			status = blt_cuckoo_add_copies(body, run->hashes[i], run->copies[i]);
		}
	if (status == BLT_OK)
		blt_repeats_seal(body);
	return status;
}

static BltStatus
start_table(BltBuffer *body, BltTable *table, uint64_t buckets, const BltShape *shape)
{
	unsigned bits = fingerprint_bits(shape->fpr);
	BltStatus status;

	body->size = 0;
	status = blt_resize(body, size_with(buckets, bits));
	if (status != BLT_OK)
		return status;
	*table = (BltTable){.offset = (uint32_t) blt_table_entry_at(1),
						.buckets = (uint32_t) buckets,
						.bits = bits,
						.first_bits = bits};
	blt_store32(body->bytes + BLT_AT_TABLE_COUNT, 1);
	blt_store64(body->bytes + BLT_AT_CUCKOO_FPR, blt_double_bits(shape->fpr));
	blt_store64(body->bytes + BLT_AT_CUCKOO_CAPACITY, shape->capacity);
	blt_write_table(body->bytes, 0, table);
	return BLT_OK;
}

/* A table that jams is tried again a little larger, this many times. */
#define MOST_RETRIES 8

static BltStatus
build(BltBuffer *body, const BltShape *shape, const BltHashRun *runs, size_t run_count)
{
	BltShape enough = *shape;
	uint64_t keys = 0;
	uint64_t buckets;
	BltTable table;
	BltStatus status;

	for (size_t i = 0; i < run_count; i++)
		keys += runs[i].count;
	if (keys > enough.capacity)
		enough.capacity = keys;
	buckets = buckets_of_shape(&enough);

	for (int retries = 0;; retries++, buckets += 2 + buckets / 1024 * 2)
	{
		status = start_table(body, &table, buckets, &enough);
		if (status != BLT_OK)
			return status;
		if (retries > MOST_RETRIES)
			return add_one_by_one(body, runs, run_count);
		if (fill_table(body->bytes, runs, run_count))
			break;
	}
	table.occupied = (uint32_t) keys;
	blt_write_table(body->bytes, 0, &table);
	return count_repeats(&table, body, runs, run_count);
}

static const BltDynamicOps dynamic_ops = {
	.add = blt_cuckoo_add_hashes,
	.remove = blt_cuckoo_remove_hashes,
	.seal = blt_repeats_seal,
	.shrink = blt_cuckoo_shrink,
	.count = blt_cuckoo_count_copies,
};

const BltFilterType blt_cuckoo_type = {
	.reader = &blt_cuckoo_reader,
	.dynamic = &dynamic_ops,
	.counts_copies = true,
	.body_size = body_size,
	.build = build,
};
