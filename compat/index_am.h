/* What the index's writers need that differs between PostgreSQL 14 and 18, or is not public. */
#ifndef BLT_COMPAT_INDEX_AM_H
#define BLT_COMPAT_INDEX_AM_H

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
 * Lets the server print the key of an index column whose operator class is for anynonarray.
 *
 * The message of a violated constraint prints a key with the output function of rd_opcintype
 * (BuildIndexValueDescription), and that of anynonarray raises an error. Only enums get into such a
 * column, so this writes anyenum into the relcache entry. No callback can do it instead. Nor can
 * the class be for anyenum, which takes no domain over an enum, and on which no existing index
 * depends.
 */
static inline void
blt_make_enum_key_printable(Relation index, int column)
{
	if (index->rd_opcintype[column] == ANYNONARRAYOID)
		index->rd_opcintype[column] = ANYENUMOID;
}

#endif
