/*
 * What to say of input that was refused, and is probably sound in another form.
 * sql/bitset_other_forms.sql takes the SQL out of each hint, and runs it.
 */
#include "postgres.h"

#include "functions/other_forms.h"

#include <ctype.h>

#define DELETION_VECTOR "it looks like a deletion vector of Delta Lake or Iceberg"
#define JAVA_MAP "it looks like the older form of Java's Roaring64NavigableMap"

/* A list of ids with spaces for commas has no run of digits as long as this, after a zero. */
#define LEAST_FIRST_RUN 16

static const BltOtherForm roaring_forms[] = {
	[BLT_FORM_UNKNOWN] = {NULL, NULL},
	[BLT_FORM_PORTABLE_32] = {"it looks like a 32-bit Roaring bitmap",
							  "Read it with bitset_from_roaring(bytes)."},
	[BLT_FORM_PORTABLE_64] = {"it looks like a 64-bit Roaring bitmap",
							  "Read it with bitset_from_roaring64(bytes)."},
	[BLT_FORM_VECTOR] = {DELETION_VECTOR, "Read it with bitset_from_roaring64(substr(bytes, 5))."},
	[BLT_FORM_STORED_VECTOR] =
		{DELETION_VECTOR ", with its size and checksum",
		 "Read it with bitset_from_roaring64(substr(bytes, 9, length(bytes) - 12))."},
	[BLT_FORM_MISCUT_VECTOR] = {DELETION_VECTOR ", but does not end where its checksum should",
								"Read it with bitset_from_roaring64(substr(bytes, 9, size - 4)). "
								"The size is in its first four bytes, big-endian."},
	[BLT_FORM_VECTOR_IN_Z85] =
		{"it looks like the text of an inline deletion vector of Delta Lake",
		 "Decode it from Z85 first. Read it with bitset_from_roaring64(substr(bytes, 5, size - "
		 "4)). The size is the vector's sizeInBytes in the table's log."},
	[BLT_FORM_NATIVE_VECTOR] = {"it looks like a deletion vector of Delta Lake, in its older form",
								"Read it with bitset_from_roaring(substr(bytes, 13))."},
	[BLT_FORM_DELTA_FILE] =
		{"it looks like a Delta Lake file of deletion vectors",
		 "Read each with bitset_from_roaring64(substr(bytes, start + 9, size - 4)). The start and "
		 "size are the vector's offset and sizeInBytes in the table's log."},
	[BLT_FORM_PUFFIN_FILE] =
		{"it looks like an Iceberg Puffin file, which may hold deletion vectors",
		 "Read each with bitset_from_roaring64(substr(bytes, start + 9, size - 12)). The start and "
		 "size are the blob's offset and length in the file's footer."},
	[BLT_FORM_JAVA_MAP_32] = {JAVA_MAP,
							  "Write it with serializePortable. Read it with "
							  "bitset_from_roaring(substr(bytes, 10)) if you cannot, since all its "
							  "ids have 32 bits."},
	[BLT_FORM_JAVA_MAP] = {JAVA_MAP,
						   "Write it with serializePortable, from a map of unsigned ids."},
	[BLT_FORM_JAVA_TREE] = {"it looks like the form of Java's Roaring64Bitmap",
							"Copy its ids into a Roaring64NavigableMap, and write that with "
							"serializePortable."},
};

StaticAssertDecl(lengthof(roaring_forms) == BLT_FORM_COUNT, "a form lacks its description");

BltOtherForm
blt_describe_roaring_form(BltRoaringForm form)
{
	return roaring_forms[form];
}

/* Any binary form has a byte that is no hex digit among this many at its start. */
#define TELLING_BYTES 8

static bool
is_hex_text(const char *text, size_t size)
{
	if (size < TELLING_BYTES)
		return false;
	for (size_t i = text[1] == 'x' ? 2 : 0; i < TELLING_BYTES; i++)
		if (!isxdigit((unsigned char) text[i]))
			return false;
	return true;
}

/* A Roaring bitmap begins with its cookie, or with a small count in eight bytes. */
static bool
is_base64_text(const char *text, size_t size)
{
	return size >= TELLING_BYTES && (memcmp(text, "Oj", 2) == 0 || memcmp(text, "Oz", 2) == 0 ||
									 memcmp(text + 4, "AAAA", 4) == 0);
}

BltOtherForm
blt_describe_text_as_bytes(const char *bytes, size_t size)
{
	if (is_base64_text(bytes, size))
		return (BltOtherForm){"it looks like text in base64", "Turn it into bytes first."};
	if (is_hex_text(bytes, size))
		return (BltOtherForm){"it looks like text in hex",
							  "Turn it into bytes first. A bytea literal begins with \"\\x\"."};
	return (BltOtherForm){NULL, NULL};
}

/* Looks no further than it must, since the text may have a gigabyte. */
static bool
begins_with_hex(const char *text, size_t least_digits)
{
	size_t digits = 0;

	for (; digits < least_digits; text++)
		if (isxdigit((unsigned char) *text))
			digits++;
		else if (!isspace((unsigned char) *text) || digits < LEAST_FIRST_RUN)
			return false;
	return true;
}

BltOtherForm
blt_describe_bare_hex(const char *text, size_t least_digits)
{
	static const char *const phrase = "it looks like hex, but does not begin with \"\\x\"";
	static const char *const wrong_prefixes[] = {"0x", "x", "\\\\x"};

	Assert(least_digits >= LEAST_FIRST_RUN);

	/* An escape makes one byte of "\x04", and the first byte of a value is its type's number. */
	if (*text > 0 && *text < '\t' && begins_with_hex(text + 1, least_digits))
		return (BltOtherForm){phrase, "Its \"\\x\" was probably read as an escape. Double the "
									  "backslash in the text format of COPY, and in E'...'."};

	text += strspn(text, " \t\n\r\f\v");
	for (size_t i = 0; i < lengthof(wrong_prefixes); i++)
	{
		size_t length = strlen(wrong_prefixes[i]);

		if (pg_strncasecmp(text, wrong_prefixes[i], length) == 0 &&
			begins_with_hex(text + length, least_digits))
			return (BltOtherForm){
				phrase, psprintf("Put \"\\x\" in place of \"%.*s\".", (int) length, text)};
	}

	/* Digits alone may be a number that is too large, but that does not begin with a zero. */
	if (begins_with_hex(text, least_digits) &&
		(*text == '0' || !isdigit((unsigned char) text[0]) || !isdigit((unsigned char) text[1])))
		return (BltOtherForm){phrase, "Put \"\\x\" before the hex digits."};
	return (BltOtherForm){NULL, NULL};
}
