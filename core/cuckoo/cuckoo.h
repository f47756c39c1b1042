/* The cuckoo filter: nested tables of fingerprints, and a list that counts their repeats. */
#ifndef BLT_CUCKOO_H
#define BLT_CUCKOO_H

#include "core/cuckoo/repeats.h"

extern const BltReader blt_cuckoo_reader;
extern const BltFilterType blt_cuckoo_type;

/* For the other files of this type. */
extern bool blt_cuckoo_probe(BltValue *value, uint64_t hash);
extern void blt_cuckoo_probe_batch(BltValue *value, const uint64_t *hashes, size_t count,
								   bool *found);
extern uint64_t blt_cuckoo_count_copies(BltValue *value, uint64_t hash);
extern BltStatus blt_cuckoo_add_copies(BltBuffer *body, uint64_t hash, uint32_t copies);
extern BltStatus blt_cuckoo_add_hashes(BltBuffer *body, const uint64_t *hashes, size_t count,
									   bool *added);
extern void blt_cuckoo_remove_hashes(BltBuffer *body, const uint64_t *hashes, size_t count);
extern void blt_cuckoo_shrink(BltBuffer *body);

#endif
