/*
 * The rules for the nodes that a runtime filter may go below. planner/README says what each rule
 * must keep true, and why that is enough.
 */
#include "postgres.h"

#include "planner/runtime/legality.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "planner/failures.h"
#include "planner/runtime/key_expr.h"
#include "planner/runtime/lookup.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/settings.h"

/* Steps that many kinds of node have in common */

bool
blt_may_compute_early(Node *key, const BltStatement *statement)
{
	if (blt_may_fail(key))
		return blt_refuse_descent(NULL, BLT_KEY_MAY_FAIL);
	return !(statement->has_security && contain_leaked_vars(key)) ||
		   blt_refuse_descent(NULL, BLT_KEY_MAY_LEAK);
}

/* Returns the position at a child, with the parent's key. */
BltPosition *
blt_step_to(const BltPosition *parent, Plan **child)
{
	BltPosition *position = palloc(sizeof(BltPosition));

	*position = *parent;
	position->placement.node = child;
	position->reading = blt_reading_of_child(*parent->placement.node, *child, parent->reading);
	position->covers_parent = true;
	position->is_needed_early = false;
	return position;
}

void
blt_await_join(BltPosition *position, const Join *join)
{
	position->placement.awaited_joins = list_append_unique_int(
		list_copy(position->placement.awaited_joins), join->plan.plan_node_id);
	position->is_late |= !join->plan.parallel_aware;
}

static void
depend_on_guard(BltPosition *position, int guard_id)
{
	position->placement.guards =
		list_append_unique_int(list_copy(position->placement.guards), guard_id);
}

static void
make_guard(BltPosition *position, BltGuardKind kind, int id)
{
	position->placement.guard_kind = kind;
	position->placement.guard_id = id;

	/* Unsorted groups are all under way at once, so one untested row puts an end to all removal. */
	if (kind == BLT_GUARDS_GROUPS)
	{
		depend_on_guard(position, id);
		position->is_needed_early = true;
	}
}

/* May the node keep filtered rows over a rescan? They would have to be as legal to remove then. */
static bool
may_keep_rows(const BltPosition *position)
{
	return position->reading.runs_once ||
		   (position->has_constant_keys && position->placement.awaited_joins == NIL &&
			position->placement.guards == NIL) ||
		   blt_refuse_descent(*position->placement.node, BLT_ROWS_ARE_KEPT);
}

/*
 * Steps below a node that reads all of its input before it gives a row. With less input, such a
 * node may give the other rows in another order.
 */
static List *
below_blocking_node(const BltPosition *parent, BltPosition *position)
{
	position->may_stop_at_any_row = false;
	position->is_needed_early = true;
	if (position->reading.order_matters ||
		blt_order_matters_within(*parent->placement.node, &parent->reading))
	{
		blt_refuse_descent(*parent->placement.node, BLT_ORDER_MATTERS);
		return NIL;
	}
	return may_keep_rows(parent) ? list_make1(position) : NIL;
}

/*
 * Allows for a node that reads beyond the row that it gives. If its own reader stops, it stops at
 * some row of its input that may be unmatched. So it must be known to be read to its end. A sort
 * below it has read everything anyway, and needs no waiting.
 */
void
blt_allow_for_reading_ahead(BltPosition *position, const BltReading *reading, const Plan *input)
{
	ListCell *cell;

	if (!reading->is_read_to_end || (IsA(input, Sort) && !position->placement.ends_past_keys))
	{
		position->may_stop_at_any_row = true;
		position->placement.ends_past_keys = false;
	}
	if (position->may_stop_at_any_row)
		return;
	position->placement.awaits_full_run |= reading->needs_full_run;
	foreach (cell, reading->stopping_joins)
		blt_await_join(position, lfirst(cell));
}

List *
blt_key_within_node(const BltPosition *position)
{
	const BltKey *key = &position->placement.key;
	List *expressions = NIL;
	ListCell *column;
	ListCell *function;

	if (!position->may_descend)
		return NIL;
	forboth (column, key->expressions, function, key->hash_functions)
		expressions =
			lappend(expressions, blt_key_without_casts((Expr *) blt_replace_vars(
														   lfirst(column), OUTER_VAR,
														   (*position->placement.node)->targetlist),
													   !OidIsValid(lfirst_oid(function))));
	return blt_may_compute_early((Node *) expressions, position->statement) ? expressions : NIL;
}

