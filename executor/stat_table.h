/*
 * The statistics of runtime filters for each statement, in shared memory. Entries have the key of
 * those of pg_stat_statements, so that the two views can be joined.
 */
#ifndef BLT_STAT_TABLE_H
#define BLT_STAT_TABLE_H

#include "datatype/timestamp.h"

#include "executor/tally.h"

/* Its fields leave no padding, since it is hashed as bytes. */
typedef struct BltStatKey
{
	Oid user;
	Oid database;
	int64 query_id;
	int64 is_top_level;
} BltStatKey;

typedef struct BltStat
{
	BltStatKey key;
	int64 calls;
	BltFilterTally sums; /* but its bytes are the most of any call */
	TimestampTz since;
} BltStat;

/* Asks for the shared memory. Only a library that is being preloaded may call it. */
extern void blt_stat_table_init(void);

/* The other functions need the table to exist. */
extern bool blt_stat_table_exists(void);

/* Adds one call. If the table is full, the entries that are least used make room. */
extern void blt_stat_add(const BltStatKey *key, const BltFilterTally *tally);

/* Returns a copy of every entry, as a list of BltStat. */
extern List *blt_stat_copy_all(void);

extern void blt_stat_remove_all(void);

#endif
