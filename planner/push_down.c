/* The rules by which a key goes through each kind of plan node. */
#include "postgres.h"

#include "planner/push_down.h"

#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "parser/parsetree.h"

#include "planner/equalities.h"
#include "planner/join_types.h"
#include "planner/failures.h"
#include "planner/key_expr.h"
#include "planner/lookup.h"
#include "planner/partition_bounds.h"
#include "planner/plan_tree.h"

/* A scan whose conditions leave less than this share of its rows applies them before it hashes. */
#define SELECTIVE_SCAN 0.1

/* Returns whether every row that the node gives is probed, there or below. */
static bool place(Plan **node, BltFilterPlan probe, BltPushDown path, List **placements);

static bool
has_hashed_key(const BltFilterPlan *probe)
{
	ListCell *cell;

	foreach (cell, probe->hash_functions)
		if (OidIsValid(lfirst_oid(cell)))
			return true;
	return false;
}

static bool
are_columns(List *keys)
{
	ListCell *cell;

	foreach (cell, keys)
		if (!IsA(lfirst(cell), Var) || ((Var *) lfirst(cell))->varattno <= 0)
			return false;
	return true;
}

/* The probe's keys in terms of the node's inputs; NIL if they must not be computed that early. */
static List *
keys_from_inputs(const BltFilterPlan *probe, const Plan *node, const BltPushDown *path)
{
	List *keys = NIL;
	ListCell *key;
	ListCell *function;

	forboth (key, probe->keys, function, probe->hash_functions)
		keys = lappend(keys, blt_key_without_casts(blt_key_from_inputs(lfirst(key), node),
												   !OidIsValid(lfirst_oid(function))));
	if (blt_may_fail((Node *) keys) ||
		(path->needs_leakproof && contain_leaked_vars((Node *) keys)))
		return NIL;
	return keys;
}

/* Moves the keys from a node's output to that of its only input. */
static bool
move_keys_to_input(BltFilterPlan *probe, const Plan *node, int varno, const BltPushDown *path)
{
	ListCell *cell;

	probe->keys = keys_from_inputs(probe, node, path);
	foreach (cell, probe->keys)
		if ((lfirst(cell) = blt_key_of_input(lfirst(cell), varno)) == NULL)
			return false;
	return probe->keys != NIL;
}

/* Goes through a node that reads all of its input before it gives a row, and keeps its rows. */
static bool
enter_blocking_node(BltPushDown *path)
{
	path->is_read_to_end = true;
	path->needs_blocking = false;
	path->is_worth_hashing = true;
	return path->is_same_in_each_build && !path->is_built_late;
}

/* Goes through a node that reads ahead of the row that it gives. */
static void
enter_lookahead_node(BltPushDown *path)
{
	path->needs_blocking |= !path->is_read_to_end;
}

/* Joins */

/*
 * Such a hash join reads one outer row before it builds, and no more if it has no inner rows. Were
 * that row removed, its outer side would run on to rows that it never comes to without a filter.
 */
static bool
may_stop_after_first_row(const Join *join)
{
	return !blt_join_keeps_unmatched(join->jointype, BLT_OUTER) &&
		   !blt_join_keeps_unmatched(join->jointype, BLT_INNER) &&
		   outerPlan(join)->startup_cost < innerPlan(join)->total_cost;
}

/* The key on one side that is equal to a key on the other, or NULL. It sets the hash function. */
static Expr *
equal_key(List *equalities, BltSide side, Expr *key, Oid *hash_function, Oid collation,
		  const BltPushDown *path)
{
	const BltSide other = blt_other_side(side);
	ListCell *cell;

	foreach (cell, equalities)
	{
		const BltEquality *equality = lfirst(cell);
		Node *found = (Node *) equality->keys[side];

		if (equal(equality->keys[other], key) &&
			blt_hashes_alike(&equality->hashing, other, *hash_function, collation) &&
			!equality->may_fail[side] &&
			(!path->needs_leakproof ||
			 (equality->hashing.is_leakproof && !contain_leaked_vars(found))))
		{
			*hash_function = equality->hashing.functions[side];
			return (Expr *) found;
		}
	}
	return NULL;
}