/* Returns the position at a node's only input, or NULL unless the key is made of its columns. */
static BltPosition *
step_to_input(const BltPosition *parent, Plan **input, int varno)
{
	BltPosition *position = blt_step_to(parent, input);
	ListCell *cell;

	position->placement.key.expressions = blt_key_within_node(parent);
	foreach (cell, position->placement.key.expressions)
		if ((lfirst(cell) = blt_key_of_input(lfirst(cell), varno)) == NULL)
			return NULL;
	return position->placement.key.expressions != NIL ? position : NULL;
}

/* Joins that the filter passes */

bool
blt_may_hash_early(const BltEquality *equality, BltSide side, const BltStatement *statement)
{
	if (equality->may_fail[side])
		return blt_refuse_descent(NULL, BLT_KEY_MAY_FAIL);
	if (!equality->hashing.is_leakproof && statement->has_security)
		return blt_refuse_descent(NULL, BLT_KEY_MAY_LEAK);
	return blt_may_compute_early((Node *) equality->keys[side], statement);
}

/* Replaces one column of the key, which is on the join's other side, by one that equals it. */
static bool
use_equal_column(BltPosition *position, int column, const Expr *others, List *equalities,
				 BltSide side)
{
	BltKey *key = &position->placement.key;
	ListCell *cell;

	foreach (cell, equalities)
	{
		const BltEquality *equality = lfirst(cell);

		if (equal(equality->keys[blt_other_side(side)], others) &&
			blt_hashes_alike(&equality->hashing, blt_other_side(side),
							 list_nth_oid(key->hash_functions, column),
							 list_nth_oid(key->collations, column)) &&
			blt_may_hash_early(equality, side, position->statement))
		{
			lfirst(list_nth_cell(key->expressions, column)) = equality->keys[side];
			lfirst_oid(list_nth_cell(key->hash_functions, column)) =
				equality->hashing.functions[side];
			if (equality->operator_id != list_nth_oid(key->operators, column))
				lfirst_oid(list_nth_cell(key->operators, column)) = InvalidOid;
			return true;
		}
	}
	return false;
}

/*
 * Moves the key to one side. A column must come from a side that the join never fills with NULLs.
 */
static bool
move_key_to_side(BltPosition *position, List *columns, const Join *join, List *equalities,
				 BltSide side)
{
	const int varnos[] = {[BLT_OUTER] = OUTER_VAR, [BLT_INNER] = INNER_VAR};
	const BltSide other = blt_other_side(side);
	BltKey *key = &position->placement.key;

	key->expressions = list_copy(columns);
	key->hash_functions = list_copy(key->hash_functions);
	key->operators = list_copy(key->operators);
	for (int i = 0; i < list_length(columns); i++)
	{
		Expr *own = blt_key_of_input(list_nth(columns, i), varnos[side]);
		Expr *others = blt_key_of_input(list_nth(columns, i), varnos[other]);

		if (own != NULL && !blt_join_keeps_unmatched(join->jointype, other))
			lfirst(list_nth_cell(key->expressions, i)) = own;
		else if (others == NULL || blt_join_keeps_unmatched(join->jointype, side) ||
				 !use_equal_column(position, i, others, equalities, side))
			return false;
	}
	return true;
}

/*
 * Returns the position at one side of a join as a list, or NIL if the way it is read forbids one.
 */
static List *
step_to_side(const BltPosition *parent, Join *join, BltSide side)
{
	BltPosition *position =
		blt_step_to(parent, side == BLT_OUTER ? &outerPlan(join) : &innerPlan(join));

	/* A row that has lost its first match would be compared with rows that it never met. */
	if (blt_tests_only_until_match(join, side) ||
		(side == BLT_INNER && IsA(join, NestLoop) && blt_stops_at_first_match(join)))
		return NIL;

	/* A merge join stops in one side when the other ends, unless it must give the rest. */
	if (IsA(join, MergeJoin))
		position->may_stop_at_any_row =
			side == BLT_INNER || !blt_join_keeps_unmatched(join->jointype, BLT_OUTER);
	if (side == BLT_OUTER)
	{
		if (blt_may_stop_after_first_row(join))
			blt_await_join(position, join);
		return list_make1(position);
	}

	if (IsA(join, HashJoin))
		return below_blocking_node(parent, blt_step_to(position, &outerPlan(innerPlan(join))));

	/* A loop may keep a filter of its own, made of inner rows that this one has removed some of. */
	if (blt_passes_parameters(join) || (IsA(join, NestLoop) && !may_keep_rows(parent)))
		return NIL;
	return list_make1(position);
}

