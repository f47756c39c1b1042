/*
 * Takes the place of a wrapper's callbacks in one foreign scan. At the start of each pass it
 * decides whether to fetch at all, and what to send. postgres_fdw then reads that from the
 * parameters when it opens its cursor.
 */
#include "postgres.h"

#include "executor/foreign/scan.h"

#include "executor/execAsync.h"
#include "foreign/fdwapi.h"
#include "nodes/nodeFuncs.h"
#include "portability/instr_time.h"

#include "compat/executor.h"
#include "executor/foreign/message.h"
#include "executor/runtime/partitions.h"

/* Measured over a local socket: a fetched row, and a new cursor's three round trips as rows. */
#define SECONDS_PER_ROW 0.7e-6
#define ROWS_PER_CURSOR 300

/* A judgement: to start again may waste this long, and this share of the time to fetch all rows. */
#define RESTART_SECONDS 0.02
#define RESTART_SHARE 0.25

/* A judgement: what libpq and postgres_fdw keep for a fetched row, besides its data. */
#define BYTES_AROUND_ROW 100
#define MOST_KEPT_BYTES (8 << 20)

typedef struct Sender
{
	BltPlacementState placement;
	BltRemoteColumn *column;
	BltMessage chosen; /* for this pass */
	BltMessage opened; /* with which the cursor was opened; its texts may be gone */
} Sender;

typedef struct SendingScan
{
	FdwRoutine callbacks; /* first, so that the node's fdwroutine leads here */
	const FdwRoutine *wrapper;
	ForeignScanState *node;
	List *senders;
	bool is_left_to_wrapper; /* nothing is sent or skipped in any further pass */

	/* These are for the present pass. */
	bool is_decided;
	bool is_started;
	bool fetches_nothing;
	uint64 rows;
	instr_time started_at;
	double seconds_to_first_row;

	/* These are for the cursor. */
	uint64 cursors;
	bool has_probing_sql;
	bool is_filtered;
	bool has_tried_unfiltered;
	bool is_one_batch; /* an unfiltered pass has shown that postgres_fdw can keep all the rows */

	/* EXPLAIN shows these. */
	uint64 sent[BLT_SENT_FORMS];
	uint64 bytes;
	uint64 passes;
	uint64 skipped_passes;
} SendingScan;

static SendingScan *
scan_of(PlanState *node)
{
	return (SendingScan *) castNode(ForeignScanState, node)->fdwroutine;
}

static const BltSending *
sending_of(const SendingScan *scan)
{
	return &((Sender *) linitial(scan->senders))->placement.plan.sending;
}

/*
 * postgres_fdw replays a table of one batch without asking the other server, whereas new keys need
 * a new cursor. So once cursors have cost as much as the table is thought to, one pass sends
 * nothing, and shows whether the table is that small.
 */
static bool
is_better_unfiltered(const SendingScan *scan)
{
	const Plan *plan = scan->node->ss.ps.plan;

	if ((sending_of(scan)->is_forced && blt_runtime_filter_seed % 2 == 0) ||
		!bms_is_empty(plan->extParam))
		return false;
	return scan->is_one_batch || (!scan->has_tried_unfiltered && scan->cursors > 1 &&
								  (double) scan->cursors * ROWS_PER_CURSOR >= plan->plan_rows);
}

static bool
rules_out_scan(BltPlacementState *placement, const EState *executor)
{
	return placement->keys->keys == 0 ||
		   (placement->plan.partitions != NIL && blt_may_remove_by_values(placement, false) &&
			blt_keys_rule_out_partition(placement->known, placement->key.parts,
										placement->plan.partitions, executor));
}

/*
 * postgres_fdw may replay its rows in a later pass. If the caller gets control before that, a new
 * cursor in their place could see its writes, or be closed with one of its savepoints.
 */
static bool
may_pause_between_passes(const SendingScan *scan)
{
	return sending_of(scan)->may_be_rescanned && !blt_is_full_run;
}

