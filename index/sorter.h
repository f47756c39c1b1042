/* Sorting all the entries of a new index, within a limit on memory. */
#ifndef BLT_INDEX_SORTER_H
#define BLT_INDEX_SORTER_H

#include "core/postings/entry.h"

typedef struct BltSorter BltSorter;

/* Receives the next of the sorted entries, which are valid only during the call. */
typedef void (*BltSortedCallback)(const BltEntry *entries, size_t count, void *state);

/* Starts a sort that keeps up to so many bytes of entries in the current memory context. */
extern BltSorter *blt_sorter_begin(size_t bytes);

/* Adds entries with whole hashes, in any order. */
extern void blt_sorter_add(BltSorter *sorter, const BltEntry *entries, size_t count);

/* Cuts the hashes to so many bits, passes on the distinct entries in order, and frees all. */
extern void blt_sorter_finish(BltSorter *sorter, int bits, BltSortedCallback callback, void *state);

#endif
