/*
 * The parser of a set written as a list. White space may stand between any two parts.
 *
 *     list   = [ bounds ] "{" [ item { "," item } ] "}" | range
 *     bounds = "[" [ integer ":" ] integer "]" "="
 *     item   = range | '"' range '"' | "'" range "'" | "NULL"
 *     range  = integer [ ".." integer ]
 *
 * The bounds are those of an array's text, and must span as many items as there are.
 *
 * Three digits that begin with 0, straight after a comma, are taken for a group of thousands and
 * refused, unless the list's first number is padded with zeros too.
 */
#ifndef BLT_BITSET_LIST_H
#define BLT_BITSET_LIST_H

#include "core/host.h"

typedef enum BltListFaultKind
{
	BLT_LIST_MALFORMED,
	BLT_LIST_OUT_OF_RANGE, /* a number is well formed, but too large */
	BLT_LIST_THOUSANDS	   /* a number seems to have thousands separators */
} BltListFaultKind;

typedef struct BltListFault
{
	const char *sentence; /* NULL if the list is sound */
	size_t offset;		  /* of the byte that it is about; only ASCII comes before */
	BltListFaultKind kind;
} BltListFault;

/* Takes each item in turn, with low <= high. A single number is a range of one. */
typedef void (*BltRangeSink)(void *context, int64_t low, int64_t high);

/* The text ends with a zero byte. Items before a fault have been given to the sink. */
extern BltListFault blt_parse_list(const char *text, BltRangeSink sink, void *context);

#endif
