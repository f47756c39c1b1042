/* Searching a whole table for two rows that a unique index must not both have. */
#ifndef BLT_INDEX_DUPLICATES_H
#define BLT_INDEX_DUPLICATES_H

#include "utils/relcache.h"

#include "index/sorter.h"

/* Tells whether no other row may have this key: the index is unique, and no NULL excuses it. */
extern bool blt_key_must_be_unique(Relation index, const bool *isnull);

/*
 * Looks for two live rows with one key. The sorter, which this frees, has an entry with the hash of
 * each row's key. Returns NULL if there are none, and otherwise a sentence that names the key, if
 * the user may see it. With "progress", it reports the entries done for a build.
 */
extern char *blt_find_duplicate(Relation table, Relation index, BltSorter *keys, bool progress);

#endif
