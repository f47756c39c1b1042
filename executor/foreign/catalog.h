/* Asks the other server's catalogs about a column of a foreign table that is being scanned. */
#ifndef BLT_FOREIGN_CATALOG_H
#define BLT_FOREIGN_CATALOG_H

#include "nodes/execnodes.h"

/* What is known of one column. Each question is asked at most once in a statement. */
typedef struct BltRemoteColumn
{
	ForeignScanState *scan;
	AttrNumber number;
	Oid type; /* in which its keys are sent */
	bool needs_lone_table;
	Oid bloom_output; /* InvalidOid if no Bloom filter can be sent */

	/* These are from the start of the statement. */
	Oid user;
	SubTransactionId subtransaction;
	bool may_ask_in_parallel;

	bool has_asked_probe;
	bool may_probe;

	bool has_asked_origin;
	bool is_stored;

	bool has_asked_statistics;
	double distinct;
	List *sample; /* of BltSampledValue; NIL if the other server shows no statistics */
} BltRemoteColumn;

typedef struct BltSampledValue
{
	Datum value;
	double share; /* of the rows, that it stands for */
} BltSampledValue;

/*
 * Call this as the statement starts. A parallel query could not recover from a refused question, so
 * for such a query this finds out whether all are allowed. "tried" is NIL at first, and spares
 * other columns that work.
 */
extern void blt_prepare_remote_column(BltRemoteColumn *column, List **tried);

/* May the other server's user test keys against a Bloom filter? */
extern bool blt_remote_user_may_probe(BltRemoteColumn *column);

/*
 * Does the column come from tables as it is, so that no condition on it can add an error? This
 * locks the relation over there, so the scan must be one that runs. If the answer is yes, the scan
 * may also begin anew.
 */
extern bool blt_remote_column_is_stored(BltRemoteColumn *column);

/* Sets the column's sample and its number of distinct values. */
extern void blt_read_remote_statistics(BltRemoteColumn *column);

#endif
