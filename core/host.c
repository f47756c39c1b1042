/* Resizes buffers and copies memory in pieces, so that the host can cancel between them. */
#include "core/host.h"

void (*blt_yield_hook)(void) = NULL;

BltStatus
blt_resize(BltBuffer *buffer, uint64_t size)
{
	BLT_ASSERT(buffer->size <= buffer->room);
	if (size > buffer->limit)
	{
		buffer->refused = size;
		return BLT_TOO_BIG;
	}
	if (size > buffer->room)
		buffer->enlarge(buffer, size);
	for (size_t done = buffer->size; done < size; done += BLT_YIELD_BYTES)
		memset(buffer->bytes + done, 0, blt_next_piece(done, size));
	buffer->size = size;
	return BLT_OK;
}

void
blt_copy(void *to, const void *from, size_t size)
{
	for (size_t done = 0; done < size; done += BLT_YIELD_BYTES)
		memcpy((uint8_t *) to + done, (const uint8_t *) from + done, blt_next_piece(done, size));
}

void
blt_move_up(uint8_t *from, size_t size, size_t distance)
{
	while (size > 0)
	{
		size_t piece = blt_next_piece(0, size);

		size -= piece;
		memmove(from + size + distance, from + size, piece);
	}
}
