/* Parquet's BloomFilterHeader: the Thrift struct that comes before a filter's bits in a file. */
#ifndef BLT_PARQUET_HEADER_H
#define BLT_PARQUET_HEADER_H

#include "core/bytes.h"

#define BLT_PARQUET_BLOCK_BYTES 32

/* The most that blt_parquet_write_header() writes. A header that is read can be of any size. */
#define BLT_PARQUET_HEADER_ROOM 19

typedef struct BltParquetHeader
{
	size_t size;		/* of the header itself */
	size_t blocks_size; /* of the bits that should follow: a positive number of whole blocks */

	/* NULL, or a phrase that follows "the header". The sizes are then zero. */
	const char *fault;
	bool unsupported; /* the header is sound, but for another algorithm, hash or compression */
} BltParquetHeader;

/* Reads the header at the start of the bytes, and nothing after it. */
extern BltParquetHeader blt_parquet_read_header(const uint8_t *bytes, size_t size);

/* Writes the shortest encoding, as other writers do, and returns its size. */
extern size_t blt_parquet_write_header(uint8_t *header, int32_t blocks_size);

#endif
