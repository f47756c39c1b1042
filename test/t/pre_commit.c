/* A library for 039_index_pre_commit.pl, which runs a statement in a pre-commit callback. */
#include "postgres.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

/* Runs the statement that the setting pre_commit.statement holds, if there is one. */
static void
on_transaction(XactEvent event, void *argument)
{
	const char *statement = GetConfigOption("pre_commit.statement", true, false);

	if ((event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE) || statement == NULL ||
		*statement == '\0')
		return;
	PushActiveSnapshot(GetTransactionSnapshot());
	SPI_connect();
	SPI_execute(statement, false, 0);
	SPI_finish();
	PopActiveSnapshot();
}

void
_PG_init(void)
{
	RegisterXactCallback(on_transaction, NULL);
}
