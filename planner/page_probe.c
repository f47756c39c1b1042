#include "postgres.h"

#include "planner/page_probe.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/rel.h"

#define CACHE_LINE_BYTES 64

/* With fewer rows than this, most of a page is never looked at. */
#define ROWS_WORTH_A_PAGE (BLCKSZ / 256)

void
blt_page_probe_init(BltPageProbe *probe, const Expr *clause, ScanState *scan)
{
	BltProbeCall call;
	Var *column;

	if (!blt_match_probe(clause, &call) || (column = blt_key_column(call.key)) == NULL)
		elog(ERROR, "batch scan was planned for a condition that is no probe of a column");
	*probe = (BltPageProbe){
		.reader = call.reader,
		.key_type = exprType((Node *) call.key),
		.column = blt_key_column_of(RelationGetDescr(scan->ss_currentRelation), column->varattno),
		.filter_expression = ExecInitExpr(call.filter, &scan->ps)};
}

void
blt_page_probe_advance(BltPageProbe *probe, ExprContext *row, bool gave_null, MemoryContext memory)
{
	MemoryContext caller = MemoryContextSwitchTo(memory);

	if (probe->stage == BLT_PROBE_UNTRIED)
	{
		probe->filter = ExecEvalExpr(probe->filter_expression, row, &probe->filter_is_null);
		probe->stage = probe->filter_is_null ? BLT_PROBE_BY_PAGES : BLT_PROBE_HAS_FILTER;
	}
	if (probe->stage == BLT_PROBE_HAS_FILTER && !gave_null)
	{
		BltSite *site = &probe->site;

		blt_site_init(site, probe->reader, probe->key_type, InvalidOid, memory);
		blt_hasher_aim(&site->hasher, &blt_site_open(site, probe->filter, 1)->family);
		probe->stage = site->hasher.infallible ? BLT_PROBE_BY_PAGES : BLT_PROBE_BY_ROWS;
	}
	MemoryContextSwitchTo(caller);
}

/*
 * The scan waits mostly for rows to come from memory. Asking for all of the next page at once would
 * wait just as long, so a quarter is asked for between each two steps of the work on this one.
 */
static pg_attribute_always_inline void
prefetch_quarter(const char *page, size_t quarter)
{
	for (size_t at = 0; page != NULL && at < BLCKSZ / 4; at += CACHE_LINE_BYTES)
		__builtin_prefetch(page + quarter * (BLCKSZ / 4) + at, 0, 2);
}

void
blt_page_probe_apply(BltPageProbe *probe, BltPageRows *rows)
{
	const char *next_page = rows->count >= ROWS_WORTH_A_PAGE ? rows->likely_next : NULL;
	BltSite *site = &probe->site;
	Datum keys[MaxHeapTuplesPerPage];
	uint64 hashes[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];
	size_t count;
	size_t kept = 0;
	BltValue *value;

	rows->likely_next = NULL;
	probe->rows_seen += rows->count;
	if (probe->filter_is_null)
		rows->count = 0;
	prefetch_quarter(next_page, 0);
	blt_read_page_keys(&probe->column, rows, keys);
	count = rows->count;
	if (count == 0)
		return;

	prefetch_quarter(next_page, 1);
	site->hasher.hash_many(&site->hasher, keys, count, hashes);
	prefetch_quarter(next_page, 2);
	value = blt_site_open(site, probe->filter, count);
	for (size_t done = 0; done < count; done += BLT_BATCH)
		blt_probe_hashes(site, value, hashes + done, Min(count - done, BLT_BATCH), found + done);
	for (size_t i = 0; i < count; i++)
	{
		rows->left[kept] = rows->left[i];
		kept += found[i];
	}
	prefetch_quarter(next_page, 3);
	rows->count = kept;
	probe->rows_passed += kept;
}
