/*
 * This file formats and verifies pages. A damaged leaf would hide rows without an error, so every
 * page has a checksum of its own, whether or not the cluster has data checksums.
 */
#include "postgres.h"

#include "index/page.h"

#include "core/hash.h"

StaticAssertDecl(sizeof(BltPageHeader) == 16 && sizeof(BltDownlink) == 16,
				 "the format has no gaps");

/*
 * A checksum costs more than a lookup, and a page is read far more often than written. So each
 * process remembers the checksums that it has verified, in a slot chosen by index and block.
 */
#define VERIFIED_SLOTS 65536
static uint32 verified[VERIFIED_SLOTS];

uint32 *
blt_verified_checksum(Relation index, BlockNumber block)
{
	return &verified[(RelationGetRelid(index) * 0x9E3779B1U + block) % VERIFIED_SLOTS];
}

/* Flattened, since the compiler would otherwise make a call for each word that XXH64 reads. */
__attribute__((flatten)) uint32
blt_page_checksum(Page page, BlockNumber block, size_t body_size)
{
	const uint8 *start = &blt_page_header(page)->version;
	size_t size = sizeof(BltPageHeader) - offsetof(BltPageHeader, version) + body_size;

	/* XXH64 allows a null pointer, so the static analyzer has to be told. */
	if (start == NULL)
		pg_unreachable();

	/* A checksum is never zero, which is what an empty slot of "verified" holds. */
	return (uint32) XXH64(start, size, block) | 1;
}

void
blt_page_fill(Page page, BlockNumber block, BltPageRole role, uint64 generation, const void *body,
			  size_t size)
{
	Assert(size <= BLT_BODY_ROOM);
	PageInit(page, BLCKSZ, 0);
	*blt_page_header(page) =
		(BltPageHeader){.version = BLT_INDEX_VERSION, .role = role, .generation = generation};
	memcpy(blt_page_body(page), body, size);
	((PageHeader) page)->pd_lower = BLT_BODY_START + size;
	blt_page_header(page)->checksum = blt_page_checksum(page, block, size);
}

/* Whether the page is what its reader expects, by the rules that blt_page_read states. */
static bool
is_sound(Relation index, Page page, BlockNumber block, BltPageRole role, uint64 generation,
		 bool trust)
{
	const BltPageHeader *header = blt_page_header(page);
	uint32 *slot = blt_verified_checksum(index, block);
	size_t lower = ((PageHeader) page)->pd_lower;

	if (lower <= BLT_BODY_START || lower > BLCKSZ || header->version != BLT_INDEX_VERSION ||
		header->role.kind != role.kind || header->role.bits != role.bits ||
		header->role.height != role.height || header->generation > generation ||
		header->checksum == 0)
		return false;
	if (!trust || *slot != header->checksum)
		*slot = blt_page_checksum(page, block, blt_page_body_size(page));
	return *slot == header->checksum;
}

bool
blt_page_lock(Relation index, Buffer buffer, BltPageRole role, uint64 generation, bool trust)
{
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	if (is_sound(index, BufferGetPage(buffer), BufferGetBlockNumber(buffer), role, generation,
				 trust))
		return true;
	UnlockReleaseBuffer(buffer);
	return false;
}

Buffer
blt_page_read(Relation index, BlockNumber block, BltPageRole role, uint64 generation, bool trust)
{
	Buffer buffer;

	/* ReadBuffer would take this number as an order to extend the file. */
	if (block == InvalidBlockNumber)
		return InvalidBuffer;
	buffer = ReadBuffer(index, block);
	return blt_page_lock(index, buffer, role, generation, trust) ? buffer : InvalidBuffer;
}

void
blt_index_damaged(Relation index, BlockNumber block)
{
	ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("index \"%s\" has a damaged page at block %u", RelationGetRelationName(index),
				   block),
			errhint("Please REINDEX it."));
}
