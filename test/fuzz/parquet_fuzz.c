/* Any bytes as the header of a Parquet filter. */
#include "core/parquet/header.h"
#include "test/unit/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	BltParquetHeader header = blt_parquet_read_header(bytes, size);
	BltParquetHeader again;
	uint8_t written[BLT_PARQUET_HEADER_ROOM];
	size_t written_size;

	if (header.fault != NULL)
		return 0;
	CHECK(header.size <= size);
	CHECK(header.blocks_size > 0 && header.blocks_size % BLT_PARQUET_BLOCK_BYTES == 0);

	/* The header ends exactly where the reader says. */
	again = blt_parquet_read_header(bytes, header.size);
	CHECK(again.size == header.size && again.blocks_size == header.blocks_size);
	CHECK(blt_parquet_read_header(bytes, header.size - 1).fault != NULL);

	/* No encoding is shorter than the one we write, which says the same. */
	written_size = blt_parquet_write_header(written, (int32_t) header.blocks_size);
	again = blt_parquet_read_header(written, written_size);
	CHECK(written_size <= header.size);
	CHECK(again.size == written_size && again.blocks_size == header.blocks_size);
	return 0;
}
