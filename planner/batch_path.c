/* Offers the planner a batch scan for a table whose conditions include a probe. */
#include "postgres.h"

#include "planner/batch_path.h"

#include "access/table.h"
#include "access/tableam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"

#include "executor/batch_scan.h"
#include "planner/effects.h"
#include "planner/probe_call.h"

/* Is it a probe of one of the table's columns, in a filter that is fixed while it is scanned? */
static bool
can_batch(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *restriction, BltProbeCall *call)
{
	Var *column;

	if (!blt_match_probe(restriction->clause, call))
		return false;
	column = blt_key_column(call->key);

	/* Even a probe that raises no error would show hidden rows' keys in EXPLAIN's counts. */
	return column != NULL && column->varno == rel->relid &&
		   restriction_is_securely_promotable(restriction, rel) &&
		   !bms_is_member(rel->relid, pull_varnos(root, (Node *) call->filter)) &&
		   !contain_subplans((Node *) call->filter);
}

/* A volatile condition must see every row that it would in a plain scan. */
static bool
allows_skipping(PlannerInfo *root, List *restrictions)
{
	ListCell *cell;

	foreach (cell, restrictions)
	{
		Node *clause = (Node *) lfirst_node(RestrictInfo, cell)->clause;

		if (IsA(clause, CurrentOfExpr) || blt_expression_has_effects(clause, root->glob->subplans))
			return false;
	}
	return true;
}

static Plan *
plan_batch_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets,
				List *restrictions, List *children)
{
	CustomScan *scan = makeNode(CustomScan);
	ListCell *cell;

	scan->scan.scanrelid = rel->relid;
	scan->scan.plan.targetlist = targets;
	scan->flags = path->flags;
	scan->methods = &blt_batch_scan_methods;
	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst_node(RestrictInfo, cell);
		BltProbeCall call;
		List *probe = NIL;

		if (restriction->pseudoconstant)
			continue;
		scan->custom_exprs = lappend(scan->custom_exprs, restriction->clause);
		if (can_batch(root, rel, restriction, &call))
			probe = blt_describe_batched_probe(call.reader, restriction->clause, call.filter,
											   blt_key_column(call.key)->varattno,
											   exprType((Node *) call.key));
		scan->custom_private = lappend(scan->custom_private, probe);
	}
	return &scan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BLT_BATCH_SCAN_NAME,
											   .PlanCustomPath = plan_batch_scan};

/*
 * The batch scan's work on rows, as a share of a plain scan's. A batched probe costs about one
 * operator, and only the rows that pass them all are handled further.
 */
static double
share_of_row_cost(PlannerInfo *root, RelOptInfo *rel, List *restrictions, List *probes)
{
	Selectivity passing = clauselist_selectivity(root, probes, rel->relid, JOIN_INNER, NULL);
	QualCost all;
	QualCost batched;
	Cost plain;

	cost_qual_eval(&all, restrictions, root);
	cost_qual_eval(&batched, probes, root);
	plain = cpu_tuple_cost + all.per_tuple;
	if (plain <= 0)
		return 1;
	return (cpu_operator_cost * list_length(probes) + passing * (plain - batched.per_tuple)) /
		   plain;
}

/* The batch scan in place of a sequential one, or NULL if it has nothing to offer. */
static Path *
batch_path(PlannerInfo *root, RelOptInfo *rel, Relids outer, int workers)
{
	Path *plain = create_seqscan_path(root, rel, outer, workers);
	List *restrictions = list_concat_copy(
		rel->baserestrictinfo, plain->param_info != NULL ? plain->param_info->ppi_clauses : NIL);
	RelOptInfo without_rows = *rel;
	Path pages_only = *plain;
	List *probes = NIL;
	BltProbeCall call;
	CustomPath *path;
	ListCell *cell;

	foreach (cell, restrictions)
		if (can_batch(root, rel, lfirst(cell), &call))
			probes = lappend(probes, lfirst(cell));
	if (probes == NIL || !allows_skipping(root, restrictions))
		return NULL;

	without_rows.tuples = 0;
	cost_seqscan(&pages_only, root, &without_rows, plain->param_info);

	path = makeNode(CustomPath);
	path->path = *plain;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.total_cost =
		pages_only.total_cost + (plain->total_cost - pages_only.total_cost) *
									share_of_row_cost(root, rel, restrictions, probes);
	path->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
#if PG_VERSION_NUM >= 150000
	path->flags |= CUSTOMPATH_SUPPORT_PROJECTION;
#endif
	path->methods = &path_methods;
	return &path->path;
}