static List *
below_join(const BltPosition *parent, Join *join)
{
	List *columns = blt_key_within_node(parent);
	List *equalities = list_concat(blt_join_equalities(join, NULL), blt_lookup_equalities(join));
	List *sides[2];

	/* A parallel join hands rows to other processes, which have filters and guards of their own. */
	if (columns == NIL ||
		(join->plan.parallel_aware &&
		 (!parent->is_same_in_each_process ||
		  list_length(parent->placement.guards) > parent->placement.guards_above_gather)))
		return NIL;
	for (BltSide side = BLT_OUTER; side <= BLT_INNER; side++)
	{
		sides[side] = step_to_side(parent, join, side);
		if (sides[side] != NIL &&
			!move_key_to_side(linitial(sides[side]), columns, join, equalities, side))
			sides[side] = NIL;
	}

	/*
	 * An outer or anti join gives a kept row that has lost its partners, so a guard must remove it.
	 */
	for (BltSide kept = BLT_OUTER; kept <= BLT_INNER; kept++)
	{
		List *partners = sides[blt_other_side(kept)];
		BltPosition *dependent;

		if (!blt_join_keeps_unmatched(join->jointype, kept))
			continue;
		if (partners == NIL || sides[kept] == NIL || !blt_may_place(linitial(sides[kept])) ||
			join->plan.parallel_aware)
			return sides[kept];
		make_guard(linitial(sides[kept]), BLT_GUARDS_JOIN, ++parent->statement->last_guard_id);
		dependent = linitial(partners);
		depend_on_guard(dependent, parent->statement->last_guard_id);
		dependent->placement.has_rows_elsewhere = true;
		dependent->covers_parent = false;
		dependent->is_needed_early = true;
		return list_concat(partners, sides[kept]);
	}
	return list_concat(sides[BLT_OUTER], sides[BLT_INNER]);
}

/* Groups */

typedef struct Grouping
{
	int count;
	const AttrNumber *columns;
	const Oid *operators;
	const Oid *collations;
} Grouping;

