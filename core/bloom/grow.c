/*
 * Adding keys to a Bloom filter, which opens a larger, tighter layer when its last is full.
 *
 * The built layers have the target rate between them. Grown layers get an eighth of it, then
 * three quarters of that, and so on: half the target in all. Each may run a quarter over, so that
 * chance does not make a filter grow before its capacity. The sum stays under 1.875 targets.
 */
#include "core/bloom/bloom.h"

#include "core/bloom/shape.h"

#define FIRST_SHARE 0.125
#define NEXT_SHARE 0.75
#define OVERRUN 1.25

/* A new layer holds twice as much as all before it, so 10,000-fold growth takes nine. */
#define GROWTH 2
#define LEAST_CAPACITY 64

/* Near the size limit, a layer is made smaller to fit, but no smaller than this share. */
#define MOST_HALVINGS 6

/* Keys between a prefetch and its use. */
#define LOOKAHEAD 4

/* The last layer, which takes new keys until its rate would pass the limit. */
typedef struct OpenLayer
{
	BltLayer layer;
	size_t index;
	double rate_limit;
} OpenLayer;

static BltValue
view_of(const BltBuffer *body)
{
	return blt_view(&blt_bloom_reader, body->bytes, body->size);
}

static double
share_of_target(double fpr, int generation)
{
	for (int i = 0; i < generation; i++)
		fpr *= i == 0 ? FIRST_SHARE : NEXT_SHARE;
	return fpr;
}

static OpenLayer
open_last_layer(const BltValue *value)
{
	size_t index = blt_layer_count(value) - 1;
	OpenLayer open = {.layer = blt_layer(value, index), .index = index};

	open.rate_limit = OVERRUN * share_of_target(open.layer.fpr, open.layer.generation);
	for (size_t i = 0; i < index && open.layer.generation == 0; i++)
	{
		BltLayer other = blt_layer(value, i);

		open.rate_limit -= blt_layer_rate(&other);
	}
	return open;
}

/* A key's bits are scattered, so in a large layer each is a cache miss unless fetched early. */
static void
prefetch_key(const BltBuffer *body, const BltLayer *layer, uint64_t hash)
{
	const uint8_t *bits = body->bytes + layer->offset;

	if (layer->layout != BLT_LAYOUT_CLASSIC)
		__builtin_prefetch(bits + blt_block_of(hash, layer->blocks) * BLT_BLOCK_BYTES, 1);
	else
		for (int i = 0; i < layer->probes; i++, hash *= BLT_GOLDEN)
			__builtin_prefetch(bits + blt_classic_cell(layer, hash) / 8, 1);
}

/*
 * Sets the key's bits and returns true, unless they would overfill a layer that has keys. Sets
 * *is_new to whether any of them was clear.
 */
static bool
try_to_put(BltBuffer *body, OpenLayer *open, uint64_t hash, bool *is_new)
{
	BltLayer after = open->layer;
	uint8_t *bits = body->bytes + after.offset;
	const uint8_t *block = bits + blt_block_of(hash, after.blocks) * BLT_BLOCK_BYTES;
	bool blocked = after.layout != BLT_LAYOUT_CLASSIC;
	uint32_t cells[BLT_MAX_PROBES];
	uint8_t before[BLT_MAX_PROBES];

	blt_layer_cells(&after, hash, cells);
	if (blocked)
		after.tally.patterns -= blt_tally_bits(&after, block, 1).patterns;
	for (size_t i = 0; i < after.probes; i++)
	{
		uint32_t cell = cells[i];
		uint8_t byte = bits[cell / 8];

		before[i] = byte;
		after.tally.set_bits += (byte >> cell % 8 & 1) == 0;
		bits[cell / 8] = (uint8_t) (byte | 1 << cell % 8);
	}
	*is_new = after.tally.set_bits != open->layer.tally.set_bits;
	if (!*is_new)
		return true;
	if (blocked)
		after.tally.patterns += blt_tally_bits(&after, block, 1).patterns;

	if (open->layer.tally.set_bits == 0 || blt_layer_rate(&after) <= open->rate_limit)
	{
		open->layer.tally = after.tally;
		return true;
	}
	for (size_t i = after.probes; i-- > 0;)
		bits[cells[i] / 8] = before[i];
	return false;
}

