/*
 * Defines the settings of runtime filters, and invalidates the cached plans that depend on them.
 *
 * The plan cache has no way to make a plan depend on a setting. But a plan can depend on a
 * function, by the hash value of its OID. So a plan is given a dependency on a function that does
 * not exist, and the session is told that this function has changed.
 */
#include "postgres.h"

#include "planner/runtime/settings.h"

#include "access/xact.h"
#include "tcop/utility.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/plancache.h"
#include "utils/syscache.h"

#include "executor/runtime/placement_state.h"

/* In kB. A statement has no more filters than can be given this much each. */
#define LEAST_FILTER_MEMORY 16

/* Any hash values but zero would do. A real function that had one would only cause a replanning. */
#define SETTINGS_HASH_VALUE 0x626C7401
#define ISOLATION_HASH_VALUE 0x626C7402

bool blt_enable_runtime_filters = false;
bool blt_enable_plan_changes = true;
bool blt_force_runtime_filters = false;

static bool has_changed_plans = false;
static ProcessUtility_hook_type next_utility_hook;

int
blt_most_filters(void)
{
	return blt_runtime_filter_memory / LEAST_FILTER_MEMORY;
}

static void
add_dependency(PlannedStmt *statement, uint32 hash_value)
{
	PlanInvalItem *item = makeNode(PlanInvalItem);

	item->cacheId = PROCOID;
	item->hashValue = hash_value;
	statement->invalItems = lappend(statement->invalItems, item);
}

void
blt_depend_on_settings(PlannedStmt *statement)
{
	add_dependency(statement, SETTINGS_HASH_VALUE);
}

void
blt_invalidate_for_settings(void)
{
	CallSyscacheCallbacks(PROCOID, SETTINGS_HASH_VALUE);
}

void
blt_depend_on_isolation(PlannedStmt *statement)
{
	add_dependency(statement, ISOLATION_HASH_VALUE);
	has_changed_plans = true;
}

static void
prepare_for_isolation(int level)
{
	if (level == XACT_SERIALIZABLE && has_changed_plans)
	{
		has_changed_plans = false;
		CallSyscacheCallbacks(PROCOID, ISOLATION_HASH_VALUE);
	}
}

/*
 * No hook runs before a cached plan is fetched. But a transaction takes its level either from the
 * default, as the last one left it, or from BEGIN or SET.
 */
static void
on_transaction_event(XactEvent event, void *argument)
{
	prepare_for_isolation(DefaultXactIsoLevel);
}

static void
on_utility(PlannedStmt *statement, const char *text, bool is_read_only,
		   ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment *environment,
		   DestReceiver *receiver, QueryCompletion *completion)
{
	next_utility_hook(statement, text, is_read_only, context, parameters, environment, receiver,
					  completion);
	prepare_for_isolation(Max(XactIsoLevel, DefaultXactIsoLevel));
}

static void
assign_enable(bool value, void *extra)
{
	static bool has_been_changed = false;

	if (value == blt_enable_runtime_filters)
		return;

	/* Plans that were made before the library was loaded have no dependency. */
	if (!has_been_changed)
		ResetPlanCache();
	has_been_changed = true;
	blt_invalidate_for_settings();
}

static void
assign_plan_changes(bool value, void *extra)
{
	if (value != blt_enable_plan_changes)
		blt_invalidate_for_settings();
}

static void
assign_force(bool value, void *extra)
{
	if (value != blt_force_runtime_filters)
		ResetPlanCache();
}

void
blt_define_runtime_settings(void)
{
	DefineCustomBoolVariable("bloomtype.enable_runtime_filters",
							 "Enables joins to filter the scans that feed them.", NULL,
							 &blt_enable_runtime_filters, false, PGC_USERSET, GUC_EXPLAIN, NULL,
							 assign_enable, NULL);
	DefineCustomBoolVariable("bloomtype.enable_plan_changes",
							 "Enables runtime filters to change a query's joins and scans.", NULL,
							 &blt_enable_plan_changes, true, PGC_USERSET, GUC_EXPLAIN, NULL,
							 assign_plan_changes, NULL);
	DefineCustomIntVariable(
		"bloomtype.runtime_filter_memory",
		"Sets the most memory that one query's runtime filters take in one process.", NULL,
		&blt_runtime_filter_memory, 64 * 1024, 4 * LEAST_FILTER_MEMORY, MAX_KILOBYTES, PGC_USERSET,
		GUC_UNIT_KB | GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable("bloomtype.debug_force_runtime_filters",
							 "Puts a runtime filter wherever one is legal, and abandons none.",
							 "This is for tests, and needs bloomtype.enable_runtime_filters too.",
							 &blt_force_runtime_filters, false, PGC_USERSET, GUC_EXPLAIN, NULL,
							 assign_force, NULL);
	DefineCustomIntVariable("bloomtype.debug_runtime_filter_seed",
							"Unless zero, delays and abandons runtime filters at random.",
							"This is for tests.", &blt_runtime_filter_seed, 0, 0, INT_MAX,
							PGC_USERSET, GUC_NO_SHOW_ALL | GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
	RegisterXactCallback(on_transaction_event, NULL);
	next_utility_hook = ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = on_utility;
}
