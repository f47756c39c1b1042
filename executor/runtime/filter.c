/*
 * Packs runtime filters and their placements for a plan. Each struct starts with its lists, which
 * are kept as they are, and goes on with plain numbers, which are kept as the bytes of a bytea.
 */
#include "postgres.h"

#include "executor/runtime/filter.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"

#include "compat/server.h"

static List *
pack(const void *object, size_t numbers_start, size_t numbers_end)
{
	const text *numbers = cstring_to_text_with_len((const char *) object + numbers_start,
												   (int) (numbers_end - numbers_start));
	List *packed =
		list_make1(makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(numbers), false, false));

	for (size_t i = 0; i < numbers_start / sizeof(List *); i++)
		packed = lappend(packed, ((List *const *) object)[i]);
	return packed;
}

void
blt_unpack(const List *packed, void *object)
{
	const Pointer numbers = DatumGetPointer(linitial_node(Const, packed)->constvalue);
	List **lists = object;

	for (int i = 1; i < list_length(packed); i++)
		*lists++ = list_nth(packed, i);
	memcpy(lists, VARDATA(numbers), VARSIZE(numbers) - VARHDRSZ);
}

List *
blt_pack_filter(const BltRuntimeFilter *filter)
{
	return pack(filter, offsetof(BltRuntimeFilter, id), offsetof(BltRuntimeFilter, join));
}

List *
blt_pack_placement(const BltPlacement *placement)
{
	return pack(placement, offsetof(BltPlacement, filter_id), offsetof(BltPlacement, node));
}

Param *
blt_make_key_param(const Node *expression, int id)
{
	Param *param = makeNode(Param);

	*param = (Param){param->xpr,
					 PARAM_EXEC,
					 id,
					 exprType(expression),
					 exprTypmod(expression),
					 exprCollation(expression),
					 -1};
	return param;
}
