/*
 * Finds the probes that a scan can batch, makes the scan node's paths, and turns them into plans.
 */
#include "postgres.h"

#include "planner/scan_path.h"

#include "access/table.h"
#include "access/tableam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"

#include "compat/planner.h"
#include "executor/scan_node.h"
#include "planner/cost.h"
#include "planner/effects.h"
#include "planner/probe_call.h"

/* Returns the filter's Var if it is a plain column of a type that takes hashes, or else NULL. */
static Var *
filter_column(const BltProbeCall *call)
{
	Expr *filter = call->filter;

	while (IsA(filter, RelabelType))
		filter = ((RelabelType *) filter)->arg;
	return !call->reader->exact && IsA(filter, Var) ? (Var *) filter : NULL;
}

static bool
is_column_against_fixed(PlannerInfo *root, RelOptInfo *rel, const Var *column, Expr *other)
{
	return column != NULL && column->varno == rel->relid &&
		   !bms_is_member(rel->relid, pull_varnos(root, (Node *) other)) &&
		   !contain_subplans((Node *) other);
}

/* Is it a probe of one of the table's columns, in a filter that is fixed while it is scanned? */
static bool
probes_keys(PlannerInfo *root, RelOptInfo *rel, const BltProbeCall *call)
{
	return is_column_against_fixed(root, rel, blt_key_column(call->key), call->filter);
}

/* Is it that, or a probe of a column of filters with a key that is fixed? */
static bool
can_batch(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *restriction, BltProbeCall *call)
{
	/* Even a probe that raises no error would show hidden rows' keys in EXPLAIN's counts. */
	return blt_match_probe(restriction->clause, call) &&
		   restriction_is_securely_promotable(restriction, rel) &&
		   (probes_keys(root, rel, call) ||
			is_column_against_fixed(root, rel, filter_column(call), call->key));
}

static List *
describe_probe(PlannerInfo *root, RelOptInfo *rel, Expr *clause, const BltProbeCall *call)
{
	List *arguments = IsA(clause, OpExpr) ? ((OpExpr *) clause)->args : ((FuncExpr *) clause)->args;

	if (probes_keys(root, rel, call))
		return blt_describe_batched_probe(call->reader, clause, call->filter,
										  blt_key_column(call->key)->varattno,
										  exprType((Node *) call->key));
	return blt_describe_batched_probe(call->reader, clause,
									  list_nth(arguments, linitial(arguments) == call->filter),
									  filter_column(call)->varattno, InvalidOid);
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

/* The path's custom_private has the conditions that it batches. */
static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *restrictions,
		  List *children)
{
	CustomScan *scan = makeNode(CustomScan);
	List *probes = NIL;
	ListCell *cell;

	scan->scan.scanrelid = rel->relid;
	scan->scan.plan.targetlist = targets;
	scan->flags = path->flags;
	scan->methods = path->custom_private != NIL ? &blt_batch_scan_methods : &blt_probe_methods;
	scan->custom_exprs = extract_actual_clauses(restrictions, false);
	foreach (cell, path->custom_private != NIL ? restrictions : NIL)
	{
		RestrictInfo *restriction = lfirst_node(RestrictInfo, cell);
		BltProbeCall call;

		if (!list_member_ptr(scan->custom_exprs, restriction->clause))
			continue;
		probes = lappend(probes, can_batch(root, rel, restriction, &call)
									 ? describe_probe(root, rel, restriction->clause, &call)
									 : NIL);
	}
	scan->custom_private = list_make1(blt_describe_scan(probes, path->path.parallel_aware, 0));
	return &scan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "BloomtypeBatchScan",
											   .PlanCustomPath = plan_scan};

Path *
blt_create_scan_path(PlannerInfo *root, RelOptInfo *rel, Relids outer, int workers, List *probes)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *create_seqscan_path(root, rel, outer, workers);
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_private = probes;
	path->methods = &path_methods;
	return &path->path;
}

/* Returns a batch scan in place of a sequential one, or NULL if it has nothing to offer. */
static Path *
batch_path(PlannerInfo *root, RelOptInfo *rel, Relids outer, int workers)
{
	const ParamPathInfo *joined = get_baserel_parampathinfo(root, rel, outer);
	List *restrictions =
		list_concat_copy(rel->baserestrictinfo, joined != NULL ? joined->ppi_clauses : NIL);
	List *probes = NIL;
	BltProbeCall call;
	Path *path;
	ListCell *cell;

	foreach (cell, restrictions)
		if (can_batch(root, rel, lfirst(cell), &call))
			probes = lappend(probes, lfirst(cell));
	if (probes == NIL || !allows_skipping(root, restrictions))
		return NULL;
	path = blt_create_scan_path(root, rel, outer, workers, probes);
	blt_cost_batch_scan(path, root, probes);
	return path;
}

bool
blt_is_heap(Oid table_id)
{
	Relation table = table_open(table_id, NoLock);
	const bool is_heap = table->rd_tableam == GetHeapamTableAmRoutine();

	table_close(table, NoLock);
	return is_heap;
}

bool
blt_may_scan_pages(RelOptInfo *rel, const RangeTblEntry *entry)
{
	return entry->rtekind == RTE_RELATION && !entry->inh && entry->tablesample == NULL &&
		   !IS_DUMMY_REL(rel) && blt_is_heap(entry->relid);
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

bool
blt_has_sequential_path(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, list_concat_copy(rel->pathlist, rel->partial_pathlist))
	{
		Path *path = lfirst(cell);

		if ((path->pathtype == T_SeqScan || is_batch_path(path)) && !blt_path_is_disabled(path))
			return true;
	}
	return false;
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

		if (!can_batch(root, rel, restriction, &call) || !probes_keys(root, rel, &call) ||
			!join_clause_is_movable_to(restriction, rel) || !blt_may_scan_pages(rel, entry))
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
	if (entry->rtekind != RTE_RELATION)
		return;
	add_paths_for_joined_filters(root, rel, entry);
	foreach (cell, rel->baserestrictinfo)
		if (can_batch(root, rel, lfirst(cell), &call) && blt_may_scan_pages(rel, entry))
		{
			add_serial_path(root, rel, rel->lateral_relids);
			if (rel->consider_parallel && rel->lateral_relids == NULL)
				add_parallel_path(root, rel);
			return;
		}
}
