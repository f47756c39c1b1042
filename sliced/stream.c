/* Finds, reads and writes the bytes of a stream on its pages. */
#include "postgres.h"

#include "sliced/stream.h"

#include "miscadmin.h"

#include "sliced/page_write.h"

uint64
blt_stream_pages(const BltStream *stream)
{
	uint64 pages = 0;

	for (int i = 0; i < BLT_STREAM_EXTENTS; i++)
		pages += stream->extents[i].pages;
	return pages;
}

BlockNumber
blt_stream_block(const BltStream *stream, uint64 offset)
{
	uint64 page = offset / BLT_STREAM_PAGE_BYTES;

	for (int i = 0; i < BLT_STREAM_EXTENTS; page -= stream->extents[i++].pages)
		if (page < stream->extents[i].pages)
			return stream->extents[i].start + page;
	return InvalidBlockNumber;
}

void
blt_stream_trim(BltStream *stream, uint64 bytes)
{
	uint64 left = blt_pages_for(bytes);

	for (int i = 0; i < BLT_STREAM_EXTENTS; left -= stream->extents[i++].pages)
	{
		stream->extents[i].pages = Min(stream->extents[i].pages, left);
		if (left == 0)
			stream->extents[i].start = 0;
	}
	Assert(left == 0);
}

BltStreamReader
blt_stream_reader(Relation index, const BltStream *stream)
{
	return (BltStreamReader){.index = index, .stream = *stream, .trusts_checksums = true};
}

void
blt_stream_release(BltStreamReader *reader)
{
	if (BufferIsValid(reader->buffer))
		UnlockReleaseBuffer(reader->buffer);
	reader->buffer = InvalidBuffer;
	reader->start = reader->end = 0;
}

/* Makes the page with this offset the reader's, or a page of zeros if that fails. */
static void
turn_to(BltStreamReader *reader, uint64 offset)
{
	static const uint8 zeros[BLT_STREAM_PAGE_BYTES];
	const size_t within = offset % BLT_STREAM_PAGE_BYTES;
	size_t size = 0;

	blt_stream_release(reader);
	CHECK_FOR_INTERRUPTS();
	if (!reader->has_failed)
	{
		reader->block = blt_stream_block(&reader->stream, offset);
		reader->buffer = blt_page_read(reader->index, reader->block,
									   (BltPageRole){.kind = BLT_PAGE_SLICED_STREAM},
									   reader->stream.generation, reader->trusts_checksums);
	}
	if (BufferIsValid(reader->buffer))
	{
		Page page = BufferGetPage(reader->buffer);

		reader->bytes = blt_page_body(page);
		if (blt_page_header(page)->generation == reader->stream.generation)
			size = blt_page_body_size(page);
	}
	if (size <= within || size % BLT_BLOCK_BYTES != 0)
	{
		blt_stream_release(reader);
		reader->has_failed = true;
		reader->bytes = zeros;
		size = sizeof(zeros);
	}
	reader->start = offset - within;
	reader->end = reader->start + size;
}

const uint8 *
blt_stream_view(BltStreamReader *reader, uint64 offset, size_t *length)
{
	if (offset < reader->start || offset >= reader->end)
		turn_to(reader, offset);
	*length = Min(*length, reader->end - offset);
	return reader->bytes + (offset - reader->start);
}

void
blt_stream_copy(BltStreamReader *reader, uint64 offset, size_t length, void *to)
{
	for (size_t done = 0, piece; done < length; done += piece)
	{
		const uint8 *bytes;

		piece = length - done;
		bytes = blt_stream_view(reader, offset + done, &piece);
		memcpy((uint8 *) to + done, bytes, piece);
	}
}

/* Returns the page that has this byte, with an exclusive lock. The stream must be in use. */
static Buffer
lock_page(Relation index, const BltStream *stream, uint64 offset)
{
	BltStreamReader reader = blt_stream_reader(index, stream);

	turn_to(&reader, offset);
	if (reader.has_failed)
		blt_index_damaged(index, reader.block);
	blt_sliced_lock_for_change(reader.buffer);
	return reader.buffer;
}

/* An append that failed may have left bytes past the end of the stream, which these replace. */
void
blt_stream_append(Relation index, const BltStream *stream, uint64 offset, const uint8 *bytes,
				  size_t size)
{
	BlockNumber last = 0;

	Assert(size % BLT_BLOCK_BYTES == 0 && blt_pages_for(offset + size) <= blt_stream_pages(stream));
	for (uint64 page = blt_pages_for(offset); page < blt_pages_for(offset + size); page++)
		last = Max(last, blt_stream_block(stream, page * BLT_STREAM_PAGE_BYTES));
	if (last > 0)
		blt_sliced_extend(index, last + 1);

	for (size_t done = 0, piece; done < size; done += piece)
	{
		const size_t within = (offset + done) % BLT_STREAM_PAGE_BYTES;
		Buffer buffer;

		piece = Min(size - done, BLT_STREAM_PAGE_BYTES - within);
		if (within > 0)
		{
			buffer = lock_page(index, stream, offset + done - 1);
			blt_sliced_change_page(index, buffer, within, bytes + done, piece, within + piece);
		}
		else
		{
			CHECK_FOR_INTERRUPTS();
			buffer =
				ReadBufferExtended(index, MAIN_FORKNUM, blt_stream_block(stream, offset + done),
								   RBM_ZERO_AND_LOCK, NULL);
			blt_sliced_write_page(index, buffer, BLT_PAGE_SLICED_STREAM, stream->generation,
								  bytes + done, piece);
		}
		UnlockReleaseBuffer(buffer);
	}
}

void
blt_stream_clear_tids(Relation index, const BltStream *stream, const uint64 *offsets, size_t count)
{
	for (size_t i = 0; i < count;)
	{
		const size_t first = offsets[i] % BLT_STREAM_PAGE_BYTES;
		const uint64 page_start = offsets[i] - first;
		Buffer buffer = lock_page(index, stream, offsets[i]);
		const size_t size = blt_page_body_size(BufferGetPage(buffer));
		uint8 body[BLT_BODY_ROOM];
		size_t end = first;

		memcpy(body, blt_page_body(BufferGetPage(buffer)), size);
		for (; i < count && offsets[i] - page_start < size; i++)
		{
			end = offsets[i] - page_start + sizeof(uint64);
			blt_store64(body + end - sizeof(uint64), 0);
		}
		blt_sliced_change_page(index, buffer, first, body + first, end - first, size);
		UnlockReleaseBuffer(buffer);
	}
}
