/*
 * Gives an Index Scan or an Index Only Scan one more key, which is a bound on the filter's column.
 *
 * Both nodes begin their scan of the index when they find that they have none, with the keys that
 * their state then has. So the keys can be exchanged by ending that scan.
 */
#include "postgres.h"

#include "executor/runtime/index_seek.h"

#include "access/nbtree.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* The parts that the two kinds of node have under different names. */
typedef struct IndexScanParts
{
	Relation index;
	ScanDirection direction;
	IndexScanDesc *scan;
	ScanKey *keys;
	int *key_count;
} IndexScanParts;

typedef struct Order
{
	FmgrInfo *compare;
	Oid collation;
	bool is_descending;
} Order;

static IndexScanParts
parts_of(PlanState *node)
{
	IndexScanState *plain = (IndexScanState *) node;
	IndexOnlyScanState *only = (IndexOnlyScanState *) node;

	if (IsA(node, IndexScanState))
		return (IndexScanParts){plain->iss_RelationDesc, ((IndexScan *) node->plan)->indexorderdir,
								&plain->iss_ScanDesc, &plain->iss_ScanKeys,
								&plain->iss_NumScanKeys};
	return (IndexScanParts){only->ioss_RelationDesc,
							castNode(IndexOnlyScan, node->plan)->indexorderdir,
							&only->ioss_ScanDesc, &only->ioss_ScanKeys, &only->ioss_NumScanKeys};
}

static void
exchange_keys(PlanState *node, ScanKey keys, int count)
{
	const IndexScanParts parts = parts_of(node);

	if (IsA(node, IndexOnlyScanState) &&
		BufferIsValid(((IndexOnlyScanState *) node)->ioss_VMBuffer))
	{
		ReleaseBuffer(((IndexOnlyScanState *) node)->ioss_VMBuffer);
		((IndexOnlyScanState *) node)->ioss_VMBuffer = InvalidBuffer;
	}
	if (*parts.scan != NULL)
		index_endscan(*parts.scan);
	*parts.scan = NULL;
	*parts.keys = keys;
	*parts.key_count = count;
}

static int
compare_values(const void *a, const void *b, void *context)
{
	const Order *order = context;

	return DatumGetInt32(FunctionCall2Coll(order->compare, order->collation,
										   *(const Datum *) (order->is_descending ? b : a),
										   *(const Datum *) (order->is_descending ? a : b)));
}

/*
 * Returns the scan's keys with the bound among them, which a B-tree wants in the order of columns.
 */
static ScanKey
add_bound(BltIndexSeek *seek, Relation index, AttrNumber column, const Order *order)
{
	const StrategyNumber strategy =
		order->is_descending ? BTLessEqualStrategyNumber : BTGreaterEqualStrategyNumber;
	const Oid type = index->rd_opcintype[column - 1];
	ScanKey keys = palloc((seek->own_key_count + 1) * sizeof(ScanKeyData));

	seek->bound = keys;
	for (int i = 0; i < seek->own_key_count; i++)
		if (seek->own_keys[i].sk_attno <= column)
			*seek->bound++ = seek->own_keys[i];
		else
			keys[i + 1] = seek->own_keys[i];
	ScanKeyEntryInitialize(seek->bound, 0, column, strategy, type, order->collation,
						   get_opcode(get_opfamily_member(index->rd_opfamily[column - 1], type,
														  type, (int16) strategy)),
						   (Datum) 0);
	return keys;
}

bool
blt_seek_next_key(BltIndexSeek *seek, BltPlacementState *placement, PlanState *scan,
				  TupleTableSlot *row)
{
	const IndexScanParts parts = parts_of(scan);
	const AttrNumber column = (AttrNumber) linitial_int(placement->plan.index_parts);
	const Order order = {index_getprocinfo(parts.index, column, BTORDER_PROC),
						 parts.index->rd_indcollation[column - 1],
						 ScanDirectionIsBackward(parts.direction) !=
							 ((parts.index->rd_indoption[column - 1] & INDOPTION_DESC) != 0)};
	ScanKey keys = NULL;
	MemoryContext caller;
	bool is_null;
	const Datum removed = slot_getattr(row, placement->key.parts->column, &is_null);

	if (is_null || !placement->keys->has_values || !blt_may_remove_by_values(placement, true))
		return true;
	if (seek->memory == NULL)
		seek->memory = AllocSetContextCreate(scan->state->es_query_cxt, "bloomtype index seek",
											 ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(seek->memory);
	if (seek->bound == NULL)
	{
		seek->values = blt_read_key_values(placement->keys, placement->key.parts, 1, &seek->count);
		qsort_arg(seek->values, seek->count, sizeof(Datum), compare_values,
				  unconstify(Order *, &order));
		seek->own_keys = *parts.keys;
		seek->own_key_count = *parts.key_count;
		keys = add_bound(seek, parts.index, column, &order);
	}
	while (seek->next < seek->count &&
		   compare_values(&seek->values[seek->next], &removed, unconstify(Order *, &order)) <= 0)
		seek->next++;
	MemoryContextSwitchTo(caller);

	/* Most of the rows that it now sees will pass, which must not have it abandoned. */
	placement->guard.is_relied_on = placement->counts.used_index = true;
	if (seek->next == seek->count)
		return false;
	seek->bound->sk_argument = seek->values[seek->next];
	if (keys != NULL)
		exchange_keys(scan, keys, seek->own_key_count + 1);
	else
		index_rescan(*parts.scan, *parts.keys, *parts.key_count, NULL, 0);
	return true;
}

void
blt_index_seek_rescan(BltIndexSeek *seek, PlanState *scan)
{
	if (seek->bound == NULL)
		return;
	exchange_keys(scan, seek->own_keys, seek->own_key_count);
	MemoryContextReset(seek->memory);
	*seek = (BltIndexSeek){seek->memory};
}
