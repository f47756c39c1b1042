/*
 * Reads single chunks of uncompressed TOAST values, in place. The server's own slice reader
 * opens the table, its index and a scan for every slice, and a first probe takes two or more.
 */
#ifndef BLT_STORAGE_CHUNK_SCAN_H
#define BLT_STORAGE_CHUNK_SCAN_H

struct BltChunkScan;

/*
 * Takes locks and pins, so end it before the SQL function returns or the plan ends; an error
 * releases them too. Gives NULL if the value's TOAST table is no heap.
 */
extern struct BltChunkScan *blt_chunk_scan_begin(const struct varlena *pointer);

/*
 * Goes on to another value. Returns false, and changes nothing, if that is in another TOAST table.
 * Small values are found fastest in the order in which they were written.
 */
extern bool blt_chunk_scan_move(struct BltChunkScan *scan, const struct varlena *pointer);

/* Gives up the scan's pins, so that it can be kept for any time. Move it before the next read. */
extern void blt_chunk_scan_pause(struct BltChunkScan *scan);

/*
 * The bytes, good until the next read. Gives NULL if they are not within one sound chunk, which
 * leaves them, and the report of any damage, to the server's reader. Sets "sought" if it had to
 * look for the chunk.
 */
extern const uint8 *blt_chunk_scan_read(struct BltChunkScan *scan, size_t offset, size_t length,
										bool *sought);

extern void blt_chunk_scan_end(struct BltChunkScan *scan);

#endif
