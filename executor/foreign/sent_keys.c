/*
 * Collects what a runtime filter itself lacks of its keys, and writes them out for another server.
 *
 * The filter's own 64 bits of a key come from the join's hash function, which may differ there. So
 * a Bloom filter is built anew, with the hashing of stored filters, which no release changes.
 */
#include "postgres.h"

#include "executor/foreign/sent_keys.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include "core/bloom/bloom.h"
#include "executor/runtime/key_values.h"
#include "filter/builder.h"
#include "keys/hasher.h"

/* A row that passes by mistake costs as much as fifty probes. This rate takes two bytes a key. */
#define BLOOM_RATE 0.002

/* As hex, the filter of so many keys stays well within the size limit of a value. */
#define MOST_HASHES ((size_t) 16 << 20)

/* The columns that one filter meets may be integers of different widths, so each type has these. */
typedef struct Texts
{
	Oid type;
	bool has_tried_list;
	const char *list;
	int count;
	const char *bounds[2];
} Texts;

struct BltSentKeys
{
	const BltKeyPart *part;
	size_t limit;  /* half is for the hashes, and the rest for the texts */
	int most_keys; /* that any scan would send as a list */
	uint64 version;
	MemoryContext memory;

	bool wants_hashes;
	BltHasher hasher;
	int hashed_length; /* of the type that the hasher takes */
	uint64 *hashes;	   /* NULL once there are too many, or the Bloom filter has been made */
	size_t hash_count;
	size_t hash_room;

	/* The filter has the range of integers. Of other keys it is kept here, if a scan can use it. */
	FmgrInfo *compare;
	bool has_bounds;
	Datum bounds[2];

	List *texts;
	const char *bloom;
};

/* Integers of all widths are one family, and a key may be wider than the column. */
static void
begin_hashing(BltSentKeys *sent, Oid column_type)
{
	const Oid type = column_type == INT2OID || column_type == INT4OID ? INT8OID : column_type;
	BltFamily family;

	sent->wants_hashes = true;
	sent->hashed_length = get_typlen(type);
	blt_hasher_init(&sent->hasher, type, InvalidOid, false, CurrentMemoryContext);
	blt_family_of_key(&sent->hasher, (Datum) 0, &family);
	blt_hasher_set_family(&sent->hasher, &family);
}

BltSentKeys *
blt_sent_keys_begin(const BltRuntimeFilter *filter, const BltRowKey *key, size_t limit,
					EState *executor)
{
	BltSentKeys *sent = palloc0(sizeof(BltSentKeys));
	ListCell *cell;

	Assert(key->part_count == 1);
	sent->part = key->parts;
	sent->limit = limit;
	sent->memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype sent keys", ALLOCSET_SMALL_SIZES);
	foreach (cell, filter->sent_placements)
	{
		BltPlacement placement;
		const BltSending *sending = &placement.sending;

		blt_unpack(lfirst(cell), &placement);
		for (int i = 0; i < BLT_SENT_PARAMS; i++)
			executor->es_param_exec_vals[sending->first_param + i].isnull = true;
		sent->most_keys = Max(sent->most_keys, sending->most_keys);
		if (OidIsValid(sending->bloom_output) && !sent->wants_hashes)
			begin_hashing(sent, sending->type);
		if (sending->has_range && !blt_row_key_is_integer(key))
			sent->compare =
				&lookup_type_cache(sending->type, TYPECACHE_CMP_PROC_FINFO)->cmp_proc_finfo;
	}
	blt_sent_keys_reset(sent);
	return sent;
}

void
blt_sent_keys_reset(BltSentKeys *sent)
{
	MemoryContextReset(sent->memory);
	sent->version++;
	sent->hash_count = 0;
	sent->hash_room = 64;
	sent->hashes = sent->wants_hashes
					   ? MemoryContextAlloc(sent->memory, sent->hash_room * sizeof(uint64))
					   : NULL;
	sent->has_bounds = false;
	sent->texts = NIL;
	sent->bloom = NULL;
}

uint64
blt_sent_keys_version(const BltSentKeys *sent)
{
	return sent->version;
}

