/*
 * The parser of a set written as a list. White space may stand between any two parts.
 *
 *     list  = "{" [ item { "," item } ] "}" | range
 *     item  = range | '"' range '"' | "'" range "'" | "NULL"
 *     range = integer [ ".." integer ]
 */
#ifndef BLT_BITSET_LIST_H
#define BLT_BITSET_LIST_H

#include "core/host.h"

typedef struct BltListFault
{
	const char *sentence; /* NULL if the list is sound */
	size_t offset;		  /* of the byte that it is about; only ASCII comes before */
	bool out_of_range;	  /* a number is well formed, but too large */
} BltListFault;

/* Takes each item in turn, with low <= high. A single number is a range of one. */
typedef void (*BltRangeSink)(void *context, int64_t low, int64_t high);

/* The text ends with a zero byte. Items before a fault have been given to the sink. */
extern BltListFault blt_parse_list(const char *text, BltRangeSink sink, void *context);

#endif
