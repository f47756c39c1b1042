/*
 * Further copies of fingerprints that have a slot already, counted in a sorted list at the end of
 * the body. Copies thus never fill a bucket, and a probe never reads the list: a fingerprint gives
 * up its last slot only once its count here is gone.
 *
 * Between an addition and blt_repeats_seal, loose entries follow the list. The metadata does not
 * count them, and nothing but adding may be done.
 */
#ifndef BLT_CUCKOO_REPEATS_H
#define BLT_CUCKOO_REPEATS_H

#include "core/cuckoo/table.h"

#define BLT_REPEAT_BYTES 16

/* A count that gets here has lost count, so it never moves again. */
#define BLT_REPEAT_CEILING UINT32_MAX

BLT_INLINE uint32_t
blt_repeat_count(const BltValue *value)
{
	return blt_load32(value->meta + BLT_AT_REPEAT_COUNT);
}

BLT_INLINE uint32_t
blt_all_but_one(uint32_t copies)
{
	return copies - (copies != BLT_REPEAT_CEILING);
}

/* The further copies of a fingerprint of one layer. */
extern uint32_t blt_repeats_of(BltValue *value, size_t layer, const BltHome *home);

/* Counts more copies, in memory that follows the fingerprints and not the calls. */
extern BltStatus blt_repeats_add(BltBuffer *body, size_t layer, const BltHome *home,
								 uint32_t copies);

/* The same, but quicker for a fingerprint that comes once: it always adds a loose entry. */
extern BltStatus blt_repeats_append(BltBuffer *body, size_t layer, const BltHome *home,
									uint32_t copies);

/* Takes one copy off, if there is one. blt_repeats_seal must follow. */
extern bool blt_repeats_take(BltBuffer *body, size_t layer, const BltHome *home);

/*
 * Gives a fingerprint's further copies to one of another layer. The body must have room under its
 * limit for one more entry, and blt_repeats_seal must follow.
 */
extern void blt_repeats_move(BltBuffer *body, size_t from_layer, const BltHome *from,
							 size_t to_layer, const BltHome *to);

/* Sorts the list, sums the entries of one fingerprint, and drops those that reached zero. */
extern void blt_repeats_seal(BltBuffer *body);

extern const char *blt_repeats_check(const BltValue *value);

#endif
