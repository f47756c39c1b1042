/* What differs between PostgreSQL 14 and 18 in running statements, and in keeping their statistics.
 */
#ifndef BLT_COMPAT_STATEMENTS_H
#define BLT_COMPAT_STATEMENTS_H

#include "executor/executor.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#else
#include "utils/queryjumble.h"
#endif

#if PG_VERSION_NUM < 150000
#define pg_analyze_and_rewrite_fixedparams pg_analyze_and_rewrite
#endif

/*
 * From PostgreSQL 17, pg_stat_statements takes a statement to be nested if planning or any utility
 * command runs it. Before, planning does not count, nor does a command that it does not track.
 */
#define BLT_EVERY_CALLER_NESTS (PG_VERSION_NUM >= 170000)

/* Runs a plan to its end in one go, which is what lets it have parallel workers. */
static inline void
blt_run_to_end(QueryDesc *query)
{
#if PG_VERSION_NUM >= 180000
	ExecutorRun(query, ForwardScanDirection, 0);
#else
	ExecutorRun(query, ForwardScanDirection, 0, true);
#endif
}

/*
 * Has a preloaded library's function called when it may request shared memory. That function must
 * call the one that this returns, unless that is NULL.
 */
typedef void (*BltRequestHook)(void);

static inline BltRequestHook
blt_install_request_hook(BltRequestHook hook)
{
#if PG_VERSION_NUM >= 150000
	const BltRequestHook next = shmem_request_hook;

	shmem_request_hook = hook;
	return next;
#else
	hook();
	return NULL;
#endif
}

#endif
