/*
 * Joins the inputs of one shape into groups, and writes their matrices a few stripes at a time. So
 * it needs a few megabytes, and eight bytes for each column, however large the filters are.
 */
#include "postgres.h"

#include "sliced/run_writer.h"

#include <math.h>

#include "utils/memutils.h"

#include "compat/index_api.h"
#include "sliced/records.h"

/* A narrower stripe is probed as fast block by block, and its slices would be mostly padding. */
#define NARROWEST_SLICED 64

/* So many bytes of stripes are gathered at a time, and of pages before they are written. */
#define PIECE_BYTES ((size_t) 256 * 1024)

static const uint64 *
tids_of(const BltRunInput *input)
{
	return input->tids != NULL ? input->tids : &input->group.tid;
}

void
blt_add_input(BltRunInputs *inputs, BltRunInput input)
{
	input.live = 0;
	for (uint32 i = 0; i < input.group.matrix.width; i++)
		input.live += tids_of(&input)[i] != 0;
	if (input.live == 0)
		return;
	if (inputs->count == inputs->room)
	{
		inputs->room = Max(2 * inputs->room, 16);
		inputs->items = inputs->items == NULL
							? palloc(inputs->room * sizeof(BltRunInput))
							: repalloc_huge(inputs->items, inputs->room * sizeof(BltRunInput));
	}
	inputs->items[inputs->count++] = input;
}

bool
blt_add_records(BltRunInputs *inputs, const void *bytes, size_t size)
{
	BltRecords records = blt_records_in(bytes, size);

	while (blt_next_record(&records))
		blt_add_input(inputs, (BltRunInput){.group = records.group, .matrix = records.bits});
	return records.next == records.end;
}

/* The order of TIDs keeps the rows of one page of the table together in a bitmap's input. */
static int
compare_inputs(const void *a, const void *b)
{
	const BltRunInput *first = a;
	const BltRunInput *second = b;
	int order = blt_compare_groups(&first->group, &second->group);

	if (order != 0)
		return order;
	return (*tids_of(first) > *tids_of(second)) - (*tids_of(first) < *tids_of(second));
}

/* Makes the group of the inputs from "first" on that fit in one, and returns their end. */
static const BltRunInput *
next_group(const BltRunInput *first, const BltRunInput *end, BltGroup *group)
{
	const BltRunInput *input = first;

	*group = first->group;
	group->matrix.width = 0;
	group->rate = 0;
	group->tid = 0;
	do
	{
		group->matrix.width += input->live;
		group->rate += input->group.rate * input->live / input->group.matrix.width;
	} while (++input < end && blt_compare_groups(&input->group, group) == 0 &&
			 group->matrix.width + input->live <= BLT_WIDEST_GROUP);
	group->matrix.is_sliced = group->matrix.width >= NARROWEST_SLICED;
	return input;
}

uint64
blt_sort_inputs(BltRunInputs *inputs)
{
	BltSlicedRun run = {0};

	if (inputs->count == 0)
		return 0;
	qsort(inputs->items, inputs->count, sizeof(BltRunInput), compare_inputs);
	for (const BltRunInput *input = inputs->items; input < inputs->items + inputs->count;)
	{
		uint8 entry[BLT_MAX_GROUP_ENTRY_BYTES];
		BltGroup group;

		input = next_group(input, inputs->items + inputs->count, &group);
		run.totals.size += blt_matrix_size(&group.matrix);
		run.totals.columns += group.matrix.width;
		run.directory_size += blt_write_group(&group, entry);
	}
	return blt_run_size(&run);
}

void
blt_run_writer_begin(BltRunWriter *writer, Relation index, const BltStream *stream)
{
	*writer = (BltRunWriter){.index = index, .run.stream = *stream};
	initStringInfo(&writer->unwritten);
	initStringInfo(&writer->tids);
	initStringInfo(&writer->directory);
}

/* Writes the whole pages that have gathered, and at the end of the run the rest too. */
static void
write_pages(BltRunWriter *writer, bool is_at_end)
{
	StringInfo unwritten = &writer->unwritten;
	const int size = unwritten->len - (is_at_end ? 0 : unwritten->len % BLT_STREAM_PAGE_BYTES);

	blt_stream_append(writer->index, &writer->run.stream, writer->written,
					  (const uint8 *) unwritten->data, size);
	writer->written += size;
	unwritten->len -= size;
	memmove(unwritten->data, unwritten->data + size, unwritten->len);
	if (writer->is_paced)
		blt_vacuum_delay_point();
}

/* Returns room for the next bytes of the stream, which the caller fills at once. */
static uint8 *
next_bytes(BltRunWriter *writer, size_t size)
{
	StringInfo unwritten = &writer->unwritten;

	if (unwritten->len >= PIECE_BYTES)
		write_pages(writer, false);
	enlargeStringInfo(unwritten, (int) size);
	unwritten->len += (int) size;
	return (uint8 *) unwritten->data + unwritten->len - size;
}

/* Some stripes of a group that is being put together, as blocks. */
typedef struct Stripes
{
	uint32 first;
	uint32 count;
	uint32 width;
	uint8 *blocks;
	StringInfoData read;	 /* the same stripes of one input */
	StringInfoData unsliced; /* one of those, as blocks */
} Stripes;

static uint8 *
with_room(StringInfo buffer, size_t size)
{
	enlargeStringInfo(buffer, (int) size);
	return (uint8 *) buffer->data;
}

