#include "postgres.h"

#include "pg/site.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "pg/stored.h"

void
blt_site_init(BltSite *site, const BltReader *reader, Oid key_type, Oid collation,
			  MemoryContext context)
{
	*site = (BltSite){.reader = reader, .size = SIZE_MAX, .front = MemoryContextAlloc(context, 0)};
	blt_hasher_init(&site->hasher, key_type, collation, reader->exact, context);
}

BltSite *
blt_new_site(FunctionCallInfo fcinfo, const BltReader *reader, int key_argument, bool is_array)
{
	Oid type = reader->exact ? INT8OID : get_fn_expr_argtype(fcinfo->flinfo, key_argument);
	MemoryContext context = fcinfo->flinfo->fn_mcxt;
	BltSite site;

	if (is_array)
		type = get_base_element_type(type);
	blt_site_init(&site, reader, type, PG_GET_COLLATION(), context);
	if (is_array)
		get_typlenbyvalalign(type, &site.element_length, &site.element_by_value,
							 &site.element_alignment);
	fcinfo->flinfo->fn_extra =
		memcpy(MemoryContextAlloc(context, sizeof(site)), &site, sizeof(site));
	return fcinfo->flinfo->fn_extra;
}

BltValue *
blt_site_open_other(BltSite *site, struct varlena *raw, size_t probes)
{
	size_t front_size;

	if (VARATT_IS_EXTERNAL_INDIRECT(raw))
	{
		struct varatt_indirect indirect;

		VARATT_EXTERNAL_GET_POINTER(indirect, raw);
		return blt_site_open(site, PointerGetDatum(indirect.pointer), probes);
	}
	if (VARATT_IS_COMPRESSED(raw))
		return blt_cache_open(site->reader, raw, probes, &site->hint, NULL);

	site->size = SIZE_MAX;
	blt_open_whole(site->reader, PointerGetDatum(raw), &site->value);
	front_size = VARSIZE_ANY_EXHDR(raw) - site->value.size + site->value.head_size;
	if (front_size != site->front_size)
		site->front = repalloc(site->front, front_size);
	site->front_size = front_size;
	memcpy(site->front, VARDATA_ANY(raw), front_size);
	site->size = VARSIZE_ANY_EXHDR(raw);
	return &site->value;
}

void
blt_site_raise_fault(const BltSite *site, BltValue *value)
{
	const char *phrase = value->fault;

	value->fault = NULL;
	blt_check_stored(site->reader, phrase);
}
