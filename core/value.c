/* Writes and checks the header that all types share, and validates a value's outside form. */
#include "core/value.h"

#include "core/hash.h"

/* Offsets in the common header. */
enum
{
	AT_TYPE = 0,
	AT_VERSION = 1,
	AT_HASH = 2,
	AT_KIND = 3,
	AT_FIELD_COUNT = 4,
	AT_FLAGS = 5,
	FLAG_BYTES = 3
};

#define HASH_NONE 0
#define HASH_XXH64 1

/* Fields are padded to whole blocks, so that a body's alignment does not depend on its family. */
#define FIELD_PADDING 32

static const BltFault no_fault = {NULL, false};

static BltFault
malformed(const char *phrase)
{
	return (BltFault){phrase, false};
}

static BltFault
newer(const char *phrase)
{
	return (BltFault){phrase, true};
}

size_t
blt_header_size(const BltFamily *family)
{
	return BLT_HEADER_BYTES + blt_round_up(family->field_count, FIELD_PADDING);
}

uint64_t
blt_outside_size(const BltFamily *family, uint64_t body_size)
{
	return blt_header_size(family) + body_size + BLT_CHECKSUM_BYTES;
}

void
blt_write_header(uint8_t *header, const BltReader *reader, const BltFamily *family)
{
	BLT_ASSERT(family->kind < BLT_KIND_COUNT && family->field_count <= BLT_MAX_FIELDS);
	memset(header, 0, blt_header_size(family));
	header[AT_TYPE] = (uint8_t) reader->type;
	header[AT_VERSION] = BLT_FORMAT_VERSION;
	header[AT_HASH] = reader->exact ? HASH_NONE : HASH_XXH64;
	header[AT_KIND] = family->kind;
	header[AT_FIELD_COUNT] = family->field_count;
	memcpy(header + BLT_HEADER_BYTES, family->fields, family->field_count);
}

static int
version_of(const BltReader *reader, const uint8_t *body)
{
	return reader->in_stored_format != NULL && reader->in_stored_format(body)
			   ? BLT_STORED_FORMAT_VERSION
			   : BLT_FORMAT_VERSION;
}

void
blt_write_version(uint8_t *header, const BltReader *reader, const uint8_t *body)
{
	header[AT_VERSION] = (uint8_t) version_of(reader, body);
}

bool
blt_is_stored_format(const uint8_t *header)
{
	return header[AT_TYPE] == BLT_TYPE_BITSET && header[AT_VERSION] == BLT_STORED_FORMAT_VERSION;
}

/* What can be told before the checksum, which a later format may compute differently. */
static BltFault
check_identity(const BltReader *reader, const uint8_t *start, size_t size, bool is_stored)
{
	static const char *const other_type[] = {
		[0] = "it does not begin with the number of a type",
		[BLT_TYPE_BLOOM] = "it is a bloom",
		[BLT_TYPE_CUCKOO] = "it is a cuckoo",
		[BLT_TYPE_COUNTING_BLOOM] = "it is a counting_bloom",
		[BLT_TYPE_BITSET] = "it is a bitset",
		[BLT_TYPE_BINARY_FUSE] = "it is a binary_fuse",
	};
	const size_t types = sizeof(other_type) / sizeof(other_type[0]);

	if (size < BLT_HEADER_BYTES + BLT_MIN_BODY_BYTES)
		return malformed("it is too short");
	if (start[AT_TYPE] != reader->type)
		return malformed(other_type[start[AT_TYPE] < types ? start[AT_TYPE] : 0]);
	if (start[AT_VERSION] == 0)
		return malformed("its format version is zero");
	if (start[AT_VERSION] > BLT_FORMAT_VERSION && !(is_stored && blt_is_stored_format(start)))
		return newer("its format version is newer than this build's");
	return no_fault;
}