/* Copies the blocks of an input's live columns into the stripes, from this column on. */
static void
gather(Stripes *stripes, const BltRunInput *input, uint32 column)
{
	const BltMatrix *matrix = &input->group.matrix;
	const size_t size = blt_stripe_size(matrix);
	const uint64 *tids = tids_of(input);
	const uint8 *stripe;

	if (input->matrix != NULL)
		stripe = input->matrix + stripes->first * size;
	else
	{
		stripe = with_room(&stripes->read, stripes->count * size);
		blt_stream_copy(input->reader, input->offset + (uint64) stripes->first * size,
						stripes->count * size, stripes->read.data);
		blt_stream_release(input->reader);
	}
	for (size_t i = 0; i < stripes->count; i++, stripe += size)
	{
		uint8 *to = stripes->blocks + (i * stripes->width + column) * BLT_BLOCK_BYTES;
		const uint8 *from = stripe;

		if (matrix->is_sliced)
		{
			uint8 *blocks = input->live == matrix->width ? to : with_room(&stripes->unsliced, size);

			blt_unslice_stripe(stripe, matrix->width, blocks);
			from = blocks;
		}
		for (uint32 j = 0; from != to && j < matrix->width; j++)
			if (tids[j] != 0)
			{
				memcpy(to, from + (size_t) j * BLT_BLOCK_BYTES, BLT_BLOCK_BYTES);
				to += BLT_BLOCK_BYTES;
			}
	}
}

static void
write_matrix(BltRunWriter *writer, const BltMatrix *matrix, const BltRunInput *inputs,
			 const BltRunInput *end)
{
	const size_t blocks_size = (size_t) matrix->width * BLT_BLOCK_BYTES;
	Stripes stripes = {.width = matrix->width};
	uint32 at_once = PIECE_BYTES / blocks_size;

	/* An input of mostly dead columns is larger than the group that it goes into. */
	for (const BltRunInput *input = inputs; input < end; input++)
		at_once = Min(at_once, PIECE_BYTES / blt_stripe_size(&input->group.matrix));
	at_once = Min(Max(at_once, 1), matrix->blocks);
	stripes.blocks = palloc(at_once * blocks_size);
	initStringInfo(&stripes.read);
	initStringInfo(&stripes.unsliced);

	for (; stripes.first < matrix->blocks; stripes.first += stripes.count)
	{
		uint32 column = 0;

		stripes.count = Min(at_once, matrix->blocks - stripes.first);
		for (const BltRunInput *input = inputs; input < end; column += input++->live)
			gather(&stripes, input, column);
		for (size_t i = 0; i < stripes.count; i++)
		{
			uint8 *to = next_bytes(writer, blt_stripe_size(matrix));

			if (matrix->is_sliced)
				blt_slice_stripe(stripes.blocks + i * blocks_size, matrix->width, to);
			else
				memcpy(to, stripes.blocks + i * blocks_size, blocks_size);
		}
	}
	pfree(stripes.blocks);
	pfree(stripes.read.data);
	pfree(stripes.unsliced.data);
}

/* Estimates the pages of a matrix that one key reads. Each slice rules out half of the columns. */
static double
lookup_pages(const BltMatrix *matrix)
{
	const double page = BLT_STREAM_PAGE_BYTES;
	const double stripe = (double) blt_stripe_size(matrix);
	const double piece = matrix->is_sliced ? stripe / BLT_BLOCK_BITS : stripe;
	double pages = Min(matrix->probes, log2(matrix->width) + 2) * (1 + piece / page);

	if (matrix->layout == BLT_LAYOUT_BLOCKED)
		pages = Min(pages, 1 + stripe / page);
	return Min(pages, (double) blt_matrix_size(matrix) / page);
}

void
blt_run_writer_add(BltRunWriter *writer, const BltRunInputs *inputs)
{
	BltStreamTotals *totals = &writer->run.totals;

	for (size_t done = 0; done < inputs->count;)
	{
		const BltRunInput *input = &inputs->items[done];
		uint8 entry[BLT_MAX_GROUP_ENTRY_BYTES];
		BltGroup group;
		const BltRunInput *end = next_group(input, inputs->items + inputs->count, &group);

		write_matrix(writer, &group.matrix, input, end);
		appendBinaryStringInfo(&writer->directory, (const char *) entry,
							   (int) blt_write_group(&group, entry));
		for (; input < end; input++, done++)
			for (uint32 i = 0; i < input->group.matrix.width; i++)
			{
				const uint64 tid = BLT_LE64(tids_of(input)[i]);

				if (tid != 0)
					appendBinaryStringInfo(&writer->tids, (const char *) &tid, sizeof(tid));
			}
		totals->size += blt_matrix_size(&group.matrix);
		totals->columns += group.matrix.width;
		totals->kinds |= blt_kind_bit(group.kind);
		totals->false_rows += (float4) group.rate;
		totals->lookup_pages += (float4) lookup_pages(&group.matrix);
	}
}

/* Writes the contents, padded to whole blocks, and frees them. */
static void
write_all(BltRunWriter *writer, StringInfo contents)
{
	while (contents->len % BLT_BLOCK_BYTES != 0)
		appendStringInfoChar(contents, 0);
	for (size_t done = 0; done < contents->len; done += PIECE_BYTES)
	{
		const size_t size = Min(contents->len - done, PIECE_BYTES);

		memcpy(next_bytes(writer, size), contents->data + done, size);
	}
	pfree(contents->data);
}

void
blt_run_writer_end(BltRunWriter *writer)
{
	writer->run.directory_size = writer->directory.len;
	write_all(writer, &writer->tids);
	write_all(writer, &writer->directory);
	write_pages(writer, true);
	pfree(writer->unwritten.data);
	Assert(writer->written == blt_run_size(&writer->run));
	blt_stream_trim(&writer->run.stream, writer->written);
}
