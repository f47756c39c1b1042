/* Recognizes the probes that are written in SQL: f @> key, key <@ f and T_contains(f, key). */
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

/* A call of a probe function, with its arguments sorted out. */
typedef struct BltProbeCall
{
	const BltReader *reader;
	Oid function;
	Expr *filter;
	Expr *key; /* without a widening cast */
} BltProbeCall;

/* Makes the probes of these types known. The list ends with NULL, and must stay in place. */
extern void blt_register_probes(const BltProbeFunctions *const *types);

/* Strips a cast to bigint from a narrower integer off a key. Such a cast changes no hash. */
extern Expr *blt_without_widening(Expr *key);

/* Each of these returns true, and fills in "call", if it is given a probe. */
extern bool blt_match_probe_function(Oid function, List *arguments, BltProbeCall *call);
extern bool blt_match_probe(const Expr *clause, BltProbeCall *call);

/* Returns the key's Var if it is a plain column of a type that filters take, or else NULL. */
extern Var *blt_key_column(Expr *key);

#endif
