/* Names the form that refused input seems to be in, and says how to read that form. */
#ifndef BLT_FUNCTIONS_OTHER_FORMS_H
#define BLT_FUNCTIONS_OTHER_FORMS_H

#include "core/bitset/roaring.h"

typedef struct BltOtherForm
{
	const char *phrase; /* NULL if the input is in no form that we know */
	const char *hint;
} BltOtherForm;

extern BltOtherForm blt_describe_roaring_form(BltRoaringForm form);

/* Describes bytes that are themselves text, in hex or base64. */
extern BltOtherForm blt_describe_text_as_bytes(const char *bytes, size_t size);

/* Describes text that is at least so many hex digits, with no "\x" before them or a mangled one. */
extern BltOtherForm blt_describe_bare_hex(const char *text, size_t least_digits);

#endif
