/* Estimates the size of a bloomtype index that has not been built, from its table's statistics. */
#ifndef BLT_ESTIMATES_INDEX_SIZE_H
#define BLT_ESTIMATES_INDEX_SIZE_H

#include "utils/relcache.h"

/*
 * Returns the bytes of a new index on the keys and rows of an existing one, of any access method.
 * It has an entry for each row's whole key, and one for each column too if "each_column" is set.
 */
extern double blt_estimate_index_size(Relation table, Relation model, bool each_column);

#endif