/* Chooses each placement's message, and whether to fetch at all. It commits the scan to nothing. */
static void
choose(SendingScan *scan)
{
	const ScanState *node = &scan->node->ss;
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype message", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	ListCell *cell;

	scan->fetches_nothing = false;
	foreach (cell, scan->senders)
	{
		Sender *sender = lfirst(cell);

		sender->chosen = (BltMessage){BLT_SENDS_NOTHING};
		scan->is_left_to_wrapper |= may_pause_between_passes(scan);
		if (scan->is_left_to_wrapper || scan->fetches_nothing ||
			blt_placement_keys(&sender->placement) == NULL)
			continue;
		if (rules_out_scan(&sender->placement, node->ps.state))
			scan->fetches_nothing = true;
		else if (!is_better_unfiltered(scan))
			sender->chosen = blt_choose_message(&sender->placement, sender->column);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}

static void
decide(SendingScan *scan)
{
	ListCell *cell;

	if (scan->is_decided)
		return;
	choose(scan);
	scan->is_decided = true;
	foreach (cell, scan->senders)
	{
		Sender *sender = lfirst(cell);

		if (scan->fetches_nothing ? blt_placement_keys(&sender->placement) != NULL
								  : sender->chosen.form != BLT_SENDS_NOTHING)
			blt_rely_on_guards(&sender->placement.conditions);
	}
}

/*
 * A view may have an expression that fails on rows which the view removes, and with our conditions
 * the other server may compute it first.
 */
static void
withhold_computed_keys(SendingScan *scan)
{
	ListCell *cell;

	foreach (cell, scan->fetches_nothing ? NIL : scan->senders)
	{
		Sender *sender = lfirst(cell);

		if (sender->chosen.form != BLT_SENDS_NOTHING &&
			!blt_remote_column_is_stored(sender->column))
			sender->chosen = (BltMessage){BLT_SENDS_NOTHING};
	}
}

static bool
needs_new_cursor(const SendingScan *scan)
{
	ListCell *cell;

	foreach (cell, scan->senders)
	{
		const Sender *sender = lfirst(cell);

		if (sender->chosen.version != sender->opened.version)
			return true;
	}
	return scan->cursors == 0;
}

/* postgres_fdw closes its cursor only if it is told that some parameter has changed. */
static void
close_cursor(SendingScan *scan)
{
	PlanState *node = &scan->node->ss.ps;

	Assert(node->chgParam == NULL);
	node->chgParam = bms_make_singleton(sending_of(scan)->first_param);
	scan->wrapper->ReScanForeignScan(scan->node);
	bms_free(node->chgParam);
	node->chgParam = NULL;
}

/* postgres_fdw reads its SQL from the plan when a scan begins. The plan itself may be cached. */
static void
switch_to_probing_sql(SendingScan *scan, const BltPlacement *placement)
{
	ForeignScanState *node = scan->node;
	MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);
	ForeignScan *plan = palloc(sizeof(ForeignScan));

	*plan = *(ForeignScan *) node->ss.ps.plan;
	plan->fdw_private = placement->probing_sql;
	plan->fdw_exprs = placement->probing_params;
	scan->wrapper->EndForeignScan(node);
	node->ss.ps.plan = &plan->scan.plan;
	scan->wrapper->BeginForeignScan(node, 0);
	scan->has_probing_sql = true;
	MemoryContextSwitchTo(caller);
}

static void
prepare_new_cursor(SendingScan *scan)
{
	ListCell *cell;

	scan->cursors++;
	scan->is_filtered = false;
	foreach (cell, scan->senders)
	{
		Sender *sender = lfirst(cell);

		if (sender->chosen.form == BLT_SENDS_BLOOM && !scan->has_probing_sql)
			switch_to_probing_sql(scan, &sender->placement.plan);
		sender->opened = sender->chosen;
		scan->is_filtered |= sender->chosen.form != BLT_SENDS_NOTHING;
		scan->sent[sender->chosen.form]++;
		for (int i = 0; i < BLT_SENT_PARAMS; i++)
			scan->bytes += sender->chosen.texts[i] != NULL ? strlen(sender->chosen.texts[i]) : 0;
	}
}

/*
 * postgres_fdw frees each batch before it fetches the next. If the join has built first, that
 * memory is the last on the heap, and glibc would give it back to the kernel every time, which
 * makes the fetching a sixth slower. But glibc keeps twice the size of the largest block that has
 * been freed.
 */
static void
keep_room_for_batches(const SendingScan *scan)
{
	const double row = scan->node->ss.ps.plan->plan_width + BYTES_AROUND_ROW;

	pfree(palloc((size_t) Min(2 * row * sending_of(scan)->fetch_size, MOST_KEPT_BYTES)));
}

static void
start_pass(SendingScan *scan)
{
	decide(scan);
	withhold_computed_keys(scan);
	scan->is_started = true;
	scan->passes++;
	scan->skipped_passes += scan->fetches_nothing;
	INSTR_TIME_SET_CURRENT(scan->started_at);
	if (scan->fetches_nothing || !needs_new_cursor(scan))
		return;
	if (scan->cursors == 0)
		keep_room_for_batches(scan);
	close_cursor(scan);
	prepare_new_cursor(scan);
}

/*
 * The parameters are set only during a call that may open the cursor. At other times EvalPlanQual
 * might copy them into its own plan, in which nothing may be filtered.
 */