/* Moves keys from a join's inputs to the output of one child, using equalities where need be. */
static bool
move_keys_to_side(BltFilterPlan *probe, const Join *join, BltSide side, List *equalities,
				  const BltPushDown *path)
{
	const int varnos[] = {[BLT_OUTER] = OUTER_VAR, [BLT_INNER] = INNER_VAR};
	const BltSide other = blt_other_side(side);

	probe->keys = list_copy(probe->keys);
	probe->hash_functions = list_copy(probe->hash_functions);
	for (int i = 0; i < list_length(probe->keys); i++)
	{
		ListCell *key = list_nth_cell(probe->keys, i);
		Expr *own = blt_key_of_input(lfirst(key), varnos[side]);
		Expr *others = blt_key_of_input(lfirst(key), varnos[other]);

		if (own != NULL && !blt_join_nulls_side(join->jointype, side))
			lfirst(key) = own;
		else if (others != NULL && !blt_join_nulls_side(join->jointype, other))
			lfirst(key) = equal_key(equalities, side, others,
									&list_nth_cell(probe->hash_functions, i)->oid_value,
									list_nth_oid(probe->collations, i), path);
		else
			return false;
		if (lfirst(key) == NULL)
			return false;
	}
	return true;
}

static bool
place_in_side(Join *join, BltSide side, BltFilterPlan probe, BltPushDown path, List **placements)
{
	Plan **child = side == BLT_OUTER ? &outerPlan(join) : &innerPlan(join);

	if (IsA(join, MergeJoin))
	{
		path.is_read_to_end = false;
		path.needs_blocking = true;
	}
	else if (IsA(join, HashJoin) && side == BLT_INNER)
	{
		if (!enter_blocking_node(&path))
			return false;
		child = &outerPlan(*child);
	}
	else if (side == BLT_INNER)
	{
		/* The loop may keep a filter of its own while its inner rows are the same. */
		if (((NestLoop *) join)->nestParams != NIL || !path.is_same_in_each_build)
			return false;
		if (join->inner_unique || join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI)
		{
			path.is_read_to_end = false;
			path.needs_blocking = true;
		}
	}
	else if (IsA(join, NestLoop))
		path.may_fail |= ((NestLoop *) join)->nestParams != NIL;
	else if (may_stop_after_first_row(join) && blt_plan_may_fail(*child))
		probe.awaited_joins = lappend_int(list_copy(probe.awaited_joins), join->plan.plan_node_id);
	return place(child, probe, path, placements);
}

static bool
push_through_join(Join *join, BltFilterPlan probe, BltPushDown path, List **placements)
{
	List *equalities = blt_join_equalities(join);
	bool is_covered = false;

	probe.keys = keys_from_inputs(&probe, &join->plan, &path);
	if (probe.keys == NIL || (join->plan.parallel_aware && !path.is_same_in_each_process))
		return false;
	if (path.needs_blocking && blt_plan_may_fail(&join->plan))
		return false;
	equalities = list_concat(equalities, blt_lookup_equalities(join));
	path.is_worth_hashing = true;
	for (BltSide side = BLT_OUTER; side <= BLT_INNER; side++)
	{
		/* Rows of the other side that lose their match are then given, and not removed. */
		const bool unmatches_rows = blt_join_keeps_unmatched(join->jointype, blt_other_side(side));
		BltFilterPlan moved = probe;

		if (!(unmatches_rows && path.may_fail) &&
			move_keys_to_side(&moved, join, side, equalities, &path) &&
			place_in_side(join, side, moved, path, placements))
			is_covered |= !unmatches_rows;
	}
	return is_covered;
}

/* Groups */

typedef struct Grouping
{
	int count;
	const AttrNumber *columns;
	const Oid *operators;
	const Oid *collations;
} Grouping;

