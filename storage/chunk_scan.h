/*
 * Reads single chunks of one uncompressed TOAST value, in place. The server's own slice reader
 * opens the table, its index and a scan for every slice, and a first probe takes two or more.
 */
#ifndef BLT_STORAGE_CHUNK_SCAN_H
#define BLT_STORAGE_CHUNK_SCAN_H

struct BltChunkScan;

/*
 * Takes locks and pins, so end it before the SQL function returns; an error releases them too.
 * Gives NULL if the value's TOAST table is no heap.
 */
extern struct BltChunkScan *blt_chunk_scan_begin(const struct varlena *pointer);

/*
 * The bytes, good until the next read. Gives NULL if they are not within one sound chunk, which
 * leaves them, and the report of any damage, to the server's reader. Sets "sought" if it had to
 * look for the chunk.
 */
extern const uint8 *blt_chunk_scan_read(struct BltChunkScan *scan, size_t offset, size_t length,
										bool *sought);

extern void blt_chunk_scan_end(struct BltChunkScan *scan);

#endif