static void
set_params(const SendingScan *scan, bool are_wanted)
{
	ListCell *cell;

	foreach (cell, scan->senders)
	{
		const Sender *sender = lfirst(cell);
		ParamExecData *params = scan->node->ss.ps.state->es_param_exec_vals +
								sender->placement.plan.sending.first_param;

		for (int i = 0; i < BLT_SENT_PARAMS; i++)
		{
			params[i].value = CStringGetDatum(sender->chosen.texts[i]);
			params[i].isnull = !are_wanted || sender->chosen.texts[i] == NULL;
		}
	}
}

static pg_noinline TupleTableSlot *
first_row(SendingScan *scan)
{
	TupleTableSlot *row;
	instr_time elapsed;

	if (!scan->is_started)
		start_pass(scan);
	if (scan->fetches_nothing)
		return ExecClearTuple(scan->node->ss.ss_ScanTupleSlot);
	set_params(scan, true);
	row = scan->wrapper->IterateForeignScan(scan->node);
	set_params(scan, false);
	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, scan->started_at);
	scan->seconds_to_first_row = INSTR_TIME_GET_DOUBLE(elapsed);
	return row;
}

static TupleTableSlot *
iterate(ForeignScanState *node)
{
	SendingScan *scan = scan_of(&node->ss.ps);
	TupleTableSlot *row =
		likely(scan->rows > 0) ? scan->wrapper->IterateForeignScan(node) : first_row(scan);

	scan->rows += !TupIsNull(row);
	return row;
}

static void
call_asynchronously(void (*callback)(AsyncRequest *request), AsyncRequest *request)
{
	const SendingScan *scan = scan_of(request->requestee);
	const bool may_open_cursor = scan->rows == 0;

	if (may_open_cursor)
		set_params(scan, true);
	callback(request);
	if (may_open_cursor)
		set_params(scan, false);
}

static void
request_row(AsyncRequest *request)
{
	SendingScan *scan = scan_of(request->requestee);

	if (!scan->is_started)
		start_pass(scan);
	if (scan->fetches_nothing)
		ExecAsyncRequestDone(request, NULL);
	else
		call_asynchronously(scan->wrapper->ForeignAsyncRequest, request);
}

/* A scan that had to wait for its connection opens its cursor here. */
static void
configure_wait(AsyncRequest *request)
{
	call_asynchronously(scan_of(request->requestee)->wrapper->ForeignAsyncConfigureWait, request);
}

/* Whether the cursor will serve again is not known until the join has its next keys. */
static void
rescan(ForeignScanState *node)
{
	SendingScan *scan = scan_of(&node->ss.ps);
	ListCell *cell;

	if (scan->is_started && !scan->fetches_nothing && !scan->is_filtered && scan->cursors > 1)
	{
		scan->has_tried_unfiltered = true;
		scan->is_one_batch = scan->rows < (uint64) sending_of(scan)->fetch_size;
	}
	scan->is_decided = scan->is_started = false;
	scan->rows = 0;
	scan->seconds_to_first_row = 0;
	scan->wrapper->ReScanForeignScan(node);

	/* The cursor has been closed, so whatever is chosen next will be sent. */
	foreach (cell, node->ss.ps.chgParam != NULL ? scan->senders : NIL)
		((Sender *) lfirst(cell))->opened.version = 0;
}

