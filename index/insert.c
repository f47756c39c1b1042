/* Inserting a row: its entries are deferred, unless another session could need them at once. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/memutils.h"

#include "index/am.h"
#include "index/columns.h"
#include "index/conflicts.h"
#include "index/deferred.h"
#include "index/duplicates.h"
#include "index/own_row.h"
#include "index/unique.h"

/* The state of one statement's inserts into one index. The server keeps it in ii_AmCache. */
typedef struct Inserter
{
	MemoryContext row_context; /* for what hashing a row leaves behind */
	MemoryContext statement_context;
	Relation index;
	uint64 tid;				   /* of the row at hand */
	bool is_split;			   /* some of its entries may have been written before the others */
	BltUniqueInserter *unique; /* made for the first key that must be unique */
} Inserter;

static void
add_hash(uint64 hash, void *state)
{
	Inserter *inserter = state;

	inserter->is_split |= blt_defer_entry(inserter->index, (BltEntry){hash, inserter->tid},
										  inserter->statement_context);
}

/* Inserts a row that any other row may share its key with. */
static void
insert_plain(Inserter *inserter, Relation table, Relation index, const Datum *values,
			 const bool *isnull, ItemPointer tid)
{
	inserter->index = index;
	inserter->tid = blt_tid_from_pointer(tid);
	inserter->is_split = false;
	blt_index_hash_row(index, blt_index_layout(index), values, isnull, add_hash, inserter);

	/*
	 * Other sessions check an exclusion constraint against rows that are not yet committed. And ON
	 * CONFLICT can take a row back, after which VACUUM can free its slot while we go on.
	 */
	if (index->rd_index->indisexclusion || blt_may_be_speculative(table, tid))
		blt_deferred_flush(index);
	if (inserter->is_split && IsolationIsSerializable())
	{
		blt_deferred_flush(index);
		blt_check_row_conflicts(index, values, isnull);
	}
}

/* The access method's aminsert. It returns whether the key is known to be unique. */
bool
blt_index_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid, Relation table,
				 IndexUniqueCheck mode, bool unchanged, IndexInfo *info)
{
	Inserter *inserter = info->ii_AmCache;
	MemoryContext caller_context;
	bool is_unique = true;

	if (inserter == NULL)
	{
		inserter = MemoryContextAllocZero(info->ii_Context, sizeof(Inserter));
		inserter->row_context =
			AllocSetContextCreate(info->ii_Context, "bloomtype index row", ALLOCSET_SMALL_SIZES);
		inserter->statement_context = info->ii_Context;
		info->ii_AmCache = inserter;
	}

	caller_context = MemoryContextSwitchTo(inserter->row_context);
	if (mode != UNIQUE_CHECK_NO && blt_key_must_be_unique(index, isnull))
	{
		if (inserter->unique == NULL)
			inserter->unique = blt_unique_begin(table, index, info->ii_Context);
		is_unique = blt_unique_insert(inserter->unique, values, isnull, tid, mode);
	}
	else
		insert_plain(inserter, table, index, values, isnull, tid);
	MemoryContextSwitchTo(caller_context);
	MemoryContextReset(inserter->row_context);
	return is_unique;
}

/* The access method's aminsertcleanup. */
void
blt_index_end_inserts(Relation index, IndexInfo *info)
{
	Inserter *inserter = info->ii_AmCache;

	if (inserter != NULL && inserter->unique != NULL)
	{
		blt_unique_end(inserter->unique);
		inserter->unique = NULL;
	}
}