static void
free_hashes(BltSentKeys *sent)
{
	pfree(sent->hashes);
	sent->hashes = NULL;
}

static void
add_hash(BltSentKeys *sent, uint64 hash)
{
	const size_t most = Min(sent->limit / 2 / sizeof(uint64), MOST_HASHES);

	if (sent->hash_count > 0 && sent->hashes[sent->hash_count - 1] == hash)
		return;
	if (sent->hash_count >= most)
	{
		free_hashes(sent);
		return;
	}
	if (sent->hash_count == sent->hash_room)
	{
		sent->hash_room = Min(2 * sent->hash_room, most);
		sent->hashes = repalloc(sent->hashes, sent->hash_room * sizeof(uint64));
	}
	sent->hashes[sent->hash_count++] = hash;
}

static bool
is_beyond(const BltSentKeys *sent, Datum value, bool is_greatest)
{
	const int order = DatumGetInt32(FunctionCall2(sent->compare, value, sent->bounds[is_greatest]));

	return is_greatest ? order > 0 : order < 0;
}

static void
widen_range(BltSentKeys *sent, Datum value)
{
	const int length = sent->part->key.length;

	Assert(!sent->part->is_by_value);
	if (length == -1)
		value = PointerGetDatum(PG_DETOAST_DATUM(value));
	for (int end = 0; end < 2; end++)
	{
		MemoryContext caller;

		if (sent->has_bounds && !is_beyond(sent, value, end))
			continue;
		if (sent->has_bounds)
			pfree(DatumGetPointer(sent->bounds[end]));
		caller = MemoryContextSwitchTo(sent->memory);
		sent->bounds[end] = datumCopy(value, false, length);
		MemoryContextSwitchTo(caller);
	}
	sent->has_bounds = true;
}

void
blt_sent_keys_add(BltSentKeys *sent, ExprContext *context, TupleTableSlot *row)
{
	MemoryContext caller;
	Datum value;
	bool is_null;

	if (sent->hashes == NULL && sent->compare == NULL)
		return;
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	value = blt_key_part(sent->part, context, row, &is_null);
	Assert(!is_null);
	if (sent->part->key.hash == NULL)
		blt_integer_datum(blt_join_key(&sent->part->key, value), sent->hashed_length, &value);
	if (sent->hashes != NULL)
		add_hash(sent, sent->hasher.hash(&sent->hasher, value));
	if (sent->compare != NULL)
		widen_range(sent, value);
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);
}

bool
blt_sent_range_has(const BltSentKeys *sent, const BltKeyFilter *keys, const BltJoinKey *column,
				   Datum value)
{
	if (sent->compare != NULL)
		return !is_beyond(sent, value, false) && !is_beyond(sent, value, true);
	return blt_join_key(column, value) >= keys->least &&
		   blt_join_key(column, value) <= keys->greatest;
}

/*
 * Returns a key as any server reads it, or NULL if some server would not. Every encoding has ASCII,
 * numeric has had infinities only since PostgreSQL 14, and a session's time zone may be further
 * from UTC than input allows.
 */
static char *
text_of(Datum value, Oid type, FmgrInfo *output)
{
	const int utc = 0;
	char *text;

	if (type == DATEOID || type == TIMEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID)
		return JsonEncodeDateTime(NULL, value, type, &utc);
	if (type == NUMERICOID && numeric_is_inf(DatumGetNumeric(value)))
		return NULL;
	text = OutputFunctionCall(output, value);
	return pg_is_ascii(text) ? text : NULL;
}

static void
find_output(Oid type, FmgrInfo *output)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(type, &function, &is_varlena);
	fmgr_info(function, output);
}

static Texts *
texts_for(BltSentKeys *sent, Oid type)
{
	MemoryContext caller;
	Texts *texts;
	ListCell *cell;

	foreach (cell, sent->texts)
		if (((Texts *) lfirst(cell))->type == type)
			return lfirst(cell);
	caller = MemoryContextSwitchTo(sent->memory);
	texts = palloc0(sizeof(Texts));
	texts->type = type;
	sent->texts = lappend(sent->texts, texts);
	MemoryContextSwitchTo(caller);
	return texts;
}