static BltFault
read_family(const uint8_t *start, size_t size, BltFamily *family)
{
	const uint8_t *fields = start + BLT_HEADER_BYTES;

	family->kind = start[AT_KIND];
	family->field_count = start[AT_FIELD_COUNT];
	if (family->kind >= BLT_KIND_COUNT)
		return newer("its key family is unknown to this build");
	if (family->field_count > (family->kind == BLT_KIND_ROW ? BLT_MAX_FIELDS : 0))
		return malformed("it has too many key fields");
	if (size < blt_header_size(family) + BLT_MIN_BODY_BYTES)
		return malformed("it is too short");

	for (size_t i = 0; i < family->field_count; i++)
	{
		if (fields[i] >= BLT_KIND_COUNT)
			return newer("a key field's family is unknown to this build");
		if (fields[i] == BLT_KIND_NONE || fields[i] == BLT_KIND_ROW || fields[i] == BLT_KIND_INT32)
			return malformed("a key field has a family that no field can have");
		family->fields[i] = fields[i];
	}
	if (!blt_all_zero(fields + family->field_count,
					  blt_header_size(family) - BLT_HEADER_BYTES - family->field_count))
		return malformed("its padding is not zero");
	return no_fault;
}

BltFault
blt_open_header(const BltReader *reader, const uint8_t *start, size_t size, BltValue *value)
{
	BltFault fault = check_identity(reader, start, size, true);
	size_t header_size;
	uint64_t meta_size;

	if (fault.phrase != NULL)
		return fault;
	if (size > BLT_MAX_VALUE_BYTES - BLT_CHECKSUM_BYTES)
		return malformed("it is larger than any value can be");
	if (!blt_all_zero(start + AT_FLAGS, FLAG_BYTES))
		return newer("it has flags unknown to this build");
	if (start[AT_HASH] != (reader->exact ? HASH_NONE : HASH_XXH64))
		return newer("its hash scheme is unknown to this build");
	fault = read_family(start, size, &value->family);
	if (fault.phrase != NULL)
		return fault;
	if (reader->exact && value->family.kind != BLT_KIND_NUMBER)
		return malformed("its members are not numbers");

	header_size = blt_header_size(&value->family);
	if (start[AT_VERSION] != version_of(reader, start + header_size))
		return malformed("its body is not in the format that its header names");
	meta_size = reader->meta_size(start + header_size);
	if (meta_size > size - header_size)
		return malformed("it ends inside its directory");
	value->size = size - header_size;
	value->meta_size = meta_size;
	value->fault = NULL;
	return no_fault;
}

BltFault
blt_open(const BltReader *reader, const uint8_t *bytes, size_t size, BltValue *value)
{
	BltFault fault = blt_open_header(reader, bytes, size, value);

	if (fault.phrase != NULL)
		return fault;
	value->meta = value->bytes = bytes + (size - value->size);
	value->fetch = NULL;
	return malformed(reader->check_meta(value));
}

BltFault
blt_validate(const BltReader *reader, const uint8_t *bytes, size_t size, BltValue *value)
{
	BltFault fault = check_identity(reader, bytes, size, false);
	BltStats stats;

	if (fault.phrase != NULL)
		return fault;
	size -= BLT_CHECKSUM_BYTES;
	if (blt_checksum(bytes, size) != blt_load64(bytes + size))
		return malformed("its checksum does not match, so it was cut short or changed");
	fault = blt_open(reader, bytes, size, value);
	if (fault.phrase == NULL)
		fault = malformed(reader->check_body(value));
	if (fault.phrase != NULL)
		return fault;

	reader->stats(value, &stats);
	if (value->family.kind == BLT_KIND_NONE && stats.cardinality > 0)
		return malformed("it has keys but no key family");
	return no_fault;
}

BltValue
blt_view(const BltReader *reader, const uint8_t *body, size_t size)
{
	return (BltValue){
		.meta = body, .bytes = body, .size = size, .meta_size = reader->meta_size(body)};
}

uint64_t
blt_checksum(const uint8_t *bytes, size_t size)
{
	XXH64_state_t state;

	XXH64_reset(&state, 0);
	for (size_t done = 0; done < size; done += BLT_YIELD_BYTES)
		XXH64_update(&state, bytes + done, blt_next_piece(done, size));
	return XXH64_digest(&state);
}
