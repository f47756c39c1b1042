/* A scan's keys, as the hashes that a matching row must have. */
#ifndef BLT_INDEX_CONDITIONS_H
#define BLT_INDEX_CONDITIONS_H

#include "access/skey.h"
#include "utils/relcache.h"

/* A row meets it by having any one of the hashes, which are sorted and distinct. */
typedef struct BltCondition
{
	uint64 *hashes;
	size_t count;
	double density; /* for the scan to fill in: how many TIDs it has in a given range */
} BltCondition;

/* A matching row meets them all. With none, every row may match. */
typedef struct BltConditions
{
	BltCondition *items;
	int count;
} BltConditions;

/* False if no row can match. The result, and some garbage, is in the current memory context. */
extern bool blt_conditions_of_keys(Relation index, const ScanKeyData *keys, int key_count,
								   BltConditions *conditions);

#endif