#define GROUPING(node, count, prefix)                                                              \
	((Grouping){(node)->count, (node)->prefix##ColIdx, (node)->prefix##Operators,                  \
				(node)->prefix##Collations})

/* Do all the rows of a group have the same value in this column of the key? */
static bool
is_grouped_by(const Grouping *grouping, const BltKey *key, int column)
{
	const Var *var = list_nth(key->expressions, column);
	BltKeyHashing hashing;

	for (int i = 0; i < grouping->count && IsA(var, Var); i++)
		if (grouping->columns[i] == var->varattno &&
			blt_operator_hashing(grouping->operators[i], var->vartype, grouping->collations[i],
								 &hashing) &&
			blt_hashes_alike(&hashing, BLT_OUTER, list_nth_oid(key->hash_functions, column),
							 list_nth_oid(key->collations, column)))
			return true;
	return false;
}

/*
 * A group that has lost only some of its rows gives a row that no plain plan would, so a guard sees
 * that it loses all or none. A partial aggregate has any part of a group in any case, and the guard
 * of the final one removes what it gives.
 */
static List *
below_groups(const BltPosition *parent, Plan *node, Grouping grouping)
{
	const Agg *aggregate = IsA(node, Agg) ? (Agg *) node : NULL;
	const bool is_hashed = aggregate != NULL && aggregate->aggstrategy == AGG_HASHED;
	BltPosition *position = step_to_input(parent, &outerPlan(node), OUTER_VAR);

	if (position == NULL)
		return NIL;
	for (int i = 0; i < list_length(position->placement.key.expressions); i++)
		if (!is_grouped_by(&grouping, &position->placement.key, i))
		{
			blt_refuse_descent(node, BLT_KEY_IS_NOT_GROUPED);
			return NIL;
		}
	if (aggregate == NULL || !DO_AGGSPLIT_SKIPFINAL(aggregate->aggsplit) || !is_hashed ||
		blt_may_fail((Node *) node->targetlist))
		make_guard(position, is_hashed ? BLT_GUARDS_GROUPS : BLT_GUARDS_SORTED_GROUPS,
				   ++parent->statement->last_guard_id);
	if (is_hashed)
		return below_blocking_node(parent, position);

	/* Group and Unique give a group's row at once. The others first read on into the next group. */
	if (!IsA(node, Group) && !IsA(node, Unique))
		blt_allow_for_reading_ahead(position, &parent->reading, outerPlan(node));
	return list_make1(position);
}

/* Other nodes */

static List *
below_append(const BltPosition *parent, Plan *node)
{
	List *positions = NIL;
	ListCell *cell;

	foreach (cell, blt_plan_children(node))
	{
		BltPosition *position = blt_step_to(parent, lfirst(cell));

		position->placement.has_rows_elsewhere |= position->placement.guards != NIL;

		/*
		 * An Append starts each later member only after it has given rows of an earlier one, unless
		 * some are asynchronous.
		 */
		if (IsA(node, Append) && ((Append *) node)->nasyncplans == 0)
			position->is_late &= positions == NIL;
		else
			blt_allow_for_reading_ahead(position, &parent->reading, *position->placement.node);
		positions = lappend(positions, position);
	}
	return positions;
}

/*
 * Workers run ahead of their reader until their queues are full, which takes them further if rows
 * are removed. That does harm only if they can come to a row that fails.
 */
static List *
below_gather(const BltPosition *parent, Plan *node)
{
	BltPosition *position = step_to_input(parent, &outerPlan(node), OUTER_VAR);
	BltPlacement *placement;

	if (position == NULL)
		return NIL;
	if (blt_plan_may_fail(outerPlan(node)))
		blt_allow_for_reading_ahead(position, &parent->reading, outerPlan(node));

	/* Workers get copies of the one filter that the leader builds, and keep them over rescans. */
	placement = &position->placement;
	placement->crosses_gather = true;
	placement->has_rows_elsewhere |= placement->guards != NIL;
	placement->joins_above_gather = list_length(placement->awaited_joins);
	placement->guards_above_gather = list_length(placement->guards);
	position->is_same_in_each_process = true;

	/* A placement above the Gather must notice for them when the awaited joins have their rows. */
	position->covers_parent = placement->awaited_joins == NIL;
	return may_keep_rows(position) ? list_make1(position) : NIL;
}

/*
 * A reader that may stop at any row reads one other row in place of a removed one. That is harmless
 * only if the row lies ready in a blocking node, and nothing on its way up removes it or can fail.
 * The first row of a group is not removed by Unique or Group.
 */
static bool
hands_on_rows_that_lie_ready(Plan *node)
{
	const bool is_suitable = IsA(node, Sort) || IsA(node, Material) || IsA(node, Result) ||
							 IsA(node, SubqueryScan) || IsA(node, Unique) || IsA(node, Group) ||
							 IsA(node, Gather) || IsA(node, GatherMerge) ||
							 (IsA(node, Agg) && ((Agg *) node)->aggstrategy == AGG_HASHED);

	return is_suitable && node->qual == NIL && !blt_may_fail((Node *) node->targetlist);
}

/* Does the node give rows as it reads them from its one input, in the same order? */
static bool
keeps_order_of_input(const Plan *node)
{
	return IsA(node, Material) || IsA(node, Result) || IsA(node, SubqueryScan) ||
		   IsA(node, Group) || IsA(node, Unique) || IsA(node, WindowAgg) ||
		   (IsA(node, Agg) && ((const Agg *) node)->aggstrategy == AGG_SORTED);
}

/* Each kind of node that a filter may pass has its rule here. */
static List *
below_node(const BltPosition *parent, Plan *node)
{
	BltPosition *position = NULL;

	switch (nodeTag(node))
	{
		case T_HashJoin:
		case T_MergeJoin:
		case T_NestLoop:
			return below_join(parent, (Join *) node);
		case T_Agg:
			if (((Agg *) node)->groupingSets != NIL || ((Agg *) node)->chain != NIL)
				return NIL;
			return below_groups(parent, node, GROUPING((Agg *) node, numCols, grp));
		case T_Group:
			return below_groups(parent, node, GROUPING((Group *) node, numCols, grp));
		case T_Unique:
			return below_groups(parent, node, GROUPING((Unique *) node, numCols, uniq));
		case T_WindowAgg:
			return below_groups(parent, node, GROUPING((WindowAgg *) node, partNumCols, part));
		case T_Append:
		case T_MergeAppend:
			return below_append(parent, node);
		case T_Gather:
		case T_GatherMerge:
			return below_gather(parent, node);
		case T_Sort:
			return below_blocking_node(parent, blt_step_to(parent, &outerPlan(node)));
		case T_IncrementalSort:
			/* It reads ahead by many rows, so not even a sort below it would make that harmless. */
			if (!parent->reading.is_read_to_end || parent->reading.order_matters)
				return NIL;
			position = blt_step_to(parent, &outerPlan(node));
			blt_allow_for_reading_ahead(position, &parent->reading, node);
			break;
		case T_Material:
			if (may_keep_rows(parent))
				position = blt_step_to(parent, &outerPlan(node));
			break;
		case T_ProjectSet:
		case T_Result:
			if (outerPlan(node) != NULL)
				position = step_to_input(parent, &outerPlan(node), OUTER_VAR);
			break;
		case T_SubqueryScan:
			position = step_to_input(parent, &((SubqueryScan *) node)->subplan,
									 (int) ((Scan *) node)->scanrelid);
			break;
		default:
			break;
	}
	return position != NULL ? list_make1(position) : NIL;
}

/*
 * Most nodes may hold a row back while others go up. A stable key may have another value by the
 * time that row comes to the join, unless the plan is run at one go and has no effects.
 */
static List *
allow_for_stable_keys(List *positions, const Plan *node)
{
	ListCell *cell;

	if (IsA(node, Result) || IsA(node, SubqueryScan) || IsA(node, Append) || IsA(node, Gather))
		return positions;
	foreach (cell, positions)
	{
		BltPosition *position = lfirst(cell);
		Node *key = (Node *) position->placement.key.expressions;

		if (blt_may_change_within_run(key, position->statement))
			return NIL;
		position->placement.awaits_full_run |= contain_mutable_functions(key);
	}
	return positions;
}

List *
blt_positions_below(const BltPosition *position)
{
	const BltPlacement *own = &position->placement;
	const bool guards_groups =
		own->guard_kind != BLT_NO_GUARD && own->guard_kind != BLT_GUARDS_JOIN;
	BltPosition parent = *position;
	List *positions;

	if (own->ends_past_keys && !keeps_order_of_input(*own->node))
	{
		parent.placement.ends_past_keys = parent.reading.is_read_to_end = false;
		parent.may_stop_at_any_row = true;
	}
	if (!parent.may_descend ||
		(parent.may_stop_at_any_row && !hands_on_rows_that_lie_ready(*own->node)))
		return NIL;

	/* Whatever lies below the guard of some groups depends on it. */
	parent.placement.guard_kind = BLT_NO_GUARD;
	parent.placement.guard_id = 0;
	if (guards_groups)
		depend_on_guard(&parent, own->guard_id);
	positions = allow_for_stable_keys(below_node(&parent, *own->node), *own->node);

	/* Such a guard does its job as well below a sort, and saves more there. */
	if (guards_groups && !own->ends_past_keys && positions != NIL && IsA(*own->node, Sort))
		make_guard(linitial(positions), BLT_GUARDS_GROUPS, own->guard_id);
	return positions;
}

/*
 * The other server fills each batch, so it reads further ahead if it removes rows, and a view there
 * may fail. It may also take another way to the rows, and so give them in another order. A cursor
 * that is opened anew would see what the statement has written since.
 */
bool
blt_may_send(const BltPosition *position, BltPlacement *placement)
{
	const BltReading *reading = &position->reading;
	List *columns = blt_key_within_node(position);
	BltPosition within = *position;

	blt_allow_for_reading_ahead(&within, reading, *position->placement.node);
	if (list_length(columns) != 1 || !IsA(linitial(columns), Var) ||
		linitial_node(Var, columns)->varattno <= 0 || within.may_stop_at_any_row ||
		reading->order_matters ||
		(!reading->runs_once && position->statement->may_write_foreign_tables))
		return false;

	/* It removes all the rows of a key or none, so it needs no guard that stands right here. */
	*placement = within.placement;
	placement->key.expressions = columns;
	placement->guards = list_delete_int(list_copy(placement->guards), placement->guard_id);
	placement->guard_kind = BLT_NO_GUARD;
	placement->guard_id = 0;
	placement->is_sent = true;
	placement->sending.may_be_rescanned = !reading->runs_once;
	return true;
}
