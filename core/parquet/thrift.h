/* Reading Thrift's compact protocol: enough to pick fields out of a struct and skip the others. */
#ifndef BLT_PARQUET_THRIFT_H
#define BLT_PARQUET_THRIFT_H

#include "core/bytes.h"

/* The protocol's own numbers. */
typedef enum BltThriftType
{
	BLT_THRIFT_TRUE = 1,
	BLT_THRIFT_FALSE = 2,
	BLT_THRIFT_I8 = 3,
	BLT_THRIFT_I16 = 4,
	BLT_THRIFT_I32 = 5,
	BLT_THRIFT_I64 = 6,
	BLT_THRIFT_DOUBLE = 7,
	BLT_THRIFT_BINARY = 8,
	BLT_THRIFT_LIST = 9,
	BLT_THRIFT_SET = 10,
	BLT_THRIFT_MAP = 11,
	BLT_THRIFT_STRUCT = 12,
	BLT_THRIFT_UUID = 13
} BltThriftType;

/* Bounds the stack that skipping takes. Thrift's own libraries stop at the same depth. */
#define BLT_THRIFT_MAX_DEPTH 64

/*
 * A place in the input. The first fault sticks: after it, reads give zero and every struct is at
 * its end, so that a caller need check only once, when it is done.
 */
typedef struct BltThrift
{
	const uint8_t *at;
	size_t left;
	const char *fault; /* what is wrong, as a phrase, or NULL */
} BltThrift;

typedef struct BltThriftField
{
	int32_t id;
	BltThriftType type;
} BltThriftField;

/* Records the fault, unless there is one already. */
extern void blt_thrift_fail(BltThrift *input, const char *phrase);

/*
 * Reads a field's header; false at the end of the struct. Ids are relative, so "field" starts as
 * zeroes and is passed unchanged to each call. The caller then reads or skips the field's value.
 */
extern bool blt_thrift_next_field(BltThrift *input, BltThriftField *field);

extern int32_t blt_thrift_read_i32(BltThrift *input);

/* Skips the value of a field, with all that it contains. */
extern void blt_thrift_skip_field(BltThrift *input, const BltThriftField *field);

#endif
