/* Hashes a key once for each family of filter, and probes the filters of a column with it. */
#include "postgres.h"

#include "executor/column_probe.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/rel.h"

/* So many filters are opened before any is probed, which lets the probes' cache misses overlap. */
#define OPEN_AT_ONCE 32

#define CACHE_LINE_BYTES ((size_t) 64)

typedef struct FamilyHash
{
	BltFamily family;
	uint64 hash;
} FamilyHash;

/* Returns the key's hash for filters of this family, or NULL if it has not met one yet. */
static inline const uint64 *
known_hash(const BltColumnProbe *probe, const BltFamily *family)
{
	ListCell *cell;

	foreach (cell, probe->hashes)
	{
		const FamilyHash *known = lfirst(cell);

		if (family->kind == known->family.kind &&
			(family->kind != BLT_KIND_ROW || blt_same_family(family, &known->family)))
			return &known->hash;
	}
	return NULL;
}

/* Raises the error of the SQL function if the key does not suit the family. */
static const uint64 *
learn_hash(BltColumnProbe *probe, const BltFamily *family)
{
	MemoryContext caller = MemoryContextSwitchTo(probe->memory);
	BltHasher *hasher = &probe->prober->hasher;
	FamilyHash *known = palloc(sizeof(FamilyHash));

	blt_hasher_set_family(hasher, family);
	*known = (FamilyHash){*family, hasher->hash(hasher, probe->key)};
	probe->hashes = lappend(probe->hashes, known);
	MemoryContextSwitchTo(caller);
	return &known->hash;
}

/* Until a filter in line has been met, a page has nothing that could be tested ahead. */
static BltFilterState
get_state(BltScanFilter *base, size_t rows)
{
	return ((BltColumnProbe *) base)->has_met_plain ? BLT_FILTER_READY : BLT_FILTER_PENDING;
}

/* Opens a filter, and returns the key's hash for it. Returns NULL if that takes a read or fails. */
static inline const uint64 *
open_quietly(const BltColumnProbe *probe, Datum filter, BltValue *value)
{
	const struct varlena *raw = (const struct varlena *) DatumGetPointer(filter);

	if (VARATT_IS_EXTERNAL(raw) || VARATT_IS_COMPRESSED(raw) ||
		blt_open(probe->reader, (const uint8 *) VARDATA_ANY(raw), VARSIZE_ANY_EXHDR(raw), value)
				.phrase != NULL)
		return NULL;
	return known_hash(probe, &value->family);
}

/* Asks for a row's header, and the metadata of a filter that follows a few short columns. */
static pg_attribute_always_inline void
prefetch_row(const char *row)
{
	__builtin_prefetch(row);
	__builtin_prefetch(row + CACHE_LINE_BYTES);
	__builtin_prefetch(row + 2 * CACHE_LINE_BYTES - 1);
}

/* Asks for the bytes that lie this far past those which a probe reads first. */
static pg_attribute_always_inline void
prefetch_probe(const BltColumnProbe *probe, const BltValue *value, uint64 hash, size_t distance)
{
	const uint8 *bytes;

	if (probe->reader->first_read == NULL)
		return;
	bytes = value->bytes + probe->reader->first_read(value, hash) + distance;
	__builtin_prefetch(bytes);
	__builtin_prefetch(bytes + CACHE_LINE_BYTES / 2 - 1);
}

