/*
 * Builds a filter from hashes that come in any order.
 *
 * With a capacity, hashes go straight into the filter if its type allows that. Otherwise the
 * distinct ones are kept, and the filter is sized and built from them at the end. Either way, its
 * bytes depend neither on the order of the rows nor on how parallel workers shared them.
 */
#include "postgres.h"

#include "filter/builder.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "filter/overfull.h"
#include "filter/shape.h"

/* At eight bytes a hash and four for its copies, this many fit the 1 GB of a partial state. */
#define MOST_DISTINCT_KEYS 64000000

/* Enough that the first hashes' cache misses, which nothing hides, are a small share. */
#define MANY_WAITING 256

/* A few keys can crowd one block by chance. A self-sized filter is then built again, larger. */
#define MOST_RETRIES 4

/* A set this small takes less memory than the queue of a builder that spills. */
#define SMALL_SET 32

/* How a serialized builder starts. Hashes follow, then their copies, then a filter's body. */
typedef struct Serialized
{
	int32 length_word;
	BltShape shape;
	BltFamily family;
	uint64 hash_count;
	uint64 body_size;
} Serialized;

static bool
inserts_directly(const BltBuilder *builder)
{
	return builder->shape.fixed && builder->type->dynamic != NULL &&
		   builder->type->dynamic->insert != NULL;
}

BltBuilder *
blt_builder(const BltFilterType *type, const BltShape *shape, MemoryContext context)
{
	BltBuilder *builder;

	if (shape->fixed)
		blt_check_shape_fits(type, shape);
	builder = MemoryContextAlloc(context, sizeof(BltBuilder));
	*builder = (BltBuilder){
		.waiting = builder->few, .room = BLT_FEW_WAITING, .type = type, .shape = *shape};
	blt_distinct_hashes_init(&builder->set, type->counts_copies, context);
	return builder;
}

static void
build_with_scratch(const BltFilterType *type, const BltShape *shape, const BltHashRun *runs,
				   size_t run_count, BltResult *result)
{
	BltBuffer *body = &result->body;

	body->size = 0;
	if (type->scratch_size != NULL)
	{
		blt_check_shape_fits(type, shape);
		body->scratch = MemoryContextAllocHuge(CurrentMemoryContext, type->scratch_size(shape));
	}
	blt_result_check(result, type->build(body, shape, runs, run_count), BLT_SHARD_HINT);
	if (body->scratch != NULL)
		pfree(body->scratch);
	body->scratch = NULL;
}

void
blt_start_empty(BltResult *result, const BltFilterType *type, const BltShape *shape,
				const BltFamily *family)
{
	blt_check_shape_fits(type, shape);
	blt_result_init(result, type->reader, family);
	build_with_scratch(type, shape, NULL, 0, result);
}

Datum
blt_default_empty(const BltFilterType *type)
{
	BltResult result;

	blt_start_empty(&result, type, &BLT_DEFAULT_SHAPE, &(BltFamily){0});
	return blt_result_datum(&result);
}

static void
check_distinct_keys(const BltBuilder *builder)
{
	uint64 most = Max(MOST_DISTINCT_KEYS, builder->shape.capacity);
	BltShape larger = {builder->shape.fpr, most + 1, builder->shape.layout, true};

	if (likely(builder->set.distinct <= most))
		return;
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("cannot size a %s for more than " UINT64_FORMAT " distinct keys",
				   builder->type->reader->name, most),
			builder->type->dynamic != NULL && blt_shape_fits(builder->type, &larger)
				? errhint("Give a capacity for all the keys, as in %s_agg(key, fpr, capacity).",
						  builder->type->reader->name)
				: errhint(BLT_SHARD_HINT));
}

/* Gives the builder a filter, in its own memory: a copy of a body, or else an empty one. */
static void
start_filter(BltBuilder *builder, const BltValue *body)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->set.context);
	BltResult *filter = palloc(sizeof(BltResult));

	if (body != NULL)
		blt_result_copy(filter, builder->type->reader, &builder->family, body);
	else
		blt_start_empty(filter, builder->type, &builder->shape, &builder->family);
	builder->filter = filter;
	MemoryContextSwitchTo(caller);
}

static void
lengthen_queue(BltBuilder *builder, uint32 room)
{
	Assert(builder->count == 0);
	if (builder->room >= room)
		return;
	builder->waiting = MemoryContextAlloc(builder->set.context, room * sizeof(uint64));
	builder->room = room;
}

