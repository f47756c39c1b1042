/*
 * The C symbols that the SQL templates in extension/ name for each type. Each is a call of shared
 * code with the type's table of operations.
 */
#ifndef BLT_EXPORTS_H
#define BLT_EXPORTS_H

#include "pg/io.h"
#include "pg/probe.h"

#define BLT_EXPORT(type, verb, table)                                                              \
	PG_FUNCTION_INFO_V1(blt_##type##_##verb);                                                      \
	Datum blt_##type##_##verb(PG_FUNCTION_ARGS)                                                    \
	{                                                                                              \
		return blt_##verb(fcinfo, table);                                                          \
	}                                                                                              \
	extern int blt_no_such_variable

/* For value.sql.in, but for blt_<type>_in. Defines blt_<type>_probes, for the planner. */
#define BLT_EXPORT_VALUE(type, reader)                                                             \
	BLT_EXPORT(type, recv, reader);                                                                \
	BLT_EXPORT(type, from_bytea, reader);                                                          \
	BLT_EXPORT(type, contains, reader);                                                            \
	BLT_EXPORT(type, contained, reader);                                                           \
	const BltProbeFunctions blt_##type##_probes = {reader, blt_##type##_contains,                  \
												   blt_##type##_contained}

#endif