static void
probe_page(BltScanFilter *base, BltPageRows *rows)
{
	BltColumnProbe *probe = (BltColumnProbe *) base;
	Datum filters[MaxHeapTuplesPerPage];
	bool stays[MaxHeapTuplesPerPage];

	for (size_t i = 0; i < rows->count; i++)
		prefetch_row((const char *) rows->tuples[rows->left[i]]);
	blt_read_page_keys(&probe->column, rows, filters);
	if (rows->likely_next != NULL)
	{
		__builtin_prefetch(rows->likely_next);
		__builtin_prefetch(rows->likely_next + CACHE_LINE_BYTES);
	}

	for (size_t done = 0; done < rows->count; done += OPEN_AT_ONCE)
	{
		const size_t count = Min(rows->count - done, OPEN_AT_ONCE);
		BltValue values[OPEN_AT_ONCE];
		const uint64 *hashes[OPEN_AT_ONCE];

		for (size_t i = 0; i < count; i++)
		{
			hashes[i] = open_quietly(probe, filters[done + i], &values[i]);
			if (hashes[i] != NULL)
				prefetch_probe(probe, &values[i], *hashes[i], 0);

			/* Rows of one size lie at the same places on the next page. */
			if (hashes[i] != NULL && rows->likely_next != NULL)
			{
				prefetch_row((const char *) rows->tuples[rows->left[done + i]] + BLCKSZ);
				prefetch_probe(probe, &values[i], *hashes[i], BLCKSZ);
			}
		}
		for (size_t i = 0; i < count; i++)
			stays[done + i] = hashes[i] == NULL || (probe->reader->probe(&values[i], *hashes[i]) |
													(values[i].fault != NULL));
	}
	blt_keep_found_rows(rows, stays);
}

BltColumnProbe *
blt_column_probe_begin(ScanState *scan, const BltReader *reader, Expr *key, Oid collation,
					   AttrNumber column, MemoryContext memory)
{
	BltColumnProbe *probe = palloc(sizeof(BltColumnProbe));

	Assert(!reader->exact);
	*probe = (BltColumnProbe){
		.base = {get_state, probe_page},
		.reader = reader,
		.column = blt_key_column_of(RelationGetDescr(scan->ss_currentRelation), column),
		.expression = ExecInitExpr(key, &scan->ps),
		.collation = collation,
		.memory = memory};
	blt_series_begin(&probe->series, reader);
	return probe;
}

/* Does what the first call of the SQL function would. Returns false if that call is not made. */
static bool
prepare(BltColumnProbe *probe, ExprContext *row, bool filter_is_null)
{
	MemoryContext caller = MemoryContextSwitchTo(probe->memory);

	if (!probe->is_computed)
		probe->key = ExecEvalExpr(probe->expression, row, &probe->key_is_null);
	probe->is_computed = true;
	if (!probe->key_is_null && !filter_is_null)
	{
		probe->prober = palloc(sizeof(BltProber));
		blt_prober_init(probe->prober, probe->reader, exprType((Node *) probe->expression->expr),
						probe->collation, probe->memory);
	}
	MemoryContextSwitchTo(caller);
	return probe->prober != NULL;
}

bool
blt_column_probe_test(BltColumnProbe *probe, ExprContext *row)
{
	bool is_null;
	Datum filter = slot_getattr(row->ecxt_scantuple, probe->column.number, &is_null);
	MemoryContext caller;
	BltValue *value;
	const uint64 *hash;
	bool found;

	if ((unlikely(probe->prober == NULL) && !prepare(probe, row, is_null)) || is_null)
		return false;
	caller = MemoryContextSwitchTo(row->ecxt_per_tuple_memory);
	if (VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(filter)))
		value = blt_series_open(&probe->series, (struct varlena *) DatumGetPointer(filter));
	else
	{
		value = blt_prober_open(probe->prober, filter, 1);
		probe->has_met_plain = true;
	}
	hash = known_hash(probe, &value->family);
	if (hash == NULL)
		hash = learn_hash(probe, &value->family);
	found = probe->reader->probe(value, *hash);
	blt_prober_check(probe->prober, value);
	MemoryContextSwitchTo(caller);
	return found;
}

void
blt_column_probe_reset(BltColumnProbe *probe)
{
	blt_series_restart(&probe->series);
	probe->is_computed = probe->has_met_plain = false;
	probe->prober = NULL;
	probe->hashes = NIL;
}

void
blt_column_probe_end(BltColumnProbe *probe)
{
	blt_series_end(&probe->series);
}