bool
blt_is_heap(const RangeTblEntry *entry)
{
	Relation table = table_open(entry->relid, NoLock);
	bool is_heap = table->rd_tableam == GetHeapamTableAmRoutine();

	table_close(table, NoLock);
	return is_heap;
}

/* Puts a path in the list, which is in order of cost, although add_path would reject it. */
static void
keep_path(RelOptInfo *rel, Path *kept)
{
	int position = 0;
	ListCell *cell;

	foreach (cell, rel->pathlist)
		if (((Path *) lfirst(cell))->total_cost <= kept->total_cost)
			position = foreach_current_index(cell) + 1;
	rel->pathlist = list_insert_nth(rel->pathlist, position, kept);
}

/*
 * An Append on the inner side of a nested loop needs a parameterized path from every member. The
 * planner can derive one from a sequential scan's path, but not from ours. So where ours has
 * evicted that path, it goes back.
 */
static void
keep_sequential_path(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, rel->pathlist)
		if (((Path *) lfirst(cell))->pathtype == T_SeqScan)
			return;
	keep_path(rel, create_seqscan_path(root, rel, rel->lateral_relids, 0));
}

static bool
is_batch_path(Path *path)
{
	return IsA(path, CustomPath) && ((CustomPath *) path)->methods == &path_methods;
}

/* Likewise, a member that has members of its own needs an Append that has no batch scan. */
static void
keep_sequential_append(PlannerInfo *root, RelOptInfo *rel)
{
	Path *cheapest =
		get_cheapest_path_for_pathkeys(rel->pathlist, NIL, rel->lateral_relids, TOTAL_COST, false);
	List *members = NIL;
	bool has_batch_scan = false;
	ListCell *cell;

	if (cheapest == NULL || !IsA(cheapest, AppendPath))
		return;
	foreach (cell, ((AppendPath *) cheapest)->subpaths)
	{
		Path *member = lfirst(cell);

		if (is_batch_path(member))
		{
			member = create_seqscan_path(root, member->parent, PATH_REQ_OUTER(member), 0);
			has_batch_scan = true;
		}
		members = lappend(members, member);
	}
	if (has_batch_scan)
		keep_path(rel, (Path *) create_append_path(root, rel, members, NIL, NIL,
												   PATH_REQ_OUTER(cheapest), 0, false, -1));
}

static void
add_serial_path(PlannerInfo *root, RelOptInfo *rel, Relids outer)
{
	Path *path = batch_path(root, rel, outer, 0);

	if (path == NULL)
		return;
	add_path(rel, path);
	if (IS_OTHER_REL(rel))
		keep_sequential_path(root, rel);
}

static void
add_parallel_path(PlannerInfo *root, RelOptInfo *rel)
{
	int workers = compute_parallel_worker(rel, rel->pages, -1, max_parallel_workers_per_gather);
	Path *path = workers > 0 ? batch_path(root, rel, NULL, workers) : NULL;

	if (path != NULL)
		add_partial_path(rel, path);
}

/* A filter that comes from another table's row is fixed for each turn of a nested loop. */
static void
add_paths_for_joined_filters(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *entry)
{
	Relids all_sources = NULL;
	int sources = 0;
	ListCell *cell;

	foreach (cell, rel->joininfo)
	{
		RestrictInfo *restriction = lfirst_node(RestrictInfo, cell);
		BltProbeCall call;
		Relids outer;

		if (!can_batch(root, rel, restriction, &call) ||
			!join_clause_is_movable_to(restriction, rel) || !blt_is_heap(entry))
			continue;
		outer = bms_del_member(bms_union(restriction->required_relids, rel->lateral_relids),
							   rel->relid);
		add_serial_path(root, rel, outer);
		all_sources = bms_union(all_sources, outer);
		sources++;
	}
	if (sources > 1)
		add_serial_path(root, rel, all_sources);
}

void
blt_add_batch_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *entry)
{
	BltProbeCall call;
	ListCell *cell;

	if (entry->inh && IS_OTHER_REL(rel))
		keep_sequential_append(root, rel);
	if (entry->rtekind != RTE_RELATION || entry->inh || entry->tablesample != NULL ||
		IS_DUMMY_REL(rel))
		return;
	add_paths_for_joined_filters(root, rel, entry);
	foreach (cell, rel->baserestrictinfo)
		if (can_batch(root, rel, lfirst(cell), &call) && blt_is_heap(entry))
		{
			add_serial_path(root, rel, rel->lateral_relids);
			if (rel->consider_parallel && rel->lateral_relids == NULL)
				add_parallel_path(root, rel);
			return;
		}
}
