/* What the access method can do, its option, and the check of an operator class. */
#include "postgres.h"

#include "index/am.h"

#include "access/htup_details.h"
#include "access/reloptions.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "index/deferred.h"
#include "index/meta.h"
#include "keys/index_hash.h"

typedef struct Options
{
	int32 varlena_header;
	int bits;
} Options;

static relopt_kind option_kind;

void
blt_index_init(void)
{
	option_kind = add_reloption_kind();
	add_int_reloption(option_kind, "bits", "Bits kept of each hash, from the next build on", 0,
					  BLT_MIN_BITS, BLT_MAX_BITS, ShareUpdateExclusiveLock);
	blt_index_build_init();
	blt_deferred_init();
}

static bytea *
parse_options(Datum options, bool validate)
{
	static const relopt_parse_elt table[] = {{"bits", RELOPT_TYPE_INT, offsetof(Options, bits)}};

	return build_reloptions(options, validate, option_kind, sizeof(Options), table,
							lengthof(table));
}

int
blt_index_bits_option(Relation index)
{
	return index->rd_options != NULL ? ((Options *) index->rd_options)->bits : 0;
}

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

/* The hashes are built in, so a class has operators and no support functions. */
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
	routine->amoptions = parse_options;
	routine->amvalidate = validate_class;
	routine->ambeginscan = blt_index_begin_scan;
	routine->amrescan = blt_index_rescan;
	routine->amgettuple = blt_index_get_tuple;
	routine->amgetbitmap = blt_index_get_bitmap;
	routine->amendscan = blt_index_end_scan;
	return routine;
}
