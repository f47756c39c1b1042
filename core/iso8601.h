/* Recognises the spellings of dates and times whose meaning no server setting can change. */
#ifndef BLT_ISO8601_H
#define BLT_ISO8601_H

#include "core/bytes.h"

typedef struct BltIsoForm
{
	bool valid;
	bool absolute;	/* it has an offset or a Z, or is an infinity */
	size_t zulu_at; /* where its Z is, or zero */
} BltIsoForm;

/*
 * Checks the form alone, not the range of each field: a date, then perhaps a time, then perhaps
 * an offset. Also takes what PostgreSQL prints in its ISO style: " BC", and the infinities.
 */
extern BltIsoForm blt_iso8601_form(const char *text, size_t length);

#endif
