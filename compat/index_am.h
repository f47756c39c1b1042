/* What the index's writers need that differs between PostgreSQL 14 and 18, or is not public. */
#ifndef BLT_COMPAT_INDEX_AM_H
#define BLT_COMPAT_INDEX_AM_H

#include "access/amapi.h"
#include "catalog/pg_type_d.h"
#include "storage/shm_mq.h"
#include "utils/guc.h"
#include "utils/rel.h"

/*
 * index/delta.c lays out generic WAL records by hand, and the server does not publish that layout.
 * Were it to change, replay would damage the metapage, so each new version must be looked at.
 */
#if PG_VERSION_NUM >= 190000
#error "check index/delta.c against applyPageRedo in generic_xlog.c, and raise the version here"
#endif

/* What an ExecutorRun hook takes after the query and the direction, and passes on. */
#if PG_VERSION_NUM >= 180000
#define BLT_EXECUTOR_RUN_PARAMETERS uint64 count
#define BLT_EXECUTOR_RUN_ARGUMENTS count
#else
#define BLT_EXECUTOR_RUN_PARAMETERS uint64 count, bool once
#define BLT_EXECUTOR_RUN_ARGUMENTS count, once
#endif

/* Sends a message, waiting for room if need be, and lets the receiver see it at once. */
static inline shm_mq_result
blt_shm_mq_send(shm_mq_handle *queue, Size size, const void *data)
{
#if PG_VERSION_NUM >= 150000
	return shm_mq_send(queue, size, data, false, true);
#else
	return shm_mq_send(queue, size, data, false);
#endif
}

/* Sets the search_path under which the server's own maintenance runs an index's expressions. */
static inline void
blt_restrict_search_path(void)
{
#if PG_VERSION_NUM >= 170000
	RestrictSearchPath();
#endif
}

/*
 * Before PostgreSQL 18, ON CONFLICT assumes that every unique index of its table is a B-tree, and
 * a subscriber uses no index but a B-tree or a hash index.
 */
#define BLT_SERVER_TAKES_UNIQUE (PG_VERSION_NUM >= 180000)

#if PG_VERSION_NUM >= 180000
#define BLT_COMPARE_EQUAL COMPARE_EQ
#define BLT_COMPARE_INVALID COMPARE_INVALID
typedef CompareType BltCompareType;
#else
typedef enum BltCompareType
{
	BLT_COMPARE_INVALID,
	BLT_COMPARE_EQUAL
} BltCompareType;
#endif

/* Sets the callbacks that a unique index needs, on a server that has them. */
static inline void
blt_set_unique_callbacks(IndexAmRoutine *routine, void (*end_inserts)(Relation, struct IndexInfo *),
						 BltCompareType (*to_compare_type)(StrategyNumber, Oid),
						 StrategyNumber (*to_strategy)(BltCompareType, Oid))
{
#if PG_VERSION_NUM >= 180000
	routine->aminsertcleanup = end_inserts;
	routine->amtranslatestrategy = to_compare_type;
	routine->amtranslatecmptype = to_strategy;
#endif
}

/* Tells whether a unique index has NULLS NOT DISTINCT, which came with PostgreSQL 15. */
static inline bool
blt_nulls_are_equal(Relation index)
{
#if PG_VERSION_NUM >= 150000
	return index->rd_index->indnullsnotdistinct;
#else
	return false;
#endif
}

/* Prints a key for a message, or returns NULL if the user may not see it. */
static inline char *
blt_describe_key(Relation index, const Datum *values, const bool *isnull)
{
	/* Before PostgreSQL 17 the arguments are not declared const. */
	return BuildIndexValueDescription(index, (Datum *) values, (bool *) isnull);
}

/*
 * Lets the server print the key of an index column whose operator class is for anynonarray.
 *
 * The message of a violated constraint prints a key with the output function of rd_opcintype
 * (BuildIndexValueDescription), and that of anynonarray raises an error. Only enums get into such a
 * column, so this writes anyenum into the relcache entry. No callback can do it instead. The class
 * of enums is for anynonarray until ALTER EXTENSION bloomtype UPDATE has taken it past 0.2.0.
 */
static inline void
blt_make_enum_key_printable(Relation index, int column)
{
	if (index->rd_opcintype[column] == ANYNONARRAYOID)
		index->rd_opcintype[column] = ANYENUMOID;
}

#endif
