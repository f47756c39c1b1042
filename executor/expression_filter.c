/* Computes a filter from a SQL expression, and probes it with the keys of a page. */
#include "postgres.h"

#include "executor/expression_filter.h"

#include "executor/executor.h"
#include "utils/rel.h"

static BltFilterState
get_state(BltScanFilter *base, size_t rows)
{
	return ((BltExpressionFilter *) base)->state;
}

static void
probe_page(BltScanFilter *base, BltPageRows *rows)
{
	BltExpressionFilter *filter = (BltExpressionFilter *) base;
	const char *next_page = blt_take_next_page(rows);
	BltProber *prober = &filter->prober;
	Datum keys[MaxHeapTuplesPerPage];
	uint64 hashes[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];
	size_t count;
	BltValue *value;

	Assert(filter->state == BLT_FILTER_READY);
	if (filter->filter_is_null)
		rows->count = 0;
	blt_prefetch_quarter(next_page, 0);
	blt_read_page_keys(&filter->column, rows, keys);
	count = rows->count;
	if (count == 0)
		return;

	blt_prefetch_quarter(next_page, 1);
	prober->hasher.hash_many(&prober->hasher, keys, count, hashes);
	blt_prefetch_quarter(next_page, 2);
	value = blt_prober_open(prober, filter->filter, count);
	for (size_t done = 0; done < count; done += BLT_BATCH)
		blt_probe_hashes(prober, value, hashes + done, Min(count - done, BLT_BATCH), found + done);
	blt_keep_found_rows(rows, found);
	blt_prefetch_quarter(next_page, 3);
}

void
blt_expression_filter_init(BltExpressionFilter *filter, ScanState *scan, const BltReader *reader,
						   Expr *expression, AttrNumber column, Oid key_type)
{
	*filter = (BltExpressionFilter){
		.base = {get_state, probe_page},
		.state = BLT_FILTER_PENDING,
		.reader = reader,
		.key_type = key_type,
		.column = blt_key_column_of(RelationGetDescr(scan->ss_currentRelation), column),
		.expression = ExecInitExpr(expression, &scan->ps)};
	filter->column.skips_toasted = true;
}

void
blt_expression_filter_advance(BltExpressionFilter *filter, ExprContext *row, bool gave_null,
							  MemoryContext memory)
{
	MemoryContext caller = MemoryContextSwitchTo(memory);

	Assert(filter->state == BLT_FILTER_PENDING);
	if (!filter->is_computed)
		filter->filter = ExecEvalExpr(filter->expression, row, &filter->filter_is_null);
	filter->is_computed = true;

	if (filter->filter_is_null)
		filter->state = BLT_FILTER_READY;
	else if (!gave_null)
	{
		BltProber *prober = &filter->prober;

		blt_prober_init(prober, filter->reader, filter->key_type, InvalidOid, memory);
		blt_hasher_set_family(&prober->hasher, &blt_prober_open(prober, filter->filter, 1)->family);
		filter->state = prober->hasher.infallible ? BLT_FILTER_READY : BLT_FILTER_ABANDONED;
	}
	MemoryContextSwitchTo(caller);
}
