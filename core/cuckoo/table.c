/* Puts fingerprints in one table of a cuckoo filter, and writes that table's directory entry. */
#include "core/cuckoo/table.h"

/*
 * The most buckets that a search for a free slot looks at. At 97% load about one bucket in ten has
 * one, so a search that gets this far has met a part of the table that really is full.
 */
#define SEARCH_LIMIT 2048
#define NO_PARENT UINT16_MAX

/* A full bucket, reached by moving the fingerprint in a slot of its parent. */
typedef struct Step
{
	uint32_t bucket;
	uint16_t parent;
	uint16_t parent_slot;
} Step;

bool
blt_replace_in_bucket(const BltTable *table, uint8_t *body, uint32_t bucket, uint64_t old,
					  uint64_t fingerprint)
{
	BltBucket slots = blt_bucket_in(table, body, bucket);
	unsigned matches = 0;

	for (unsigned slot = 0; slot < BLT_SLOTS; slot++)
		matches |= (unsigned) (blt_slot(table, slots, slot) == old) << slot;
	if (matches != 0)
		blt_set_slot(table, body, bucket, (unsigned) __builtin_ctz(matches), fingerprint);
	return matches != 0;
}

/* The slot has been copied elsewhere. Moves each fingerprint on the path up into the gap. */
static void
shift_along_path(const BltTable *table, uint8_t *body, const Step *steps, const Step *step,
				 unsigned slot, uint64_t fingerprint)
{
	for (; step->parent != NO_PARENT; slot = step->parent_slot, step = &steps[step->parent])
	{
		BltBucket from = blt_bucket_in(table, body, steps[step->parent].bucket);

		blt_set_slot(table, body, step->bucket, slot, blt_slot(table, from, step->parent_slot));
	}
	blt_set_slot(table, body, step->bucket, slot, fingerprint);
}

/*
 * Breadth first, and nothing moves until a free slot is found. The first path found is a shortest
 * one, so it passes no bucket twice.
 */
static bool
displace(const BltTable *table, uint8_t *body, const BltHome *home)
{
	Step steps[SEARCH_LIMIT];
	size_t count = 0;

	for (size_t i = 0; i < 2; i++)
		steps[count++] = (Step){home->buckets[i], NO_PARENT, 0};

	for (size_t next = 0; count + BLT_SLOTS <= SEARCH_LIMIT; next++, count += BLT_SLOTS)
	{
		BltBucket full = blt_bucket_in(table, body, steps[next].bucket);
		unsigned with_room = 0;
		unsigned slot;

		for (slot = 0; slot < BLT_SLOTS; slot++)
		{
			uint32_t other =
				blt_other_bucket(table, steps[next].bucket, blt_slot(table, full, slot));

			steps[count + slot] = (Step){other, (uint16_t) next, (uint16_t) slot};
			with_room |= (unsigned) blt_bucket_has(table, blt_bucket_in(table, body, other), 0)
						 << slot;
		}
		if (with_room == 0)
			continue;

		slot = (unsigned) __builtin_ctz(with_room);
		blt_replace_in_bucket(table, body, steps[count + slot].bucket, 0,
							  blt_slot(table, full, slot));
		shift_along_path(table, body, steps, &steps[next], slot, home->fingerprint);
		return true;
	}
	blt_yield();
	return false;
}

bool
blt_table_place(const BltTable *table, uint8_t *body, const BltHome *home)
{
	return blt_replace_in_bucket(table, body, home->buckets[0], 0, home->fingerprint) ||
		   blt_replace_in_bucket(table, body, home->buckets[1], 0, home->fingerprint) ||
		   displace(table, body, home);
}

void
blt_write_table(uint8_t *body, size_t index, const BltTable *table)
{
	uint8_t *entry = body + blt_table_entry_at(index);

	blt_store32(entry + BLT_TABLE_OFFSET, table->offset);
	blt_store32(entry + BLT_TABLE_BUCKETS, table->buckets);
	blt_store32(entry + BLT_TABLE_OCCUPIED, table->occupied);
	blt_store32(entry + BLT_TABLE_BITS, table->bits | table->doublings << 8);
}
