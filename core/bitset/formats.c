/* Turns a set into either format, and tells from its metadata what its format 1 would be. */
#include "core/bitset/cursor.h"
#include "core/bitset/writer.h"

uint64_t
blt_bitset_format1_meta(const BltValue *set, uint8_t *meta)
{
	memcpy(meta, set->meta, BLT_FORMAT1_META_BYTES);
	if (blt_bitset_meta(set).is_format2)
		memcpy(meta, set->meta + BLT_FORMAT1_META_BYTES, 8);
	return blt_unmarked_size(false, blt_load32(meta), 8 * (uint64_t) blt_load32(meta + 4));
}

int
blt_bitset_compare_metas(const BltValue *a, const BltValue *b)
{
	uint8_t x[BLT_FORMAT1_META_BYTES];
	uint8_t y[BLT_FORMAT1_META_BYTES];
	uint64_t x_size = blt_bitset_format1_meta(a, x);
	uint64_t y_size = blt_bitset_format1_meta(b, y);

	return x_size != y_size ? (x_size > y_size) - (x_size < y_size) : memcmp(x, y, sizeof(x));
}

BltStatus
blt_bitset_to_format1(BltValue *set, BltBuffer *out)
{
	uint8_t meta[BLT_FORMAT1_META_BYTES];
	uint64_t size = blt_bitset_format1_meta(set, meta);
	uint64_t members = 0;
	BltWordStats blocks[BLT_CHUNK_BLOCKS];
	BltSegmentWriter writer;
	BltCursor cursor;

	blt_segments_begin(&writer, false, out, size);
	for (blt_cursor_open(&cursor, set, BLT_FIRST_KEY); !blt_cursor_at_end(&cursor);
		 blt_cursor_next(&cursor))
	{
		const BltChunk *chunk = &cursor.chunk;

		if (chunk->form == BLT_CHUNK_OF_WORDS)
			members += blt_block_stats(chunk, blocks);
		else if (chunk->form == BLT_CHUNK_FULL || !blt_list_stats(chunk).out_of_order)
			members += blt_chunk_members(chunk);
		else
		{
			set->fault = BLT_BAD_LIST;
			break;
		}
		blt_segments_put_words(&writer, chunk, blocks);
	}
	if (blt_segments_finish(&writer, out, 0) != BLT_OK)
		return BLT_TOO_BIG;
	if (set->fault == NULL && (out->size != size || members != blt_bitset_meta(set).cardinality))
		set->fault = "its metadata does not match its members";
	memcpy(out->bytes, meta, sizeof(meta));
	return BLT_OK;
}

BltStatus
blt_bitset_to_format2(BltValue *set, BltBuffer *out)
{
	uint64_t as_ids = blt_unmarked_size(true, 1, 4 * blt_bitset_meta(set).cardinality);
	uint64_t as_it_is = set->size + set->size / 256 + 8;
	BltWriter writer;
	BltCursor cursor;

	blt_writer_begin(&writer, out, as_ids < as_it_is ? as_ids : as_it_is);
	for (blt_cursor_open(&cursor, set, BLT_FIRST_KEY); !blt_cursor_at_end(&cursor);
		 blt_cursor_next(&cursor))
		if (!blt_writer_put(&writer, &cursor.chunk))
			set->fault = BLT_BAD_LIST;
	return blt_writer_finish(&writer);
}
