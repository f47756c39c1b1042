/* Installs the planner's hooks, and defines the settings that switch them. */
#include "postgres.h"

#include "planner/planner.h"

#include "optimizer/paths.h"
#include "utils/guc.h"

#include "executor/batch_scan.h"
#include "planner/batch_path.h"
#include "planner/hash_path.h"
#include "planner/estimates/join_rows.h"
#include "planner/probe_call.h"
#include "planner/runtime_filters.h"

static bool enable_batch_scan = true;
static set_rel_pathlist_hook_type next_scan_hook;
static set_join_pathlist_hook_type next_join_hook;

static void
on_scan_paths(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	if (enable_batch_scan)
		blt_add_batch_paths(root, rel, entry);
	if (next_scan_hook != NULL)
		next_scan_hook(root, rel, index, entry);
}

static void
on_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType type, JoinPathExtraData *extra)
{
	if (blt_runtime_filters_may_change_plans())
		blt_add_filtered_hash_paths(root, join, outer, inner, type, extra);
	if (next_join_hook != NULL)
		next_join_hook(root, join, outer, inner, type, extra);
	blt_correct_join_rows(root, join, outer, inner, extra);
}

void
blt_planner_init(const BltProbeFunctions *const *types)
{
	DefineCustomBoolVariable("bloomtype.enable_batch_scan",
							 "Enables scans that probe a page of rows at a time.", NULL,
							 &enable_batch_scan, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	blt_register_probes(types);
	for (const BltProbeFunctions *const *type = types; *type != NULL; type++)
		blt_batch_scan_register_type((*type)->reader);
	RegisterCustomScanMethods(&blt_batch_scan_methods);
	next_scan_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = on_scan_paths;
	next_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = on_join_paths;
	blt_runtime_filters_init();
}
