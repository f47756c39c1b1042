/* The access method bloomtype_sliced as the server sees it. */
#include "postgres.h"

#include "sliced/am.h"

#include "access/reloptions.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/lsyscache.h"

#include "index/recheck.h"

/* The index has no options, and the server's own parser says so of any that is given. */
static bytea *
parse_options(Datum options, bool validate)
{
	local_relopts none;

	init_local_reloptions(&none, sizeof(int32));
	return build_local_reloptions(&none, options, validate);
}

/* The probes are built in, so a class needs only the operator that the scan is given. */
static bool
validate_class(Oid class)
{
	if (OidIsValid(get_opfamily_member(get_opclass_family(class), get_opclass_input_type(class),
									   ANYARRAYOID, BLT_SLICED_STRATEGY_KEYS)))
		return true;
	ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("a class of bloomtype_sliced needs an operator on anyarray as strategy %d",
				   BLT_SLICED_STRATEGY_KEYS));
	return false;
}

IndexAmRoutine *
blt_sliced_routine(void)
{
	IndexAmRoutine *routine = makeNode(IndexAmRoutine);

	/* No process can open an index without coming here first. */
	blt_recheck_serve(blt_sliced_build);

	routine->amstrategies = BLT_SLICED_STRATEGY_KEYS;
	routine->amsearcharray = true;
	routine->amusemaintenanceworkmem = true;
	routine->amparallelvacuumoptions =
		VACUUM_OPTION_PARALLEL_BULKDEL | VACUUM_OPTION_PARALLEL_CLEANUP;

	routine->ambuild = blt_sliced_build;
	routine->ambuildempty = blt_sliced_build_empty;
	routine->aminsert = blt_sliced_insert;
	routine->ambulkdelete = blt_sliced_bulk_delete;
	routine->amvacuumcleanup = blt_sliced_vacuum_cleanup;
	routine->amcostestimate = blt_sliced_estimate_cost;
	routine->amoptions = parse_options;
	routine->amvalidate = validate_class;
	routine->ambeginscan = blt_sliced_begin_scan;
	routine->amrescan = blt_sliced_rescan;
	routine->amgetbitmap = blt_sliced_get_bitmap;
	routine->amendscan = blt_sliced_end_scan;
	return routine;
}