/* Do all the rows of a group have the same key? */
static bool
is_grouped_by(const Grouping *grouping, const Var *key, Oid hash_function, Oid collation)
{
	BltKeyHashing hashing;

	for (int i = 0; i < grouping->count && IsA(key, Var); i++)
		if (grouping->columns[i] == key->varattno &&
			blt_operator_hashing(grouping->operators[i], key->vartype, grouping->collations[i],
								 &hashing) &&
			blt_hashes_alike(&hashing, BLT_OUTER, hash_function, collation))
			return true;
	return false;
}

static bool
push_through_groups(Plan *node, Grouping grouping, BltFilterPlan probe, BltPushDown path,
					List **placements)
{
	if (!move_keys_to_input(&probe, node, OUTER_VAR, &path))
		return false;
	for (int i = 0; i < list_length(probe.keys); i++)
		if (!is_grouped_by(&grouping, list_nth(probe.keys, i),
						   list_nth_oid(probe.hash_functions, i),
						   list_nth_oid(probe.collations, i)))
			return false;
	if (IsA(node, Agg) && ((Agg *) node)->aggstrategy == AGG_HASHED)
	{
		if (!enter_blocking_node(&path))
			return false;
	}
	else
		enter_lookahead_node(&path);
	path.is_worth_hashing = true;
	if (path.may_fail && path.is_built_late)
		return false;
	if (path.may_fail)
		probe.flags |= BLT_WHOLE_GROUPS;
	return place(&outerPlan(node), probe, path, placements);
}

/* Other nodes */

static bool
push_to_members(Plan *append, BltFilterPlan probe, BltPushDown path, List **placements)
{
	const int placed_before = list_length(*placements);
	bool is_covered = true;
	ListCell *cell;

	foreach (cell, blt_plan_children(append))
		is_covered &= place(lfirst(cell), probe, path, placements);
	if (!is_covered && (probe.flags & BLT_WHOLE_GROUPS) != 0)
		*placements = list_truncate(*placements, placed_before);
	return is_covered;
}

/* Returns whether every row that the node gives is probed below it. */
static bool
push_through(Plan *node, BltFilterPlan probe, BltPushDown path, List **placements)
{
	const Agg *agg = (Agg *) node;
	const Group *group = (Group *) node;
	const Unique *unique = (Unique *) node;
	const WindowAgg *window = (WindowAgg *) node;

	if (blt_may_fail((Node *) blt_plan_expressions(node)))
	{
		if (path.needs_blocking)
			return false;
		path.may_fail = true;
	}
	switch (nodeTag(node))
	{
		case T_HashJoin:
		case T_MergeJoin:
		case T_NestLoop:
			return push_through_join((Join *) node, probe, path, placements);
		case T_Agg:
			return agg->groupingSets == NIL && agg->chain == NIL &&
				   push_through_groups(node,
									   (Grouping){agg->numCols, agg->grpColIdx, agg->grpOperators,
												  agg->grpCollations},
									   probe, path, placements);
		case T_Group:
			return push_through_groups(node,
									   (Grouping){group->numCols, group->grpColIdx,
												  group->grpOperators, group->grpCollations},
									   probe, path, placements);
		case T_Unique:
			return push_through_groups(node,
									   (Grouping){unique->numCols, unique->uniqColIdx,
												  unique->uniqOperators, unique->uniqCollations},
									   probe, path, placements);
		case T_WindowAgg:
			return push_through_groups(node,
									   (Grouping){window->partNumCols, window->partColIdx,
												  window->partOperators, window->partCollations},
									   probe, path, placements);
		case T_Append:
			/* It calls an asynchronous member by a way of its own, with no node in between. */
			return ((Append *) node)->nasyncplans == 0 &&
				   push_to_members(node, probe, path, placements);
		case T_MergeAppend:
			enter_lookahead_node(&path);
			return push_to_members(node, probe, path, placements);
		case T_Sort:
			return enter_blocking_node(&path) && place(&outerPlan(node), probe, path, placements);
		case T_IncrementalSort:
			enter_lookahead_node(&path);
			path.is_worth_hashing = true;
			return place(&outerPlan(node), probe, path, placements);
		case T_Material:
			return path.is_same_in_each_build && place(&outerPlan(node), probe, path, placements);
		case T_Gather:
		case T_GatherMerge:
			probe.flags |= BLT_BELOW_GATHER;
			path.is_below_gather = true;
			path.is_worth_hashing = true;

			/* Workers have copies of the one filter that the leader builds. */
			path.is_same_in_each_process = true;
			return path.is_same_in_each_build &&
				   move_keys_to_input(&probe, node, OUTER_VAR, &path) &&
				   place(&outerPlan(node), probe, path, placements);
		case T_Result:
		case T_ProjectSet:
			return outerPlan(node) != NULL && move_keys_to_input(&probe, node, OUTER_VAR, &path) &&
				   place(&outerPlan(node), probe, path, placements);
		case T_SubqueryScan:
			return move_keys_to_input(&probe, node, (int) ((Scan *) node)->scanrelid, &path) &&
				   place(&((SubqueryScan *) node)->subplan, probe, path, placements);
		default:
			return false;
	}
}

