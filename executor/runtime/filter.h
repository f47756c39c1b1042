/*
 * A runtime filter, as the planner decides it, the plan carries it, and the executor and EXPLAIN
 * read it. planner/README tells of its life.
 *
 * Several kinds of CustomScan take part. A builder node passes on the rows of its child, and builds
 * filters of their keys. A filter node or a scan node holds placements, and gives only the rows
 * that pass them. A loop node or a CTE node runs a builder that has an input of its own.
 */
#ifndef BLT_RUNTIME_FILTER_H
#define BLT_RUNTIME_FILTER_H

#include "nodes/extensible.h"

#include "executor/foreign/sending.h"

/* The columns of a key, and how each is turned into 64 bits (see keys/join_key.h). */
typedef struct BltKey
{
	List *expressions;	  /* over a child's output, or over the table of a scan node */
	List *hash_functions; /* InvalidOid for a column that is compared as an integer */
	List *collations;

	/*
	 * The equality that a hashed column has with the filter's values, or InvalidOid if none is
	 * known.
	 */
	List *operators;
} BltKey;

typedef struct BltRuntimeFilter
{
	BltKey key;

	/* For each column, the parameter in which the builder hands its value to the Hash, or -1. */
	List *params;

	/* Its placements in foreign scans, packed. They have no node of their own to hold them. */
	List *sent_placements;

	int id;				 /* from 1 */
	double memory_share; /* of bloomtype.runtime_filter_memory */
	int most_values;	 /* the most keys of which it is worth keeping the values */
	bool is_shared;		 /* each process sees only some of the keys, as under Parallel Hash */
	bool is_kept;		 /* no node keeps the builder's rows, so the keys last over its rescans */
	bool may_restart;	 /* its join's outer side, for the sake of foreign scans there */

	bool has_own_input; /* the plain plan lacks the node that has the keys */

	/* Unless this is 0, the builder reads up to so many of a join's outer rows ahead of the join.
	 */
	double rows_ahead;

	/* If placements end past its keys, and those are not integers, this is their order. */
	Oid less_than;
	Oid order_collation;

	/*
	 * These are for a loop's filter. The costs of a lookup and of each buffer that it reads are
	 * shares of the cost of scanning the table. If they are zero, it is scanned in any case.
	 */
	double lookup_cost;
	double buffer_cost;
	bool is_loop_read_to_end;

	/* Only the planner has the rest. */
	Join *join;
	Plan **cte; /* the top of a CTE's plan, if the filter is for that; "join" then reads the CTE */
	Plan **input; /* the node whose rows have the keys; one of its own is not in the plan yet */
	bool is_below_gather;
	List *placements;
} BltRuntimeFilter;

/* What a guard sees to. planner/README, "Guards", says why each is needed. */
typedef enum BltGuardKind
{
	BLT_NO_GUARD,
	BLT_GUARDS_JOIN,		 /* no row stays whose partners in an outer join were removed */
	BLT_GUARDS_GROUPS,		 /* no group loses only some of its rows */
	BLT_GUARDS_SORTED_GROUPS /* the same, where a group's rows come one after another */
} BltGuardKind;

/*
 * What a scan weighs when it chooses between an index and its pages, as multiples of testing a
 * page.
 */
typedef struct BltAccessCosts
{
	float lookup;
	float buffer; /* that a lookup finds in shared buffers */
	float read;	  /* of one that it does not */
	float tid;
	float visit; /* to a page of a bitmap */
	float row;	 /* on that page */
} BltAccessCosts;

/* One place in the plan at which a runtime filter removes rows. */
typedef struct BltPlacement
{
	BltKey key;

	/*
	 * It removes no row until these hash joins, named by plan_node_id, have taken an outer row, and
	 * none while one of these guards has passed a row untested. Each list runs down the plan.
	 */
	List *awaited_joins;
	List *guards;

	/*
	 * For each level from the scanned partition up, its OID and that of its parent. The second is
	 * InvalidOid unless the parent is partitioned by the key.
	 */
	List *partitions;

	/*
	 * If an index can look the keys up, these are its conditions in the order of its columns. For
	 * each, index_parts has the column of the key whose values it takes, or -1 if it is one of the
	 * scan's own. Above a scan of that index there are no conditions, and index_parts has only the
	 * index's column that is the key.
	 */
	List *index_conditions;
	List *index_parts;

	/*
	 * A foreign scan takes these as its fdw_private and fdw_exprs before it first sends a Bloom
	 * filter. Its own SQL does not name the extension, which the other server might refuse.
	 */
	List *probing_sql;
	List *probing_params;

	int filter_id;
	int guard_id; /* from 1, if it is a guard itself */
	BltGuardKind guard_kind;
	bool ends_past_keys; /* its rows are in rising order of key, and it reads none past the last key
						  */
	bool has_rows_elsewhere; /* one of its guards sees a key's rows that do not come from here */
	bool awaits_full_run;	 /* it removes no row if the executor is asked for only so many */

	/* If a Gather lies between it and the builder, so many entries of each list are above that. */
	bool crosses_gather;
	int joins_above_gather;
	int guards_above_gather;

	Oid index;
	BltAccessCosts access_costs;
	bool is_read_to_end;
	bool displaces_lookups;

	float least_share; /* of its rows that it must remove, or it is abandoned */
	float bloom_cost;  /* of testing a row, if the keys come to a Bloom filter */
	float bitmap_cost; /* and if they come to a bitmap */

	BltSending sending; /* if it is in a foreign scan */

	/* Only the planner has the rest. */
	Plan **node;
	bool is_sent;	  /* it belongs in that node, which is a foreign scan */
	bool tests_pages; /* it belongs in that node, which scans a heap, and not above it */
	bool is_below_gather;
} BltPlacement;

/*
 * A plan is copied and sent to workers, so custom_private can hold only nodes. These turn each
 * struct into a list of nodes, and back.
 */
extern List *blt_pack_filter(const BltRuntimeFilter *filter);
extern List *blt_pack_placement(const BltPlacement *placement);
extern void blt_unpack(const List *packed, void *object);

/* Makes the Param that stands for this column of a key (see BltRuntimeFilter.params). */
extern Param *blt_make_key_param(const Node *expression, int id);

#endif
