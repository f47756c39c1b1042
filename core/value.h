/*
 * What all types share. A value is a common header and a body; the outside form adds a
 * checksum. A type's own code sees only the body, which begins with its metadata: the counts and
 * the directory that every operation needs. docs/formats.md has the bytes.
 */
#ifndef BLT_VALUE_H
#define BLT_VALUE_H

#include "core/family.h"
#include "core/host.h"

#define BLT_FORMAT_VERSION 1
#define BLT_STORED_FORMAT_VERSION 2 /* only tables hold it, and only of a bitset */
#define BLT_HEADER_BYTES 8			/* without a row family's fields */
#define BLT_CHECKSUM_BYTES 8
#define BLT_MIN_BODY_BYTES 8 /* no body is shorter, and these tell how long its metadata is */

/* Of the outside form. Twice this, in hex, fits the 1 GB row of COPY and pg_dump. */
#define BLT_MAX_VALUE_BYTES 500000000

/* The most keys in one call of a batch operation: more than a heap page has rows. */
#define BLT_BATCH 512

/* These numbers are stored. */
typedef enum BltTypeId
{
	BLT_TYPE_BLOOM = 1,
	BLT_TYPE_CUCKOO = 2,
	BLT_TYPE_COUNTING_BLOOM = 3,
	BLT_TYPE_BITSET = 4,
	BLT_TYPE_BINARY_FUSE = 5
} BltTypeId;

/* An open value: in memory, or read by slices. Offsets and sizes are of the body. */
typedef struct BltValue
{
	const uint8_t *meta;  /* always in memory */
	const uint8_t *bytes; /* the whole body, or NULL if it is read by slices */
	size_t size;
	size_t meta_size;
	const uint8_t *(*fetch)(struct BltValue *value, size_t offset, size_t length);

	/* Set by a probe that meets damage past the metadata; its answer is then void. */
	const char *fault;
	BltFamily family;
} BltValue;

/* Bytes of the body, good until the next read. The caller keeps the range within the body. */
BLT_INLINE const uint8_t *
blt_read(BltValue *value, size_t offset, size_t length)
{
	BLT_ASSERT(offset <= value->size && length <= value->size - offset);
	return value->bytes != NULL ? value->bytes + offset : value->fetch(value, offset, length);
}

typedef struct BltStats
{
	double target_fpr;
	double fpr;
	double cardinality; /* zero only if the value is empty */
	uint64_t capacity;
	uint32_t layers;
} BltStats;

/* How shared code reads a type. Checks return what is wrong, as a phrase, or NULL. */
typedef struct BltReader
{
	const char *name;
	BltTypeId type;

	/* An exact type is probed with the bits of a bigint, the others with a key's hash. */
	bool exact;

	/* The size of the metadata, from the first BLT_MIN_BODY_BYTES of an unchecked body. */
	uint64_t (*meta_size)(const uint8_t *body);

	/* For a type that has BLT_STORED_FORMAT_VERSION: do the same bytes begin such a body? */
	bool (*in_stored_format)(const uint8_t *body);

	/* Reads only the metadata. Once it passes, no operation is unsafe, whatever the rest holds. */
	const char *(*check_meta)(const BltValue *value);

	/* Checks the rest of a value in memory, so that every answer from it is right. */
	const char *(*check_body)(const BltValue *value);

	bool (*probe)(BltValue *value, uint64_t hash);

	/* If present, the offset at which that probe reads first, so that a scan can prefetch it. */
	size_t (*first_read)(const BltValue *value, uint64_t hash);

	/* For a value in memory, and at most BLT_BATCH keys. */
	void (*probe_batch)(BltValue *value, const uint64_t *hashes, size_t count, bool *found);

	/* Reads only the metadata. */
	void (*stats)(const BltValue *value, BltStats *stats);
} BltReader;

/* Why a value did not open. */
typedef struct BltFault
{
	const char *phrase; /* NULL if it did */
	bool newer;			/* it may be sound, but needs a later release */
} BltFault;

extern size_t blt_header_size(const BltFamily *family);
extern void blt_write_header(uint8_t *header, const BltReader *reader, const BltFamily *family);

/* Gives a finished value the version of its body's format. */
extern void blt_write_version(uint8_t *header, const BltReader *reader, const uint8_t *body);

/* Of a value of any type, from its first BLT_HEADER_BYTES. */
extern bool blt_is_stored_format(const uint8_t *header);

/* The size of the outside form of a value with this family and body. */
extern uint64_t blt_outside_size(const BltFamily *family, uint64_t body_size);

/*
 * First step of opening a value of "size" bytes: fills in its family and sizes. "start" holds its
 * first BLT_OPENING_BYTES, or all of a shorter one.
 */
#define BLT_OPENING_BYTES (BLT_HEADER_BYTES + BLT_MAX_FIELDS + BLT_MIN_BODY_BYTES)
extern BltFault blt_open_header(const BltReader *reader, const uint8_t *start, size_t size,
								BltValue *value);

/* Opens a stored value that is in memory, and checks its metadata. */
extern BltFault blt_open(const BltReader *reader, const uint8_t *bytes, size_t size,
						 BltValue *value);

/* The one validator of outside forms: checksum, header, metadata and body. */
extern BltFault blt_validate(const BltReader *reader, const uint8_t *bytes, size_t size,
							 BltValue *value);

/* A view of a body that this program wrote, with no family. */
extern BltValue blt_view(const BltReader *reader, const uint8_t *body, size_t size);

extern uint64_t blt_checksum(const uint8_t *bytes, size_t size);

#endif
