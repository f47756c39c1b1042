/* What the tests of the filter types share. Key n has the hash of the integer n. */
#ifndef BLT_TEST_FILTER_SUPPORT_H
#define BLT_TEST_FILTER_SUPPORT_H

#include <stdlib.h>

#include "core/filter.h"
#include "core/hash.h"
#include "test/unit/support.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The keys from "first" on. No test adds a negative key, so those serve as absent ones. */
typedef struct Keys
{
	int64_t first;
	size_t count;
} Keys;

#define KEYS(first, count) ((Keys){(int64_t) (first), (count)})
#define NO_KEYS KEYS(0, 0)

/* The shapes of a filter whose capacity was given, and of one sized for the keys seen. */
#define FIXED(fpr, capacity, layout) ((BltShape){(fpr), (capacity), (layout), true})
#define SELF_SIZED(fpr, count) ((BltShape){(fpr), (count), BLT_LAYOUT_DEFAULT, false})

/* Free the result. */
extern uint64_t *sorted_hashes(Keys keys);

/* Builds from one run that it cuts in three, the second empty. */
extern BltBuffer build_from_run(const BltFilterType *type, BltShape shape, BltHashRun run);
extern BltBuffer build_with_copies(const BltFilterType *type, BltShape shape, Keys keys,
								   uint32_t copies);
extern BltBuffer build_filter(const BltFilterType *type, BltShape shape, Keys keys);
extern BltBuffer copy_of(const BltBuffer *body);
extern BltBuffer union_of(const BltFilterType *type, const BltBuffer *a, const BltBuffer *b);
extern void free_bodies(const BltBuffer *bodies, size_t count);

/* These work in batches, and seal the body. */
extern BltStatus add_hashes(const BltFilterType *type, BltBuffer *body, const uint64_t *hashes,
							size_t count);
extern void remove_hashes(const BltFilterType *type, BltBuffer *body, const uint64_t *hashes,
						  size_t count);
extern BltStatus add_keys(const BltFilterType *type, BltBuffer *body, Keys keys);
extern void remove_keys(const BltFilterType *type, BltBuffer *body, Keys keys);

/* How many keys a valid body reports. On a sample, every way of probing must agree. */
extern size_t count_found(const BltFilterType *type, const BltBuffer *body, Keys keys);
extern void check_holds(const BltFilterType *type, const BltBuffer *body, Keys keys);
extern BltStats stats_of(const BltFilterType *type, const BltBuffer *body);

/* Measures the rate, checks that stats() tells it to within chance, and returns it. */
extern double checked_rate(const BltFilterType *type, const BltBuffer *body, size_t probes);

/* Header, body and checksum. */
extern BltBuffer outside_form(const BltReader *reader, const BltFamily *family,
							  const BltBuffer *body);

typedef struct MultisetTrial
{
	BltShape shape;
	size_t universe;  /* distinct keys to draw from */
	uint64_t ceiling; /* of a count */
	uint64_t seed;
} MultisetTrial;

/* Adds and removes at random beside an exact multiset. Returns the body, every copy removed. */
extern BltBuffer run_against_multiset(const BltFilterType *type, MultisetTrial trial);

#endif