static void
explain_sent(const SendingScan *scan, ExplainState *explain)
{
	static const char *const names[BLT_SENT_FORMS] = {NULL, "keys", "range", "Bloom"};
	const uint64 all =
		scan->sent[BLT_SENDS_KEYS] + scan->sent[BLT_SENDS_RANGE] + scan->sent[BLT_SENDS_BLOOM];
	StringInfo forms = makeStringInfo();

	if (all == 0)
		return;
	for (int i = BLT_SENDS_KEYS; i < BLT_SENT_FORMS; i++)
		if (scan->sent[i] == all)
			appendStringInfoString(forms, names[i]);
		else if (scan->sent[i] > 0)
			appendStringInfo(forms, "%s%s=" UINT64_FORMAT, forms->len > 0 ? " " : "", names[i],
							 scan->sent[i]);
	if (explain->format == EXPLAIN_FORMAT_TEXT)
		appendStringInfo(forms, "  Bytes: " UINT64_FORMAT, scan->bytes);
	ExplainPropertyText("Sent", forms->data, explain);
	if (explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyUInteger("Bytes Sent", NULL, scan->bytes, explain);
}

static void
explain_scan(ForeignScanState *node, ExplainState *explain)
{
	const SendingScan *scan = scan_of(&node->ss.ps);
	List *filters = NIL;
	ListCell *cell;

	scan->wrapper->ExplainForeignScan(node, explain);
	foreach (cell, scan->senders)
		filters =
			lappend(filters, psprintf("rf%d", ((Sender *) lfirst(cell))->placement.plan.filter_id));
	ExplainPropertyList("Sends Runtime Filters", filters, explain);
	if (scan->skipped_passes > 0)
		ExplainPropertyText("Access",
							scan->skipped_passes == scan->passes
								? "none"
								: psprintf("none=" UINT64_FORMAT, scan->skipped_passes),
							explain);
	explain_sent(scan, explain);
}

static bool
has_placements(const PlanState *node)
{
	return IsA(node, ForeignScanState) &&
		   ((const ForeignScanState *) node)->fdwroutine->IterateForeignScan == iterate;
}

static void
take_over_callbacks(ForeignScanState *node)
{
	SendingScan *scan = palloc(sizeof(SendingScan));

	*scan = (SendingScan){*node->fdwroutine, node->fdwroutine, node};
	scan->callbacks.IterateForeignScan = iterate;
	scan->callbacks.ReScanForeignScan = rescan;
	scan->callbacks.ForeignAsyncRequest = request_row;
	scan->callbacks.ForeignAsyncConfigureWait = configure_wait;
	scan->callbacks.ExplainForeignScan = explain_scan;
	node->fdwroutine = &scan->callbacks;
}

static bool
find_foreign_scans(PlanState *node, void *found)
{
	if (IsA(node, ForeignScanState))
		*(List **) found = lappend(*(List **) found, node);
	return planstate_tree_walker(node, find_foreign_scans, found);
}

static int
compare_node_ids(const void *id, const void *cell)
{
	return *(const int *) id - ((PlanState *) lfirst((const ListCell *) cell))->plan->plan_node_id;
}

static int
compare_nodes(const ListCell *a, const ListCell *b)
{
	return compare_node_ids(&((PlanState *) lfirst(a))->plan->plan_node_id, b);
}

List *
blt_begin_sent_placements(PlanState *join, const BltRuntimeFilter *filter)
{
	List *placements = NIL;
	List *nodes = NIL;
	List *tried = NIL;
	ListCell *cell;

	if (filter->sent_placements == NIL)
		return NIL;
	find_foreign_scans(join, (void *) &nodes);
	list_sort(nodes, compare_nodes);
	foreach (cell, nodes != NIL ? filter->sent_placements : NIL)
	{
		BltPlacement plan;
		const ListCell *found;
		PlanState *node;
		Sender *sender;

		/* A partition that PostgreSQL has pruned has no node. */
		blt_unpack(lfirst(cell), &plan);
		found = bsearch(&plan.sending.node_id, list_head(nodes), list_length(nodes),
						sizeof(ListCell), compare_node_ids);
		if (found == NULL)
			continue;
		node = lfirst(found);
		if (!has_placements(node))
			take_over_callbacks((ForeignScanState *) node);
		sender = palloc0(sizeof(Sender));
		blt_placement_begin(&sender->placement, lfirst(cell), (ScanState *) node);
		sender->column = palloc(sizeof(BltRemoteColumn));
		*sender->column = (BltRemoteColumn){
			(ForeignScanState *) node, sender->placement.key.parts->column, plan.sending.type,
			plan.sending.needs_lone_table, plan.sending.bloom_output};
		blt_prepare_remote_column(sender->column, &tried);
		scan_of(node)->senders = lappend(scan_of(node)->senders, sender);
		placements = lappend(placements, &sender->placement);
	}
	return placements;
}

/* Whatever the other server did before its first row, such as a view's sort, it will do again. */
bool
blt_foreign_scan_would_restart(PlanState *node)
{
	SendingScan *scan = has_placements(node) ? scan_of(node) : NULL;
	const double rows = node->plan->plan_rows;
	SendingScan trial;
	ListCell *cell;
	bool would_gain;

	if (scan == NULL || !scan->is_started || scan->fetches_nothing ||
		(!sending_of(scan)->is_forced &&
		 (2.0 * (double) scan->rows + ROWS_PER_CURSOR > rows ||
		  scan->seconds_to_first_row > RESTART_SECONDS + RESTART_SHARE * SECONDS_PER_ROW * rows)))
		return false;

	/* The present pass may yet go on, so the choice is made on a copy. */
	trial = *scan;
	trial.senders = NIL;
	foreach (cell, scan->senders)
		trial.senders =
			lappend(trial.senders, memcpy(palloc(sizeof(Sender)), lfirst(cell), sizeof(Sender)));
	choose(&trial);
	withhold_computed_keys(&trial);
	would_gain = trial.fetches_nothing || needs_new_cursor(&trial);
	list_free_deep(trial.senders);
	return would_gain;
}

void
blt_foreign_scan_decide(PlanState *node)
{
	if (has_placements(node))
		decide(scan_of(node));
}

bool
blt_foreign_scan_skipped_partition(PlanState *node)
{
	ListCell *cell;

	if (!has_placements(node) || scan_of(node)->skipped_passes == 0)
		return false;
	foreach (cell, scan_of(node)->senders)
		if (((Sender *) lfirst(cell))->placement.plan.partitions != NIL)
			return true;
	return false;
}
