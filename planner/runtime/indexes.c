/*
 * Matches the columns of a table's indexes with a key, and with the table's own conditions.
 *
 * The scan node tests every row that an index finds against its filters and conditions again. So an
 * index need only find no fewer rows than the join would match, and must raise no error.
 */
#include "postgres.h"

#include "planner/runtime/indexes.h"

#include "access/stratnum.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "planner/failures.h"
#include "planner/runtime/equalities.h"
#include "planner/runtime/key_expr.h"
#include "planner/scan_path.h"

/* The conditions that one index would have. */
typedef struct Match
{
	IndexOptInfo *index;
	List *conditions;
	List *parts;
	int key_columns;
} Match;

/* The plan's range table has copies of the entries, but each copy has the same "eref". */
void
blt_note_table(BltTables *tables, RelOptInfo *rel, const RangeTblEntry *entry)
{
	tables->erefs = lappend(tables->erefs, entry->eref);
	tables->rels = lappend(tables->rels, rel);
}

static bool
serves(const IndexOptInfo *index, int column, Oid operator_id, Oid collation)
{
	return OidIsValid(operator_id) && op_in_opfamily(operator_id, index->opfamily[column]) &&
		   (!OidIsValid(index->indexcollations[column]) ||
			index->indexcollations[column] == collation);
}

static void
add_condition(Match *match, int column, Oid operator_id, Oid collation, Expr *value, int part)
{
	Var *indexed = makeVar(INDEX_VAR, (AttrNumber) (column + 1), match->index->opcintype[column],
						   -1, InvalidOid, 0);
	Expr *condition =
		make_opclause(operator_id, BOOLOID, false, (Expr *) indexed, value, InvalidOid, collation);

	set_opfuncid((OpExpr *) condition);
	match->conditions = lappend(match->conditions, condition);
	match->parts = lappend_int(match->parts, part);
	match->key_columns += part >= 0;
}

/* The scan puts each of the key's values in the place of a NULL. */
static bool
match_key(Match *match, int column, const BltKey *key)
{
	ListCell *cell;

	foreach (cell, key->expressions)
	{
		const Var *var = lfirst(cell);
		const int part = foreach_current_index(cell);
		const Oid collation = list_nth_oid(key->collations, part);

		if (var->varattno != match->index->indexkeys[column] ||
			!serves(match->index, column, blt_operator_for_values(key, part), collation))
			continue;
		add_condition(match, column, blt_operator_for_values(key, part), collation,
					  (Expr *) makeNullConst(var->vartype, -1, collation), part);
		return true;
	}
	return false;
}

/* A bare parameter is taken, since the scan can tell whether reading it would run an initplan. */
static bool
is_known_in_advance(Expr *value)
{
	return IsA(value, Param) ||
		   (!contain_var_clause((Node *) value) && !blt_may_fail((Node *) value));
}

/* Adds the table's own comparisons of the column. Returns whether one of them is an equality. */
static bool
match_own_conditions(Match *match, int column)
{
	IndexOptInfo *index = match->index;
	bool has_equality = false;
	ListCell *cell;

	foreach (cell, index->indrestrictinfo)
	{
		RestrictInfo *restriction = lfirst(cell);
		const OpExpr *clause = (OpExpr *) restriction->clause;

		for (int side = 0; side < 2 && IsA(clause, OpExpr) && list_length(clause->args) == 2;
			 side++)
		{
			const Oid operator_id = side == 0 ? clause->opno : get_commutator(clause->opno);
			Expr *value = blt_key_without_casts(list_nth(clause->args, 1 - side), false);

			if (index->indexkeys[column] == 0 ||
				!match_index_to_operand(list_nth(clause->args, side), column, index) ||
				!serves(index, column, operator_id, clause->inputcollid) ||
				!is_known_in_advance(value) || blt_comparison_may_fail(clause) ||
				contain_mutable_functions((Node *) clause) ||
				!restriction_is_securely_promotable(restriction, index->rel))
				continue;
			add_condition(match, column, operator_id, clause->inputcollid, value, -1);
			has_equality |= restriction->mergeopfamilies != NIL;
		}
	}
	return has_equality;
}

/*
 * The planner's predOK will not do, as it may rest on a later join's clause. The rows that such an
 * index lacks are not unmatched, and some node may have been about to stop at one.
 */
static bool
has_every_row(const IndexOptInfo *index, const BltKey *key)
{
	List *known = list_copy(index->rel->baserestrictinfo);
	ListCell *cell;

	foreach (cell, index->indpred != NIL ? key->expressions : NIL)
	{
		const Var *var = lfirst(cell);
		NullTest *test = makeNode(NullTest);

		test->arg = (Expr *) makeVar((int) index->rel->relid, var->varattno, var->vartype,
									 var->vartypmod, var->varcollid, 0);
		test->nulltesttype = IS_NOT_NULL;
		known = lappend(known, test);
	}
	return predicate_implied_by(index->indpred, known, false);
}

