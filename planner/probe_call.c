/*
 * Recognizes the probes that are written in SQL, for the row estimates and the batch scan.
 *
 * The extension's functions have no fixed OIDs, and users may move or rename them. So a probe is
 * recognized by the address of the C function behind it, which each type registers at load time.
 */
#include "postgres.h"

#include "planner/probe_call.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

static const BltProbeFunctions *const *known_types;

void
blt_register_probes(const BltProbeFunctions *const *types)
{
	known_types = types;
}

Expr *
blt_without_widening(Expr *key)
{
	FuncExpr *cast = (FuncExpr *) key;

	if (IsA(key, FuncExpr) && (cast->funcid == F_INT8_INT4 || cast->funcid == F_INT8_INT2))
		return linitial(cast->args);
	return key;
}

bool
blt_match_probe_function(Oid function, List *arguments, BltProbeCall *call)
{
	FmgrInfo found;

	/* This runs for every clause of every query, so most must be ruled out without a lookup. */
	if (function < FirstNormalObjectId || list_length(arguments) != 2 ||
		!OidIsValid(get_func_support(function)))
		return false;
	fmgr_info(function, &found);
	for (const BltProbeFunctions *const *type = known_types; *type != NULL; type++)
		if (found.fn_addr == (*type)->contains || found.fn_addr == (*type)->contained)
		{
			int filter_at = found.fn_addr == (*type)->contains ? 0 : 1;

			*call = (BltProbeCall){(*type)->reader, function, list_nth(arguments, filter_at),
								   blt_without_widening(list_nth(arguments, 1 - filter_at))};
			return true;
		}
	return false;
}

bool
blt_match_probe(const Expr *clause, BltProbeCall *call)
{
	const OpExpr *operator=(const OpExpr *) clause;
	const FuncExpr *function = (const FuncExpr *) clause;

	if (IsA(clause, OpExpr))
		return blt_match_probe_function(operator->opfuncid, operator->args, call);
	return IsA(clause, FuncExpr) &&
		   blt_match_probe_function(function->funcid, function->args, call);
}

Var *
blt_key_column(Expr *key)
{
	if (blt_key_type(getBaseType(exprType((Node *) key))) == NULL)
		return NULL;
	while (IsA(key, RelabelType))
		key = ((RelabelType *) key)->arg;
	if (!IsA(key, Var) || ((Var *) key)->varattno <= 0 || ((Var *) key)->varlevelsup > 0)
		return NULL;
	return (Var *) key;
}
