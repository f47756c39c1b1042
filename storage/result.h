/* Building a value in server memory: the buffer that core/ fills, and the Datum it becomes. */
#ifndef BLT_STORAGE_RESULT_H
#define BLT_STORAGE_RESULT_H

#include "core/value.h"

typedef struct BltResult
{
	BltBuffer body; /* first, so that a pointer to it is a pointer to the result */
	const BltReader *reader;
	char *varlena; /* the allocation: length word, common header, body */
} BltResult;

/* Starts an empty body in the current memory context, where it stays as it grows. */
extern void blt_result_init(BltResult *result, const BltReader *reader, const BltFamily *family);

/* Starts with a copy of the body of a value in memory. */
extern void blt_result_copy(BltResult *result, const BltReader *reader, const BltFamily *family,
							const BltValue *value);

/* Starts with a copy of the body of a Datum, however that is stored. */
extern void blt_result_open(BltResult *result, const BltReader *reader, const BltFamily *family,
							Datum datum);

#define BLT_SHARD_HINT "Split the keys over several filters with bloom_shard."

/* Raises 54000 for a value whose outside form would have this many bytes. */
extern void blt_refuse_size(const BltReader *reader, uint64 bytes, const char *hint)
	__attribute__((noreturn));

/* Raises 54000 for a status that says a limit was passed; returns for BLT_OK. */
extern void blt_result_check(const BltResult *result, BltStatus status, const char *hint);

/* The body as it stands, good until it next changes. */
extern BltValue blt_result_view(const BltResult *result);

/* The finished value. It is the result's own memory, not a copy. */
extern Datum blt_result_datum(BltResult *result);

#endif
