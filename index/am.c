/* The access method as the server sees it: what it can do, and which functions do it. */
#include "postgres.h"

#include "index/am.h"

#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "index/build.h"
#include "index/deferred.h"
#include "index/new_columns.h"
#include "index/options.h"
#include "keys/index_hash.h"

void
blt_index_init(void)
{
	blt_index_options_init();
	blt_new_columns_init();
	blt_deferred_init();
}

/* Tells whether the built-in hashes can answer this operator of a family. */
static bool
is_served(Form_pg_amop member)
{
	if (member->amoppurpose != AMOP_SEARCH)
		return false;
	if (member->amoplefttype == ANYARRAYOID)
		return member->amoprighttype == ANYARRAYOID;
	return member->amopstrategy == BLT_STRATEGY_EQUAL &&
		   blt_index_hash_of_type(member->amoplefttype) != NULL &&
		   blt_index_hash_of_type(member->amoprighttype) != NULL;
}

/*
 * The access method's amvalidate. It reports each operator that the index cannot serve. The hashes
 * are built in, so a class has no support functions to check.
 */
static bool
validate_class(Oid class)
{
	CatCList *members =
		SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(get_opclass_family(class)));
	bool valid = true;

	for (int i = 0; i < members->n_members; i++)
	{
		Form_pg_amop member = (Form_pg_amop) GETSTRUCT(&members->members[i]->tuple);

		if (is_served(member))
			continue;
		ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("a bloomtype index cannot serve operator %s as strategy %d",
					   format_operator(member->amopopr), member->amopstrategy));
		valid = false;
	}
	ReleaseCatCacheList(members);
	return valid;
}

IndexAmRoutine *
blt_index_routine(void)
{
	IndexAmRoutine *routine = makeNode(IndexAmRoutine);

	routine->amstrategies = BLT_STRATEGY_CONTAINS;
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
	routine->amvalidate = validate_class;
	routine->ambeginscan = blt_index_begin_scan;
	routine->amrescan = blt_index_rescan;
	routine->amgettuple = blt_index_get_tuple;
	routine->amgetbitmap = blt_index_get_bitmap;
	routine->amendscan = blt_index_end_scan;
	return routine;
}