/* The layer to follow "last", within "room" bytes if it can be. */
static BltLayer
next_layer(const BltLayer *last, uint64_t capacity_so_far, uint64_t room)
{
	BltLayer layer = {.generation = (uint8_t) (last->generation + 1), .fpr = last->fpr};
	uint64_t wanted = GROWTH * capacity_so_far;
	BltGeometry geometry;
	int halvings = 0;

	do
	{
		layer.capacity = wanted >> halvings > LEAST_CAPACITY ? wanted >> halvings : LEAST_CAPACITY;
		geometry = blt_bloom_geometry(share_of_target(layer.fpr, layer.generation), layer.capacity,
									  BLT_LAYOUT_DEFAULT);
		layer.size = geometry.blocks * BLT_BLOCK_BYTES;
	} while (layer.size > room && halvings++ < MOST_HALVINGS);

	layer.blocks = (uint32_t) geometry.blocks;
	layer.layout = (uint8_t) geometry.layout;
	layer.probes = geometry.probes;
	return layer;
}

static BltStatus
grow(BltBuffer *body, const OpenLayer *full)
{
	BltValue value = view_of(body);
	size_t layers = full->index + 1;
	size_t shift = blt_directory_size(layers + 1) - value.meta_size;
	size_t end = value.size + shift;
	BltStats stats;
	BltLayer added;
	BltStatus status;

	if (layers == BLT_MAX_LAYERS || full->layer.generation == BLT_MAX_GENERATION)
		return BLT_TOO_MANY_LAYERS;
	blt_layers_stats(&value, &stats);
	added = next_layer(&full->layer, stats.capacity, end < body->limit ? body->limit - end : 0);
	added.offset = end;
	status = blt_resize(body, end + added.size);
	if (status != BLT_OK)
		return status;

	value.meta = body->bytes;
	blt_move_up(body->bytes + value.meta_size, value.size - value.meta_size, shift);
	memset(body->bytes + value.meta_size, 0, shift);
	for (size_t i = 0; i < layers; i++)
	{
		BltLayer moved = blt_layer(&value, i);

		moved.offset += shift;
		blt_write_layer(body, i, &moved);
	}
	blt_write_layer(body, layers, &added);
	blt_write_layer_count(body, layers + 1, 1);
	return BLT_OK;
}

BltStatus
blt_bloom_add_hashes(BltBuffer *body, const uint64_t *hashes, size_t count, bool *added)
{
	BltValue value = view_of(body);
	OpenLayer open = open_last_layer(&value);
	size_t first_changed = open.index;
	bool found[BLT_BATCH];

	BLT_ASSERT(count <= BLT_BATCH);
	blt_yield();
	blt_bloom_probe_layers(&value, open.index, hashes, count, found);
	for (size_t i = 0; i < count; i++)
	{
		if (i + LOOKAHEAD < count && !found[i + LOOKAHEAD])
			prefetch_key(body, &open.layer, hashes[i + LOOKAHEAD]);

		/* The batch probe saw neither the open layer nor any that this batch has filled. */
		added[i] = !found[i] && (open.index == first_changed ||
								 !blt_bloom_probe_from(&value, first_changed, hashes[i]));
		while (added[i] && !try_to_put(body, &open, hashes[i], &added[i]))
		{
			BltStatus status;

			blt_write_layer(body, open.index, &open.layer);
			status = grow(body, &open);
			if (status != BLT_OK)
				return status;
			value = view_of(body);
			open = open_last_layer(&value);
		}
	}
	blt_write_layer(body, open.index, &open.layer);
	return BLT_OK;
}
