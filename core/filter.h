/* The tables of operations through which shared code builds and changes a filter of any type. */
#ifndef BLT_FILTER_H
#define BLT_FILTER_H

#include "core/value.h"

#define BLT_MIN_FPR 1e-9
#define BLT_MAX_FPR 0.5
#define BLT_DEFAULT_FPR 0.01
#define BLT_DEFAULT_CAPACITY 1000

/* Sizing is exact up to here. Such a filter would take hundreds of terabytes. */
#define BLT_MAX_CAPACITY UINT64_C(1000000000000000)

/* These numbers are stored. */
typedef enum BltLayout
{
	BLT_LAYOUT_DEFAULT = 0, /* asked for, never stored */
	BLT_LAYOUT_BLOCKED = 1,
	BLT_LAYOUT_CLASSIC = 2,
	BLT_LAYOUT_PARQUET = 3
} BltLayout;

typedef struct BltShape
{
	double fpr;
	uint64_t capacity;
	BltLayout layout;
	bool fixed; /* the user gave the capacity; otherwise it is the number of keys seen */
} BltShape;

/* Distinct hashes, ascending, and how often each came, if the type counts copies. */
typedef struct BltHashRun
{
	const uint64_t *hashes;
	const uint32_t *copies;
	size_t count;
} BltHashRun;

/*
 * What only a dynamic filter has, one that can change once it is built. All but add are optional.
 * Those that take hashes take at most BLT_BATCH. A type that has insert has recount and merge too.
 */
typedef struct BltDynamicOps
{
	/*
	 * Puts keys in a freshly built body, in any order with the same result, and never grows it.
	 * The body is valid again after recount.
	 */
	void (*insert)(BltBuffer *body, const uint64_t *hashes, size_t count);
	void (*recount)(BltBuffer *body);

	/* Sets added[i] to whether key i changed the body. */
	BltStatus (*add)(BltBuffer *body, const uint64_t *hashes, size_t count, bool *added);
	void (*remove)(BltBuffer *body, const uint64_t *hashes, size_t count);

	/* If present, must follow a series of calls of add, or one of remove. */
	void (*seal)(BltBuffer *body);

	/* If present, follows the seal after removals, and gives back spare space. */
	void (*shrink)(BltBuffer *body);

	/* At least the copies of the key that were added, up to the ceiling of a counter. */
	uint64_t (*count)(BltValue *value, uint64_t hash);

	/* Fills an empty buffer with the union of values in memory. */
	BltStatus (*merge)(BltBuffer *body, const BltValue *values, size_t count);

	/* If present, merge takes only values for which this holds. */
	bool (*can_merge)(const BltValue *a, const BltValue *b);
} BltDynamicOps;

/* What every filter type has. After a status other than BLT_OK, a buffer is of no use. */
typedef struct BltFilterType
{
	const BltReader *reader;
	const BltDynamicOps *dynamic; /* NULL for a static filter */

	/* Does adding a key that is already there change the filter? */
	bool counts_copies;

	/* The size of an empty body of this shape, even past the limit. */
	uint64_t (*body_size)(const BltShape *shape);

	/* Fills an empty buffer. Each run's hashes are above those of the run before. */
	BltStatus (*build)(BltBuffer *body, const BltShape *shape, const BltHashRun *runs,
					   size_t run_count);

	/* If present, how many bytes build needs at BltBuffer.scratch, for a shape that fits. */
	uint64_t (*scratch_size)(const BltShape *shape);

	/* If the type has layouts, the one to show in messages. */
	BltLayout (*layout)(const BltValue *value);
} BltFilterType;

/* floor(sqrt(number)), in integers so that sizing is the same everywhere. */
static inline uint64_t
blt_square_root(uint64_t number)
{
	uint64_t root = 0;

	for (int bit = (63 - __builtin_clzll(number | 1)) / 2; bit >= 0; bit--)
	{
		uint64_t trial = root | (UINT64_C(1) << bit);

		if (trial * trial <= number)
			root = trial;
	}
	return root;
}

#endif
