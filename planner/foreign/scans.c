/*
 * Calls a wrapper's GetForeignPlan once more, and takes only the SQL and its parameters from the
 * result. The planner's own structs last as long as the plan is being made, and no estimate
 * changes.
 */
#include "postgres.h"

#include "planner/foreign/scans.h"

#include "catalog/pg_type.h"
#include "foreign/fdwapi.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/hsearch.h"
#include "utils/syscache.h"

#include "planner/failures.h"
#include "planner/foreign/servers.h"

typedef struct NotingRoutine
{
	FdwRoutine callbacks; /* first, so that a relation's fdwroutine leads here */
	GetForeignPlan_function make_plan;
	BltForeignScans *scans;
} NotingRoutine;

typedef struct Note
{
	ForeignScan *scan; /* set_plan_references changes it in place */
	GetForeignPlan_function make_plan;
	PlannerInfo *root;
	Oid table;
	ForeignPath *path;
	List *restrictions;

	List *sql; /* the scan's fdw_private, as the wrapper or this file last set it */

	/* These are as the wrapper first gave them. */
	List *params;
	int local_conditions;

	/* These are for the filters that the scan sends. */
	List *conditions;
	List *probes;
	List *probing_sql;
	List *probing_params;
} Note;

/* A path with private data has a LIMIT, which a further condition would come before. */
static ForeignScan *
make_noted_plan(PlannerInfo *root, RelOptInfo *rel, Oid table, ForeignPath *path, List *targets,
				List *restrictions, Plan *outer)
{
	const NotingRoutine *routine = (NotingRoutine *) rel->fdwroutine;
	ForeignScan *scan = routine->make_plan(root, rel, table, path, targets, restrictions, outer);
	BltForeignScans *scans = routine->scans;

	if (!IS_SIMPLE_REL(rel) || path->fdw_private != NIL)
		return scan;
	if (scans->notes == NULL)
		scans->notes = hash_create("bloomtype foreign scans", 16,
								   &(HASHCTL){.keysize = sizeof(ForeignScan *),
											  .entrysize = sizeof(Note),
											  .hcxt = CurrentMemoryContext},
								   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	*(Note *) hash_search(scans->notes, (void *) &scan, HASH_ENTER, NULL) =
		(Note){.scan = scan,
			   .make_plan = routine->make_plan,
			   .root = root,
			   .table = table,
			   .path = path,
			   .restrictions = list_copy(restrictions),
			   .sql = scan->fdw_private,
			   .params = copyObject(scan->fdw_exprs),
			   .local_conditions = list_length(scan->scan.plan.qual)};
	return scan;
}

void
blt_note_foreign_table(BltForeignScans *scans, RelOptInfo *table)
{
	NotingRoutine *routine;

	if (table->fdwroutine == NULL || table->rtekind != RTE_RELATION ||
		!blt_may_send_to(table->serverid))
		return;
	routine = palloc(sizeof(NotingRoutine));
	*routine = (NotingRoutine){*table->fdwroutine, table->fdwroutine->GetForeignPlan, scans};
	routine->callbacks.GetForeignPlan = make_noted_plan;
	table->fdwroutine = &routine->callbacks;
}

/* A scan that has been turned into a whole UPDATE or DELETE has other SQL by now. */
static Note *
find_note(const BltForeignScans *scans, const Plan *node)
{
	Note *note = scans->notes != NULL && IsA(node, ForeignScan)
					 ? hash_search(scans->notes, (void *) &node, HASH_FIND, NULL)
					 : NULL;

	return note != NULL && note->scan->fdw_private == note->sql ? note : NULL;
}

bool
blt_is_noted_scan(const BltForeignScans *scans, const Plan *node)
{
	return find_note(scans, node) != NULL;
}

/* Returns the wrapper's plan with these conditions too, or NULL if it would not send them all. */
static ForeignScan *
plan_again(const Note *note, List *conditions)
{
	List *restrictions = list_copy(note->restrictions);
	ForeignScan *scan;
	ListCell *cell;

	foreach (cell, conditions)
	{
		RestrictInfo *restriction = makeNode(RestrictInfo);

		restriction->clause = lfirst(cell);
		restrictions = lappend(restrictions, restriction);
	}
	scan = note->make_plan(note->root, note->path->path.parent, note->table, note->path, NIL,
						   restrictions, NULL);
	return list_length(scan->scan.plan.qual) == note->local_conditions ? scan : NULL;
}

static Expr *
probe_of(const Note *note, const BltForeignScans *scans, const BltPlacement *placement)
{
	return blt_sent_probe(&placement->key, note->path->path.parent->relid, &scans->bloom,
						  &placement->sending);
}

/* The wrapper itself says whether the server's "extensions" option lets a probe go. */
void
blt_find_sending(BltForeignScans *scans, BltPlacement *placement)
{
	const Note *note = find_note(scans, *placement->node);
	BltSending *sending = &placement->sending;
	List *remote_conditions = note->scan->fdw_recheck_quals;

	if (!scans->has_sought_bloom)
		scans->bloom = blt_find_bloom_objects();
	scans->has_sought_bloom = true;
	*sending = (BltSending){.node_id = note->scan->scan.plan.plan_node_id,
							.fetch_size = blt_fetch_size(note->table),
							.may_be_rescanned = sending->may_be_rescanned};

	/*
	 * With keys the other server may use another index, and so test a condition that can fail
	 * before the one that guarded it. A table's only condition has no guard.
	 */
	sending->needs_lone_table = blt_may_fail((Node *) remote_conditions);
	if (sending->needs_lone_table &&
		(list_length(remote_conditions) > 1 || is_orclause(linitial(remote_conditions))))
		return;
	blt_find_sent_forms(&placement->key, &scans->bloom, sending);
	if (OidIsValid(sending->bloom_output) &&
		plan_again(note, list_make1(probe_of(note, scans, placement))) == NULL)
		sending->bloom_output = InvalidOid;
}

/*
 * Returns what the finished plan computes for one of the wrapper's parameters. Each is sent as the
 * output of its local type, whatever type the SQL gives it, so ours can be plain strings.
 */
static Expr *
finished_param(const Note *note, Expr *param)
{
	ListCell *given;
	ListCell *finished;

	forboth (given, note->params, finished, note->scan->fdw_exprs)
		if (equal(lfirst(given), param))
			return lfirst(finished);
	return (Expr *) blt_make_key_param((Node *) makeNullConst(CSTRINGOID, -1, InvalidOid),
									   castNode(Param, param)->paramid);
}

/* If the wrapper will not send the conditions, this sets nothing, and the scan ignores the keys. */
static void
write_sql(const Note *note, List *conditions, List **sql, List **params)
{
	const ForeignScan *planned = plan_again(note, conditions);
	List *finished = NIL;
	ListCell *cell;

	if (planned == NULL)
		return;
	foreach (cell, planned->fdw_exprs)
		finished = lappend(finished, finished_param(note, lfirst(cell)));
	*sql = planned->fdw_private;
	*params = finished;
}

/* The scan's own SQL changes last, since finished_param reads its parameters. */
static void
rewrite_scan(Note *note)
{
	if (note->probes != NIL)
		write_sql(note, list_concat_copy(note->conditions, note->probes), &note->probing_sql,
				  &note->probing_params);
	write_sql(note, note->conditions, &note->scan->fdw_private, &note->scan->fdw_exprs);
	note->sql = note->scan->fdw_private;
}

/* A cached plan must not outlive the extension, nor the name of its schema in the SQL. */
static void
depend_on_function(PlannedStmt *statement, Oid function)
{
	PlanInvalItem *item = makeNode(PlanInvalItem);

	item->cacheId = PROCOID;
	item->hashValue = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
	statement->invalItems = lappend(statement->invalItems, item);
}

static void
add_conditions(PlannedStmt *statement, BltForeignScans *scans, BltPlacement *placement,
			   List **changed)
{
	Note *note = find_note(scans, *placement->node);

	placement->sending.first_param = list_length(statement->paramExecTypes);
	for (int i = 0; i < BLT_SENT_PARAMS; i++)
		statement->paramExecTypes = lappend_oid(statement->paramExecTypes, CSTRINGOID);
	if (!OidIsValid(placement->sending.type))
		return;
	if (note->conditions == NIL)
		*changed = lappend(*changed, note);
	note->conditions = list_concat(
		note->conditions,
		blt_sent_conditions(&placement->key, note->path->path.parent->relid, &placement->sending));
	if (OidIsValid(placement->sending.bloom_output))
		note->probes = lappend(note->probes, probe_of(note, scans, placement));
}

static void
pack_into_filter(const BltForeignScans *scans, BltPlacement *placement, BltRuntimeFilter *filter)
{
	const Note *note = find_note(scans, *placement->node);

	placement->filter_id = filter->id;
	placement->probing_sql = note->probing_sql;
	placement->probing_params = note->probing_params;
	if (note->probing_sql == NIL)
		placement->sending.bloom_output = InvalidOid;
	filter->sent_placements = lappend(filter->sent_placements, blt_pack_placement(placement));
}

void
blt_add_sent_conditions(PlannedStmt *statement, BltForeignScans *scans, List *filters)
{
	List *changed = NIL;
	ListCell *filter;
	ListCell *cell;

	if (scans->notes == NULL)
		return;
	foreach (filter, filters)
		foreach (cell, ((BltRuntimeFilter *) lfirst(filter))->placements)
			if (((BltPlacement *) lfirst(cell))->is_sent)
				add_conditions(statement, scans, lfirst(cell), &changed);
	foreach (cell, changed)
		rewrite_scan(lfirst(cell));
	foreach (filter, filters)
		foreach (cell, ((BltRuntimeFilter *) lfirst(filter))->placements)
			if (((BltPlacement *) lfirst(cell))->is_sent)
				pack_into_filter(scans, lfirst(cell), lfirst(filter));
	if (changed != NIL && OidIsValid(scans->bloom.output))
		depend_on_function(statement, scans->bloom.output);
}
