/* Recognises probes in expressions: f @> key, key <@ f and T_contains(f, key). */
#ifndef BLT_PROBE_CALL_H
#define BLT_PROBE_CALL_H

#include "nodes/primnodes.h"

#include "filter/prober.h"

/* A type's SQL probes, by which the planner knows them whatever their names and schema. */
typedef struct BltProbeFunctions
{
	const BltReader *reader;
	PGFunction contains;
	PGFunction contained;
} BltProbeFunctions;

typedef struct BltProbeCall
{
	const BltReader *reader;
	Oid function;
	Expr *filter;
	Expr *key; /* without widening */
} BltProbeCall;

/* The list ends with NULL. */
extern void blt_register_probes(const BltProbeFunctions *const *types);

/* A key less any cast to bigint from a narrower integer, which changes no hash. */
extern Expr *blt_without_widening(Expr *key);

extern bool blt_match_probe_function(Oid function, List *arguments, BltProbeCall *call);
extern bool blt_match_probe(const Expr *clause, BltProbeCall *call);

/* The column that an expression is, if it is one of a type that filters take and is no row. */
extern Var *blt_key_column(Expr *key);
extern bool blt_is_same_column(Expr *a, Expr *b);

#endif