/* Appends an array's element. Numbers go bare, since they are the commonest keys. */
static void
append_element(StringInfo list, const char *text)
{
	if (text[0] != '\0' && text[strspn(text, "-.0123456789")] == '\0')
	{
		appendStringInfoString(list, text);
		return;
	}
	appendStringInfoChar(list, '"');
	for (; *text != '\0'; text++)
	{
		if (*text == '"' || *text == '\\')
			appendStringInfoChar(list, '\\');
		appendStringInfoCharMacro(list, *text);
	}
	appendStringInfoChar(list, '"');
}

static void
write_list(BltSentKeys *sent, const BltKeyFilter *keys, Texts *texts)
{
	const size_t most_bytes = Min(sent->limit / 8, MaxAllocSize / 4);
	BltKeyPart part = *sent->part;
	StringInfoData list;
	FmgrInfo output;
	Datum *values;
	int count;

	part.key.length = get_typlen(texts->type);
	values = blt_read_key_values(keys, &part, 1, &count);
	find_output(texts->type, &output);
	initStringInfo(&list);
	appendStringInfoChar(&list, '{');
	for (int i = 0; i < count; i++)
	{
		char *text;

		if (i > 0 && values[i] == values[i - 1])
			continue;
		if ((text = text_of(values[i], texts->type, &output)) == NULL)
			return;
		if (texts->count++ > 0)
			appendStringInfoChar(&list, ',');
		append_element(&list, text);
		pfree(text);
		if ((size_t) list.len >= most_bytes || texts->count > sent->most_keys)
			return;
		CHECK_FOR_INTERRUPTS();
	}
	appendStringInfoChar(&list, '}');
	texts->list = MemoryContextStrdup(sent->memory, list.data);
}

const char *
blt_sent_list(BltSentKeys *sent, const BltKeyFilter *keys, Oid type, int *count)
{
	Texts *texts = texts_for(sent, type);

	if (keys->has_values && !texts->has_tried_list)
		write_list(sent, keys, texts);
	texts->has_tried_list = true;
	*count = texts->count;
	return texts->list;
}

const char *
blt_sent_bound(BltSentKeys *sent, const BltKeyFilter *keys, Oid type, bool is_greatest)
{
	const char **bound = &texts_for(sent, type)->bounds[is_greatest];
	Datum value = sent->bounds[is_greatest];
	const char *text;
	FmgrInfo output;

	Assert(keys->keys > 0);
	if (*bound != NULL ||
		(sent->compare == NULL &&
		 !blt_integer_datum(is_greatest ? keys->greatest : keys->least, get_typlen(type), &value)))
		return *bound;
	find_output(type, &output);
	text = text_of(value, type, &output);
	if (text != NULL && strlen(text) < sent->limit / 32)
		*bound = MemoryContextStrdup(sent->memory, text);
	return *bound;
}

const char *
blt_sent_bloom(BltSentKeys *sent, Oid output_function)
{
	const BltShape shape = {BLOOM_RATE, sent->hash_count, BLT_LAYOUT_BLOCKED, .fixed = true};
	bool has_warned = true;
	MemoryContext caller;
	BltBuilder *builder;
	Datum bloom;

	if (sent->hashes == NULL)
		return sent->bloom;
	Assert(sent->hash_count > 0);
	builder = blt_builder(&blt_bloom_type, &shape, CurrentMemoryContext);
	builder->family = sent->hasher.family;

	/* A character(n) column is probed as text. That has lost its padding, as have these hashes. */
	if (builder->family.kind == BLT_KIND_CHAR)
		builder->family.kind = BLT_KIND_TEXT;
	for (size_t i = 0; i < sent->hash_count; i++)
		blt_builder_add(builder, sent->hashes[i]);
	free_hashes(sent);
	bloom = blt_builder_result(builder, &has_warned);
	caller = MemoryContextSwitchTo(sent->memory);
	sent->bloom = OidOutputFunctionCall(output_function, bloom);
	MemoryContextSwitchTo(caller);
	return sent->bloom;
}
