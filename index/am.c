/* The access method as the server sees it: what it can do, and which functions do it. */
#include "postgres.h"

#include "index/am.h"

#include "commands/vacuum.h"

#include "compat/index_am.h"
#include "index/build.h"
#include "index/classes.h"
#include "index/deferred.h"
#include "index/new_columns.h"
#include "index/options.h"
#include "index/recheck.h"

void
blt_index_init(void)
{
	blt_index_options_init();
	blt_new_columns_init();
	blt_deferred_init();
	blt_recheck_init();
}

/* The access method's amproperty. It corrects amcanunique, which is true on every server. */
static bool
report_property(Oid index, int column, IndexAMProperty property, const char *name, bool *result,
				bool *isnull)
{
	if (property != AMPROP_CAN_UNIQUE || OidIsValid(index))
		return false;
	*result = BLT_SERVER_TAKES_UNIQUE;
	return true;
}

static BltCompareType
to_compare_type(StrategyNumber strategy, Oid family)
{
	return strategy == BLT_STRATEGY_EQUAL ? BLT_COMPARE_EQUAL : BLT_COMPARE_INVALID;
}

/* A subscriber would stop with an error at a family that claims an equality which it lacks. */
static StrategyNumber
to_strategy(BltCompareType type, Oid family)
{
	return type == BLT_COMPARE_EQUAL && blt_family_has_equality(family) ? BLT_STRATEGY_EQUAL
																		: InvalidStrategy;
}

IndexAmRoutine *
blt_index_routine(void)
{
	IndexAmRoutine *routine = makeNode(IndexAmRoutine);

	routine->amstrategies = BLT_STRATEGY_CONTAINS;
	routine->amsupport = BLT_HASH_PROCEDURE;
	routine->amcanunique = true; /* Where it cannot be, new_columns.c refuses it with a hint. */
	routine->amcanmulticol = true;
	routine->amoptionalkey = true;
	routine->amsearcharray = true;
	routine->amsearchnulls = true;
	routine->ampredlocks = true;
	routine->amparallelvacuumoptions =
		VACUUM_OPTION_PARALLEL_BULKDEL | VACUUM_OPTION_PARALLEL_CLEANUP;

	routine->ambuild = blt_index_build;
	routine->ambuildempty = blt_index_build_empty;
	routine->aminsert = blt_index_insert;
	routine->ambulkdelete = blt_index_bulk_delete;
	routine->amvacuumcleanup = blt_index_vacuum_cleanup;
	routine->amcostestimate = blt_index_estimate_cost;
	routine->amoptions = blt_index_parse_options;
	routine->amproperty = report_property;
	routine->ambuildphasename = blt_index_build_phase_name;
	routine->amvalidate = blt_validate_class;
	routine->amadjustmembers = blt_check_new_members;
	routine->ambeginscan = blt_index_begin_scan;
	routine->amrescan = blt_index_rescan;
	routine->amgettuple = blt_index_get_tuple;
	routine->amgetbitmap = blt_index_get_bitmap;
	routine->amendscan = blt_index_end_scan;
	blt_set_unique_callbacks(routine, blt_index_end_inserts, to_compare_type, to_strategy);
	return routine;
}
