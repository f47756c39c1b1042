/* Finding pages for a new stream. Every page that no stream of the metapage has is free. */
#ifndef BLT_SLICED_SPACE_H
#define BLT_SLICED_SPACE_H

#include "sliced/meta.h"

/*
 * Returns a stream of so many free pages, which may lie past the end of the file, and of the
 * generation after the metapage's. The caller holds the writer lock until it has listed the stream.
 */
extern BltStream blt_sliced_allocate(Relation index, const BltSlicedMeta *meta, uint64 pages);

/* The block after a stream's last. */
extern BlockNumber blt_stream_end(const BltStream *stream);

/* Raises XX002 if two streams share a page. */
extern void blt_sliced_check_space(Relation index, const BltSlicedMeta *meta);

#endif
