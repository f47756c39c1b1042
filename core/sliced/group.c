/* Writes, checks and compares the entries that describe groups of layers. */
#include "core/sliced/group.h"

/* Offsets in an entry. The first eight bytes tell its family and shape, but for the fields. */
enum
{
	AT_BLOCKS = 0,
	AT_LAYOUT = 4,
	AT_PROBES = 5,
	AT_KIND = 6,
	AT_FIELD_COUNT = 7,
	AT_WIDTH = 8,
	AT_SLICED = 12,
	AT_PADDING = 13,
	AT_RATE = 16
};

BltGroup
blt_group_of_layer(const BltValue *value, const BltLayer *layer, uint64_t tid)
{
	BltMatrix matrix = {.width = 1, .layout = BLT_LAYOUT_BLOCKED, .probes = BLT_BLOCK_WORDS};

	/* The parquet layout differs from the blocked one only in the sizes that it allows. */
	if (layer->tally.set_bits > 0)
		matrix = (BltMatrix){.blocks = layer->blocks,
							 .width = 1,
							 .layout = layer->layout == BLT_LAYOUT_CLASSIC ? BLT_LAYOUT_CLASSIC
																		   : BLT_LAYOUT_BLOCKED,
							 .probes = layer->probes};
	return (BltGroup){.matrix = matrix,
					  .kind = value->family.kind,
					  .field_count = value->family.field_count,
					  .fields = value->family.fields,
					  .rate = blt_layer_rate(layer),
					  .tid = tid};
}

size_t
blt_group_entry_size(const uint8_t *entry)
{
	size_t fields = entry[AT_FIELD_COUNT] < BLT_MAX_FIELDS ? entry[AT_FIELD_COUNT] : BLT_MAX_FIELDS;

	return BLT_GROUP_ENTRY_BYTES + blt_round_up(fields, BLT_BLOCK_BYTES);
}

size_t
blt_write_group(const BltGroup *group, uint8_t *entry)
{
	const size_t size = BLT_GROUP_ENTRY_BYTES + blt_round_up(group->field_count, BLT_BLOCK_BYTES);

	memset(entry, 0, size);
	blt_store32(entry + AT_BLOCKS, group->matrix.blocks);
	entry[AT_LAYOUT] = group->matrix.layout;
	entry[AT_PROBES] = group->matrix.probes;
	entry[AT_KIND] = group->kind;
	entry[AT_FIELD_COUNT] = group->field_count;
	blt_store32(entry + AT_WIDTH, group->matrix.width);
	entry[AT_SLICED] = group->matrix.is_sliced;
	blt_store64(entry + AT_RATE, blt_double_bits(group->rate));
	blt_store64(entry + BLT_GROUP_AT_TID, group->tid);
	if (group->field_count > 0)
		memcpy(entry + BLT_GROUP_ENTRY_BYTES, group->fields, group->field_count);
	return size;
}

static bool
is_sound_matrix(const BltMatrix *matrix)
{
	if (matrix->width == 0 || matrix->width > BLT_MAX_GROUP_WIDTH ||
		matrix->blocks > BLT_MAX_VALUE_BYTES / BLT_BLOCK_BYTES)
		return false;
	switch (matrix->layout)
	{
		case BLT_LAYOUT_UNKEPT:
			return matrix->blocks == 0;
		case BLT_LAYOUT_BLOCKED:
			return matrix->probes == BLT_BLOCK_WORDS;
		case BLT_LAYOUT_CLASSIC:
			return matrix->probes > 0 && matrix->probes <= BLT_MAX_PROBES;
		default:
			return false;
	}
}

size_t
blt_read_group(const uint8_t *bytes, size_t size, BltGroup *group)
{
	if (size < BLT_GROUP_ENTRY_BYTES || size < blt_group_entry_size(bytes))
		return 0;
	*group = (BltGroup){.matrix = {.blocks = blt_load32(bytes + AT_BLOCKS),
								   .width = blt_load32(bytes + AT_WIDTH),
								   .layout = bytes[AT_LAYOUT],
								   .probes = bytes[AT_PROBES],
								   .is_sliced = bytes[AT_SLICED] != 0},
						.kind = bytes[AT_KIND],
						.field_count = bytes[AT_FIELD_COUNT],
						.fields = bytes + BLT_GROUP_ENTRY_BYTES,
						.rate = blt_load_double(bytes + AT_RATE),
						.tid = blt_load64(bytes + BLT_GROUP_AT_TID)};
	if (!is_sound_matrix(&group->matrix) || bytes[AT_SLICED] > 1 ||
		!blt_all_zero(bytes + AT_PADDING, AT_RATE - AT_PADDING) || group->kind >= BLT_KIND_COUNT ||
		group->field_count > (group->kind == BLT_KIND_ROW ? BLT_MAX_FIELDS : 0))
		return 0;
	for (size_t i = 0; i < group->field_count; i++)
		if (group->fields[i] == BLT_KIND_NONE || group->fields[i] >= BLT_KIND_COUNT)
			return 0;
	return blt_group_entry_size(bytes);
}

void
blt_family_of_group(const BltGroup *group, BltFamily *family)
{
	family->kind = group->kind;
	family->field_count = group->field_count;
	if (group->field_count > 0)
		memcpy(family->fields, group->fields, group->field_count);
}

static uint64_t
shape_of(const BltGroup *group)
{
	return (uint64_t) group->kind << 56 | (uint64_t) group->field_count << 48 |
		   (uint64_t) group->matrix.layout << 40 | (uint64_t) group->matrix.probes << 32 |
		   group->matrix.blocks;
}

int
blt_compare_groups(const BltGroup *a, const BltGroup *b)
{
	if (shape_of(a) != shape_of(b))
		return shape_of(a) < shape_of(b) ? -1 : 1;
	return a->field_count == 0 ? 0 : memcmp(a->fields, b->fields, a->field_count);
}

uint64_t
blt_hash_of_group(const BltGroup *group)
{
	uint64_t hash = shape_of(group);

	for (size_t i = 0; i < group->field_count; i++)
		hash = hash * BLT_GOLDEN + group->fields[i];
	return hash;
}