/* A B-tree finds a key quickly only if each of its earlier columns is fixed. */
static Match
match_index(IndexOptInfo *index, const BltKey *key)
{
	Match match = {index};

	if (!has_every_row(index, key) || index->hypothetical ||
		(index->relam != BTREE_AM_OID && index->relam != HASH_AM_OID &&
		 index->relam != BRIN_AM_OID && index->relam != get_index_am_oid("bloomtype", true)))
		return match;
	for (int column = 0; column < index->nkeycolumns; column++)
		if (!match_key(&match, column, key) && !match_own_conditions(&match, column) &&
			index->relam == BTREE_AM_OID)
			break;
	return match;
}

/* More of the key is better, then more conditions, then an exact index, and then a smaller one. */
static bool
is_better(const Match *one, const Match *other)
{
	if (one->key_columns != other->key_columns || one->key_columns == 0)
		return one->key_columns > other->key_columns;
	if (list_length(one->conditions) != list_length(other->conditions))
		return list_length(one->conditions) > list_length(other->conditions);
	if ((one->index->relam == BRIN_AM_OID) != (other->index->relam == BRIN_AM_OID))
		return other->index->relam == BRIN_AM_OID;
	return one->index->pages < other->index->pages;
}

/*
 * Partitions are asked for in the order in which they were noted, so the search goes on from the
 * last.
 */
static const RelOptInfo *
find_table(BltTables *tables, const RangeTblEntry *entry)
{
	const int count = list_length(tables->erefs);

	for (int i = 0; i < count; i++)
		if (list_nth(tables->erefs, (tables->last + i) % count) == entry->eref)
		{
			tables->last = (tables->last + i) % count;
			return list_nth_node(RelOptInfo, tables->rels, tables->last);
		}
	return NULL;
}

static List *
indexes_of(BltTables *tables, const RangeTblEntry *entry)
{
	const RelOptInfo *table = find_table(tables, entry);

	return table != NULL ? table->indexlist : NIL;
}

bool
blt_may_scan_table(BltTables *tables, const RangeTblEntry *entry)
{
	const RelOptInfo *table = find_table(tables, entry);

	return table == NULL || blt_has_sequential_path(table);
}

void
blt_find_index(BltTables *tables, const RangeTblEntry *entry, BltPlacement *placement)
{
	Match best = {NULL};
	ListCell *cell;

	foreach (cell, enable_bitmapscan ? indexes_of(tables, entry) : NIL)
	{
		const Match match = match_index(lfirst(cell), &placement->key);

		if (is_better(&match, &best))
			best = match;
	}
	if (best.index == NULL)
		return;
	placement->index = best.index->indexoid;
	placement->index_conditions = best.conditions;
	placement->index_parts = best.parts;
}

/* Do an index scan's conditions allow this column only one value? */
static bool
is_fixed(const IndexOptInfo *index, int column, List *conditions)
{
	ListCell *cell;

	foreach (cell, conditions)
	{
		const OpExpr *condition = lfirst(cell);

		if (IsA(condition, OpExpr) &&
			((Var *) blt_key_without_casts(linitial(condition->args), false))->varattno ==
				column + 1 &&
			get_op_opfamily_strategy(condition->opno, index->opfamily[column]) ==
				BTEqualStrategyNumber)
			return true;
	}
	return false;
}

void
blt_find_index_order(BltTables *tables, const RangeTblEntry *entry, const BltKey *key,
					 BltPlacement *placement)
{
	const Plan *scan = *placement->node;
	const bool is_only = IsA(scan, IndexOnlyScan);
	const Var *output = linitial(placement->key.expressions);
	const Var *input = linitial(key->expressions);
	List *conditions;
	ListCell *cell;

	if ((!is_only && !IsA(scan, IndexScan)) || scan->parallel_aware ||
		list_length(key->expressions) != 1 || !IsA(output, Var) || !IsA(input, Var) ||
		get_typlen(output->vartype) != get_typlen(input->vartype))
		return;

	/*
	 * With an array, the scan may make a pass for each element, and would sort them again for each
	 * seek. With a row comparison, it would start from that, and not from the new bound.
	 */
	conditions = is_only ? ((IndexOnlyScan *) scan)->indexqual : ((IndexScan *) scan)->indexqual;
	foreach (cell, conditions)
		if (!IsA(lfirst(cell), OpExpr) && !IsA(lfirst(cell), NullTest))
			return;
	foreach (cell, indexes_of(tables, entry))
	{
		const IndexOptInfo *index = lfirst(cell);
		int column = 0;

		if (index->relam != BTREE_AM_OID ||
			index->indexoid !=
				(is_only ? ((IndexOnlyScan *) scan)->indexid : ((IndexScan *) scan)->indexid))
			continue;
		while (column < index->nkeycolumns && is_fixed(index, column, conditions))
			column++;
		if (column < index->nkeycolumns && input->varattno > 0 &&
			input->varattno == (is_only ? column + 1 : index->indexkeys[column]) &&
			serves(index, column, blt_operator_for_values(key, 0), linitial_oid(key->collations)))
		{
			placement->index = index->indexoid;
			placement->index_parts = list_make1_int(column + 1);
		}
	}
}
