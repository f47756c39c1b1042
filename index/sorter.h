/* Sorting all the entries of a new index, within a limit on memory. */
#ifndef BLT_INDEX_SORTER_H
#define BLT_INDEX_SORTER_H

#include "core/postings/entry.h"

typedef struct BltSorter BltSorter;

typedef void (*BltSortedCallback)(const BltEntry *entries, size_t count, void *state);

/* Its memory is in the current context. */
extern BltSorter *blt_sorter_begin(size_t bytes);

/* The entries have whole hashes. */
extern void blt_sorter_add(BltSorter *sorter, const BltEntry *entries, size_t count);

/* Cuts the hashes to so many bits, passes on the distinct entries in order, and frees the sorter.
 */
extern void blt_sorter_finish(BltSorter *sorter, int bits, BltSortedCallback callback, void *state);

#endif