static void
flush_in_memory(BltBuilder *builder)
{
	if (inserts_directly(builder))
	{
		if (builder->filter == NULL)
			start_filter(builder, NULL);
		builder->type->dynamic->insert(&builder->filter->body, builder->waiting, builder->count);
	}
	else
	{
		blt_distinct_hashes_add(&builder->set, builder->waiting, builder->count);
		check_distinct_keys(builder);
	}
	builder->count = 0;
}

static bool
has_spilled(const BltBuilder *builder)
{
	return builder->spilled_hashes.size > 0 || builder->spilled_builders.size > 0;
}

/* A filter that has been started takes no more memory, so its builder never spills. */
static bool
must_spill(const BltBuilder *builder, uint64 more_distinct)
{
	if (builder->spill == NULL || builder->filter != NULL)
		return false;
	if (has_spilled(builder))
		return true;
	if (!blt_out_of_hash_memory(builder->set.context))
		return false;
	return inserts_directly(builder) ? builder->type->body_size(&builder->shape) > BLT_SPILL_BYTES
									 : builder->set.distinct + more_distinct > SMALL_SET;
}

void
blt_builder_flush(BltBuilder *builder)
{
	if (must_spill(builder, 0))
	{
		blt_spill_write(builder->spill, &builder->spilled_hashes, builder->waiting,
						builder->count * sizeof(uint64));
		builder->count = 0;
		lengthen_queue(builder, BLT_SPILL_KEYS);
		return;
	}
	flush_in_memory(builder);

	/* Only once the longer queue is small beside what it feeds. */
	if ((builder->filter != NULL ? builder->shape.capacity : builder->set.distinct) >=
		16 * MANY_WAITING)
		lengthen_queue(builder, MANY_WAITING);
}

static void
add_all(BltBuilder *builder, const uint64 *hashes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		blt_builder_add(builder, hashes[i]);
}

static void absorb_in_memory(BltBuilder *builder, const Serialized *state);

/* The builder itself or, if it has spilled, one with all its keys in the current memory context. */
static BltBuilder *
read_back(BltBuilder *builder)
{
	BltHashRun runs[BLT_PARTS];
	BltBuilder *whole;
	size_t run_count;

	if (!has_spilled(builder))
		return builder;
	Assert(builder->filter == NULL);
	whole = blt_builder(builder->type, &builder->shape, CurrentMemoryContext);
	whole->family = builder->family;
	run_count = blt_distinct_hashes_runs(&builder->set, runs);
	for (size_t i = 0; i < run_count; i++)
		blt_distinct_hashes_add_run(&whole->set, &runs[i]);
	add_all(whole, builder->waiting, builder->count);

	for (BltSpillLink link = builder->spilled_hashes; link.size > 0;)
	{
		size_t count = link.size / sizeof(uint64);
		uint64 *hashes = blt_spill_read(builder->spill, &link);

		add_all(whole, hashes, count);
		pfree(hashes);
	}
	for (BltSpillLink link = builder->spilled_builders; link.size > 0;)
	{
		Serialized *other = blt_spill_read(builder->spill, &link);

		absorb_in_memory(whole, other);
		pfree(other);
	}
	return whole;
}

static size_t
distinct_runs(BltBuilder *builder, BltHashRun *runs)
{
	size_t count;

	flush_in_memory(builder);
	count = blt_distinct_hashes_runs(&builder->set, runs);
	check_distinct_keys(builder);
	return count;
}

static void
finish_filter(BltBuilder *builder, BltResult *result)
{
	const BltFilterType *type = builder->type;

	Assert(inserts_directly(builder) && builder->set.distinct == 0);
	if (builder->filter != NULL)
	{
		BltValue so_far = blt_result_view(builder->filter);

		blt_result_copy(result, type->reader, &builder->family, &so_far);
	}
	else
		blt_start_empty(result, type, &builder->shape, &builder->family);
	type->dynamic->insert(&result->body, builder->waiting, builder->count);
	type->dynamic->recount(&result->body);
}

static bool
is_overfull(const BltResult *result)
{
	BltValue value = blt_result_view(result);
	BltStats stats;

	result->reader->stats(&value, &stats);
	return blt_is_overfull(&stats);
}

static void
build_from_set(BltBuilder *builder, BltResult *result)
{
	BltHashRun runs[BLT_PARTS];
	size_t run_count = distinct_runs(builder, runs);
	BltShape shape = builder->shape;

	Assert(builder->filter == NULL && run_count <= BLT_PARTS);
	if (!shape.fixed)
	{
		shape.fixed = run_count == 0;
		shape.capacity = run_count == 0 ? BLT_DEFAULT_CAPACITY : builder->set.distinct;
	}
	blt_result_init(result, builder->type->reader, &builder->family);
	for (int retries = 0;; retries++, shape.capacity += shape.capacity / 4 + 1)
	{
		build_with_scratch(builder->type, &shape, runs, run_count, result);
		if (shape.fixed || retries == MOST_RETRIES || !is_overfull(result))
			return;
	}
}

