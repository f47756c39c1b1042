/* What core/ asks of the program around it: memory for results, and a chance to cancel. */
#ifndef BLT_HOST_H
#define BLT_HOST_H

#include "core/bytes.h"

typedef enum BltStatus
{
	BLT_OK,
	BLT_TOO_BIG,		 /* the result would pass the size limit; see BltBuffer.refused */
	BLT_TOO_MANY_LAYERS, /* the result would pass the type's limit of layers */
	BLT_OTHER_SHAPE		 /* the filters cannot be combined */
} BltStatus;

/* A body under construction, in the host's memory. */
typedef struct BltBuffer
{
	uint8_t *bytes;
	size_t size;
	size_t room;	  /* bytes allocated */
	size_t limit;	  /* the largest body that a value can hold */
	uint64_t refused; /* the size that last gave BLT_TOO_BIG */
	void *scratch;	  /* for a build that asks for some; aligned, and not zeroed */

	/* Raises room to at least the given size and keeps the contents. It may move them. */
	void (*enlarge)(struct BltBuffer *buffer, size_t room);
} BltBuffer;

/* Sets the size, with new bytes zero. Past the limit it takes no memory and changes nothing. */
extern BltStatus blt_resize(BltBuffer *buffer, uint64_t size);

/*
 * Long loops call blt_yield() every few milliseconds at most. The host's hook may leave by
 * longjmp, which is safe because core/ owns nothing.
 */
extern void (*blt_yield_hook)(void);

static inline void
blt_yield(void)
{
	if (blt_yield_hook != NULL)
		blt_yield_hook();
}

/* How much a pass over plain memory covers between yields. */
#define BLT_YIELD_BYTES ((size_t) 1 << 20)

/* The length of the piece that starts at "done" in a pass over "size" bytes; yields first. */
static inline size_t
blt_next_piece(size_t done, size_t size)
{
	blt_yield();
	return size - done < BLT_YIELD_BYTES ? size - done : BLT_YIELD_BYTES;
}

/* memcpy that yields. */
extern void blt_copy(void *to, const void *from, size_t size);

/* memmove to a higher address, that yields. */
extern void blt_move_up(uint8_t *from, size_t size, size_t distance);

#endif
