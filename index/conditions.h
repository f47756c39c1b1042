/* A scan's keys, as the hashes that a matching row must have. */
#ifndef BLT_INDEX_CONDITIONS_H
#define BLT_INDEX_CONDITIONS_H

#include "access/skey.h"
#include "utils/relcache.h"

#include "index/meta.h"

/* A scan looks up at most so many of the elements that a row must contain. */
#define BLT_MAX_REQUIRED_ELEMENTS 32

/* Skipping through a condition's TIDs takes a lookup, which costs as much as reading this many. */
#define BLT_TIDS_PER_LOOKUP 32

/* By default the server turns any more predicate locks than this into one on the whole index. */
#define BLT_MAX_LOCKED_HASHES 31

/* This stands for the column in a condition on the whole key. */
#define BLT_WHOLE_KEY (-1)

/* A row meets a condition by having any one of its hashes, which are sorted and distinct. */
typedef struct BltCondition
{
	uint64 *hashes;
	size_t count;
	int column;		/* counted from 0, or BLT_WHOLE_KEY */
	double density; /* for the scan to fill in: how close together the condition's TIDs lie */
} BltCondition;

/* A matching row meets all of the conditions. With none, every row may match. */
typedef struct BltConditions
{
	BltCondition *items;
	int count;
} BltConditions;

/*
 * Turns scan keys into conditions, or returns false if no row can match the keys. The result, and
 * some garbage, is in the current memory context.
 */
extern bool blt_conditions_of_keys(Relation index, const ScanKeyData *keys, int key_count,
								   BltConditions *conditions);

/*
 * Tells whether a scan that has a list of values for every column looks up their combinations as
 * whole keys. "values" is the length of all lists together.
 */
extern bool blt_looks_up_whole_keys(BltLayout layout, double values, double combinations);

#endif
