#include "postgres.h"

#include "filter/prober.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "storage/stored.h"

void
blt_prober_init(BltProber *prober, const BltReader *reader, Oid key_type, Oid collation,
				MemoryContext context)
{
	*prober =
		(BltProber){.reader = reader, .size = SIZE_MAX, .checked = MemoryContextAlloc(context, 0)};
	blt_hasher_init(&prober->hasher, key_type, collation, reader->exact, context);
}

BltProber *
blt_new_key_call(FunctionCallInfo fcinfo, const BltReader *reader, int key_argument, bool is_array)
{
	Oid type = reader->exact ? INT8OID : get_fn_expr_argtype(fcinfo->flinfo, key_argument);
	MemoryContext context = fcinfo->flinfo->fn_mcxt;
	BltProber prober;

	if (is_array)
		type = get_base_element_type(type);
	blt_prober_init(&prober, reader, type, PG_GET_COLLATION(), context);
	if (is_array)
		get_typlenbyvalalign(type, &prober.element_length, &prober.element_by_value,
							 &prober.element_alignment);
	fcinfo->flinfo->fn_extra =
		memcpy(MemoryContextAlloc(context, sizeof(prober)), &prober, sizeof(prober));
	return fcinfo->flinfo->fn_extra;
}

BltValue *
blt_prober_open_other(BltProber *prober, struct varlena *raw, size_t probes)
{
	size_t checked_size;

	if (VARATT_IS_EXTERNAL_INDIRECT(raw))
	{
		struct varatt_indirect indirect;

		VARATT_EXTERNAL_GET_POINTER(indirect, raw);
		return blt_prober_open(prober, PointerGetDatum(indirect.pointer), probes);
	}
	if (VARATT_IS_COMPRESSED(raw))
		return blt_cache_open(prober->reader, raw, probes, &prober->hint, NULL);

	prober->size = SIZE_MAX;
	blt_open_whole(prober->reader, PointerGetDatum(raw), &prober->value);
	checked_size = VARSIZE_ANY_EXHDR(raw) - prober->value.size + prober->value.meta_size;
	if (checked_size != prober->checked_size)
		prober->checked = repalloc(prober->checked, checked_size);
	prober->checked_size = checked_size;
	memcpy(prober->checked, VARDATA_ANY(raw), checked_size);
	prober->size = VARSIZE_ANY_EXHDR(raw);
	return &prober->value;
}

void
blt_prober_raise_fault(const BltProber *prober, BltValue *value)
{
	const char *phrase = value->fault;

	value->fault = NULL;
	blt_check_stored(prober->reader, phrase);
}