/* Scans */

/* The table whose columns the node's target list names by their own numbers, if there is one. */
static Oid
scanned_table(const Plan *node, const BltPushDown *path)
{
	switch (nodeTag(node))
	{
		case T_SeqScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
		case T_ForeignScan:
		case T_CustomScan:
			if (((const Scan *) node)->scanrelid > 0)
				return rt_fetch(((const Scan *) node)->scanrelid, path->range_table)->relid;
			return InvalidOid;
		default:
			return InvalidOid;
	}
}

static void
find_bounds(const Plan *scan, Oid table, Expr *key, BltFilterPlan *probe)
{
	if (IsA(scan, IndexOnlyScan) && IsA(key, Var))
		key = list_nth_node(TargetEntry, ((const IndexOnlyScan *) scan)->indextlist,
							((Var *) key)->varattno - 1)
				  ->expr;
	if (IsA(key, Var) && ((Var *) key)->varno == ((const Scan *) scan)->scanrelid)
		blt_find_partition_bounds(table, (Var *) key, probe);
}

static bool
suits_pages(const Plan *scan, Oid table, const BltFilterPlan *probe)
{
	Relation relation = table_open(table, NoLock);
	const bool is_heap = relation->rd_tableam == GetHeapamTableAmRoutine();
	const bool is_selective =
		scan->qual != NIL && scan->plan_rows < SELECTIVE_SCAN * relation->rd_rel->reltuples;

	table_close(relation, NoLock);
	return is_heap && !(is_selective && has_hashed_key(probe));
}

static bool
place(Plan **node, BltFilterPlan probe, BltPushDown path, List **placements)
{
	const Oid table = path.stays_at_join ? InvalidOid : scanned_table(*node, &path);
	List *columns = OidIsValid(table) ? keys_from_inputs(&probe, *node, &path) : NIL;
	BltPlacement *placement;
	bool probes_pages;

	check_stack_depth();
	if (!path.stays_at_join && push_through(*node, probe, path, placements))
		return true;
	if (path.needs_blocking)
		return false;

	if (list_length(columns) == 1)
		find_bounds(*node, table, linitial(columns), &probe);
	probes_pages = IsA(*node, SeqScan) && columns != NIL && are_columns(columns) &&
				   suits_pages(*node, table, &probe);
	if (probes_pages)
		probe.keys = columns;
	else if (!path.is_worth_hashing && probe.range == NIL &&
			 (has_hashed_key(&probe) || !are_columns(probe.keys)))
		return false;

	placement = palloc(sizeof(BltPlacement));
	*placement = (BltPlacement){node, probes_pages, path.is_below_gather, probe};
	*placements = lappend(*placements, placement);
	return true;
}

List *
blt_push_down(Plan **node, BltFilterPlan probe, BltPushDown path)
{
	List *placements = NIL;

	place(node, probe, path, &placements);
	return placements;
}
