/* Keeps descriptions of runtime filters in lists, which can be copied and sent to workers. */
#include "postgres.h"

#include "executor/runtime_plan.h"

/* custom_private has the node's own flag, and then an entry for each entry of custom_exprs. */
void
blt_set_parallel_scan(CustomScan *probe, bool is_parallel)
{
	Assert(probe->custom_private == NIL);
	probe->custom_private = list_make1(makeInteger(is_parallel));
}

bool
blt_is_parallel_scan(const CustomScan *probe)
{
	return intVal(linitial(probe->custom_private)) != 0;
}

void
blt_add_filter_plan(CustomScan *node, const BltFilterPlan *filter)
{
	List *numbers = list_concat(list_make3_int(filter->id, filter->flags, filter->memory_share),
								filter->awaited_joins);

	if (node->custom_private == NIL)
		blt_set_parallel_scan(node, false);
	node->custom_exprs = lappend(node->custom_exprs, filter->keys);
	node->custom_private = lappend(node->custom_private,
								   list_make5(numbers, filter->hash_functions, filter->collations,
											  filter->range, filter->values));
}

BltFilterPlan
blt_get_filter_plan(const CustomScan *node, int index)
{
	List *parts = list_nth(node->custom_private, index + 1);
	List *numbers = linitial(parts);

	return (BltFilterPlan){.id = linitial_int(numbers),
						   .flags = lsecond_int(numbers),
						   .memory_share = lthird_int(numbers),
						   .keys = list_nth(node->custom_exprs, index),
						   .hash_functions = lsecond(parts),
						   .collations = lthird(parts),
						   .range = lfourth(parts),
						   .values = llast(parts),
						   .awaited_joins = list_copy_tail(numbers, 3)};
}

void
blt_set_loop_plan(CustomScan *node, const BltLoopPlan *loop)
{
	node->custom_private =
		list_make2(makeFloat(psprintf("%.1f", loop->scan_work)), makeInteger(loop->is_read_to_end));
}

BltLoopPlan
blt_get_loop_plan(const CustomScan *node)
{
	return (BltLoopPlan){floatVal(linitial(node->custom_private)),
						 intVal(lsecond(node->custom_private)) != 0};
}