Datum
blt_builder_result(BltBuilder *builder, bool *warned)
{
	BltResult result;
	BltValue value;

	builder = read_back(builder);
	if (inserts_directly(builder))
		finish_filter(builder, &result);
	else
		build_from_set(builder, &result);
	value = blt_result_view(&result);
	blt_warn_if_overfull(result.reader, &value, warned);
	return blt_result_datum(&result);
}

static size_t
copies_size(const BltBuilder *builder, uint64 hash_count)
{
	return builder->type->counts_copies && !inserts_directly(builder) ? hash_count * sizeof(uint32)
																	  : 0;
}

static bytea *
serialize(BltBuilder *builder)
{
	BltHashRun runs[BLT_PARTS] = {{builder->waiting, NULL, builder->count}};
	size_t run_count = inserts_directly(builder) ? 1 : distinct_runs(builder, runs);
	uint64 hash_count = inserts_directly(builder) ? builder->count : builder->set.distinct;
	uint64 body_size = builder->filter != NULL ? builder->filter->body.size : 0;
	uint64 size = sizeof(Serialized) + hash_count * sizeof(uint64) +
				  copies_size(builder, hash_count) + body_size;
	Serialized *state;
	char *hashes;
	char *copies;

	if (!AllocSizeIsValid(size))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many distinct keys for one part of a parallel %s_agg",
					   builder->type->reader->name),
				errhint(BLT_SHARD_HINT));
	state = memset(palloc(size), 0, sizeof(Serialized));
	SET_VARSIZE(state, size);
	state->shape = builder->shape;
	state->family = builder->family;
	state->hash_count = hash_count;
	state->body_size = body_size;

	hashes = (char *) (state + 1);
	copies = hashes + hash_count * sizeof(uint64);
	for (const BltHashRun *run = runs; run < runs + run_count; run++)
	{
		blt_copy(hashes, run->hashes, run->count * sizeof(uint64));
		blt_copy(copies, run->copies, copies_size(builder, run->count));
		hashes += run->count * sizeof(uint64);
		copies += copies_size(builder, run->count);
	}
	if (builder->filter != NULL)
		blt_copy(copies, builder->filter->body.bytes, body_size);
	return (bytea *) state;
}

bytea *
blt_builder_serialize(BltBuilder *builder)
{
	return serialize(read_back(builder));
}

void
blt_serialized_builder_peek(const bytea *serialized, BltShape *shape, BltFamily *family)
{
	*shape = ((const Serialized *) serialized)->shape;
	*family = ((const Serialized *) serialized)->family;
}

static void
merge_filter(BltBuilder *builder, const BltValue *other)
{
	BltValue both[] = {blt_result_view(builder->filter), *other};
	MemoryContext caller = MemoryContextSwitchTo(builder->set.context);
	BltResult merged;

	blt_result_init(&merged, builder->type->reader, &builder->family);
	blt_result_check(&merged, builder->type->dynamic->merge(&merged.body, both, lengthof(both)),
					 NULL);
	MemoryContextSwitchTo(caller);
	pfree(builder->filter->varlena);
	*builder->filter = merged;
}

static void
absorb_in_memory(BltBuilder *builder, const Serialized *state)
{
	const uint64 *hashes = (const uint64 *) (state + 1);
	const void *rest = hashes + state->hash_count;

	if (!inserts_directly(builder))
	{
		blt_distinct_hashes_add_run(&builder->set, &(BltHashRun){hashes, rest, state->hash_count});
		check_distinct_keys(builder);
		return;
	}
	if (state->body_size > 0)
	{
		BltValue other = blt_view(builder->type->reader, rest, state->body_size);

		if (builder->filter == NULL)
			start_filter(builder, &other);
		else
			merge_filter(builder, &other);
	}
	add_all(builder, hashes, state->hash_count);
}

void
blt_builder_absorb(BltBuilder *builder, const bytea *serialized)
{
	const Serialized *state = (const Serialized *) serialized;
	bool only_queues = inserts_directly(builder) && state->body_size == 0;

	Assert(blt_same_shape(&state->shape, &builder->shape));
	if (!only_queues && must_spill(builder, state->hash_count))
		blt_spill_write(builder->spill, &builder->spilled_builders, state, VARSIZE(serialized));
	else
		absorb_in_memory(builder, state);
}
