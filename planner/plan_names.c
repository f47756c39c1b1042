/*
 * Follows a plan down to its scans. A partition takes the name of the table that the query names,
 * so that a message is as short for a thousand of them as for one.
 */
#include "postgres.h"

#include "planner/plan_names.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "planner/plan_tree.h"

#define MOST_NAMES 6

BltPlanNames
blt_plan_names(const PlannedStmt *statement)
{
	BltPlanNames names = {statement->rtable,
						  palloc0((list_length(statement->rtable) + 1) * sizeof(Index))};
	ListCell *cell;

	foreach (cell, statement->appendRelations)
	{
		const AppendRelInfo *member = lfirst(cell);

		if (OidIsValid(member->parent_reloid))
			names.parents[member->child_relid] = member->parent_relid;
	}
	return names;
}

static const RangeTblEntry *
named_entry(const BltPlanNames *names, Index table)
{
	while (names->parents[table] != 0)
		table = names->parents[table];
	return rt_fetch(table, names->range_table);
}

char *
blt_join_names(const List *names)
{
	StringInfo text = makeStringInfo();

	for (int i = 0; i < Min(list_length(names), MOST_NAMES); i++)
		appendStringInfo(text, "%s%s", i > 0 ? ", " : "", strVal(list_nth(names, i)));
	if (list_length(names) > MOST_NAMES)
		appendStringInfo(text, " and %d more", list_length(names) - MOST_NAMES);
	return text->data;
}

static char *
as_one_name(const List *names)
{
	return list_length(names) == 1 ? blt_join_names(names)
								   : psprintf("(%s)", blt_join_names(names));
}

static List *
add_name(List *names, const char *name)
{
	return list_append_unique(names, makeString(pstrdup(name)));
}

static const char *
name_table(const BltPlanNames *names, Index table)
{
	const RangeTblEntry *entry = named_entry(names, table);
	const char *alias = entry->eref->aliasname;
	const char *name = entry->rtekind == RTE_RELATION ? get_rel_name(entry->relid)
					   : entry->rtekind == RTE_CTE	  ? entry->ctename
													  : NULL;

	if (entry->rtekind == RTE_VALUES)
		return "VALUES";
	if (name == NULL || strcmp(name, alias) == 0)
		return quote_identifier(alias);
	return psprintf("%s %s", quote_identifier(name), quote_identifier(alias));
}

/* Returns the range table index of what the node reads, if that is no other node's output. */
static Index
scanned_entry(const Plan *node)
{
	return IsA(node, SampleScan) || IsA(node, TidScan) || IsA(node, TidRangeScan) ||
				   IsA(node, FunctionScan) || IsA(node, TableFuncScan) || IsA(node, ValuesScan) ||
				   IsA(node, CteScan) || IsA(node, NamedTuplestoreScan) || IsA(node, WorkTableScan)
			   ? ((const Scan *) node)->scanrelid
			   : blt_scanned_table(node);
}

static List *
add_tables(List *found, const BltPlanNames *names, Plan *node)
{
	ListCell *cell;
	int table = -1;

	check_stack_depth();
	if (scanned_entry(node) != 0)
		return add_name(found, name_table(names, scanned_entry(node)));
	if (IsA(node, ForeignScan))
		while ((table = bms_next_member(((ForeignScan *) node)->fs_relids, table)) >= 0)
			if (rt_fetch(table, names->range_table)->rtekind == RTE_RELATION)
				found = add_name(found, name_table(names, table));
	foreach (cell, blt_plan_children(node))
		found = add_tables(found, names, *(Plan **) lfirst(cell));
	return found;
}

char *
blt_name_tables(const BltPlanNames *names, Plan *node)
{
	const List *tables = add_tables(NIL, names, node);

	return tables != NIL ? as_one_name(tables) : pstrdup("a subquery");
}

/* The columns of tables that a value is made from. */
typedef struct Origin
{
	const BltPlanNames *names;
	List *columns;
	bool is_computed;
} Origin;

static void trace_expression(Origin *origin, Node *expression, Plan *node, Plan *outer);

/* The first member of an Append stands for all. */
static void
trace_output(Origin *origin, const List *outputs, const Var *column, Plan *node)
{
	const List *children = blt_plan_children(node);

	if (column->varattno > 0 && column->varattno <= list_length(outputs))
		trace_expression(origin,
						 (Node *) list_nth_node(TargetEntry, outputs, column->varattno - 1)->expr,
						 node, children != NIL ? *(Plan **) linitial(children) : NULL);
}

static const List *
scanned_outputs(const Plan *node)
{
	return IsA(node, IndexOnlyScan) ? ((const IndexOnlyScan *) node)->indextlist
		   : IsA(node, ForeignScan) ? ((const ForeignScan *) node)->fdw_scan_tlist
		   : IsA(node, CustomScan)	? ((const CustomScan *) node)->custom_scan_tlist
									: NIL;
}

static void
trace_column(Origin *origin, const Var *column, Plan *node, Plan *outer)
{
	Plan *child = column->varno == INNER_VAR ? innerPlan(node) : outer;

	if (column->varno == INDEX_VAR)
		trace_output(origin, scanned_outputs(node), column, node);
	else if (IS_SPECIAL_VARNO(column->varno) || IsA(node, SubqueryScan))
	{
		if (child != NULL)
			trace_output(origin, child->targetlist, column, child);
	}
	else
		origin->columns =
			add_name(origin->columns,
					 quote_qualified_identifier(
						 named_entry(origin->names, column->varno)->eref->aliasname,
						 get_rte_attribute_name(rt_fetch(column->varno, origin->names->range_table),
												column->varattno)));
}

/* The expression is one of the node's own, and OUTER_VAR in it stands for "outer". */
static void
trace_expression(Origin *origin, Node *expression, Plan *node, Plan *outer)
{
	ListCell *cell;

	check_stack_depth();
	origin->is_computed |= !IsA(strip_implicit_coercions(expression), Var);
	foreach (cell, pull_var_clause(expression, PVC_RECURSE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS))
		trace_column(origin, lfirst(cell), node, outer);
}

char *
blt_name_columns(const BltPlanNames *names, const List *expressions, Plan *node)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, expressions)
	{
		Origin origin = {names};

		trace_expression(&origin, lfirst(cell), node, node);
		columns = add_name(columns, origin.columns == NIL ? "an expression"
									: origin.is_computed  ? psprintf("an expression of %s",
																	 as_one_name(origin.columns))
														  : as_one_name(origin.columns));
	}
	return as_one_name(columns);
}

const char *
blt_name_node(const Plan *node)
{
	switch (nodeTag(node))
	{
		case T_HashJoin:
			return "hash join";
		case T_MergeJoin:
			return "merge join";
		case T_NestLoop:
			return "nested loop";
		case T_Agg:
		case T_Group:
			return "grouping";
		case T_Unique:
			return "DISTINCT";
		case T_WindowAgg:
			return "window";
		case T_Sort:
		case T_IncrementalSort:
			return "sort";
		case T_Limit:
			return "LIMIT";
		case T_SetOp:
			return "INTERSECT or EXCEPT";
		case T_Append:
		case T_MergeAppend:
			return "parts";
		case T_Gather:
		case T_GatherMerge:
			return "parallel plan";
		case T_LockRows:
			return "row locks";
		case T_Material:
		case T_Memoize:
			return "saved rows";
		case T_CteScan:
		case T_RecursiveUnion:
			return "CTE";
		default:
			return scanned_entry(node) != 0 || IsA(node, ForeignScan) ? "scan" : "subquery";
	}
}
