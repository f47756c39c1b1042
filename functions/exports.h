/*
 * The C symbols that the SQL templates in extension/ name for each type. Each is a call of shared
 * code with the type's table of operations.
 */
#ifndef BLT_FUNCTIONS_EXPORTS_H
#define BLT_FUNCTIONS_EXPORTS_H

#include "functions/build.h"
#include "functions/edit.h"
#include "functions/info.h"
#include "functions/io.h"
#include "functions/probe.h"
#include "functions/union.h"
#include "planner/probe_call.h"

#define BLT_EXPORT(type, verb, ...)                                                                \
	PG_FUNCTION_INFO_V1(blt_##type##_##verb);                                                      \
	Datum blt_##type##_##verb(PG_FUNCTION_ARGS)                                                    \
	{                                                                                              \
		return blt_##verb(fcinfo, __VA_ARGS__);                                                    \
	}                                                                                              \
	extern int blt_no_such_variable

/* For value.sql.in, but for blt_<type>_in. Defines blt_<type>_probes, for the planner. */
#define BLT_EXPORT_VALUE(type, reader)                                                             \
	BLT_EXPORT(type, recv, reader);                                                                \
	BLT_EXPORT(type, from_bytea, reader);                                                          \
	BLT_EXPORT(type, contains, reader);                                                            \
	BLT_EXPORT(type, contained, reader);                                                           \
	extern const BltProbeFunctions blt_##type##_probes;                                            \
	const BltProbeFunctions blt_##type##_probes = {reader, blt_##type##_contains,                  \
												   blt_##type##_contained}

/* For value.sql.in and filter.sql.in, from blt_<name>_reader and blt_<name>_type. */
#define BLT_EXPORT_FILTER(name, own_columns)                                                       \
	BLT_EXPORT_VALUE(name, &blt_##name##_reader);                                                  \
	BLT_EXPORT(name, in, &blt_##name##_reader);                                                    \
	BLT_EXPORT(name, contains_each, &blt_##name##_reader);                                         \
	BLT_EXPORT(name, cardinality, &blt_##name##_reader);                                           \
	BLT_EXPORT(name, fpr, &blt_##name##_reader);                                                   \
	BLT_EXPORT(name, info, &blt_##name##_reader, own_columns);                                     \
	BLT_EXPORT(name, agg_step, &blt_##name##_type);                                                \
	BLT_EXPORT(name, agg_combine, &blt_##name##_type);                                             \
	BLT_EXPORT(name, agg_final, &blt_##name##_type);                                               \
	BLT_EXPORT(name, build, &blt_##name##_type)

/* For capacity.sql.in. This and those below are for dynamic filters only. */
#define BLT_EXPORT_CAPACITY(name)                                                                  \
	BLT_EXPORT(name, empty, &blt_##name##_type);                                                   \
	BLT_EXPORT(name, add, &blt_##name##_type);                                                     \
	BLT_EXPORT(name, add_all, &blt_##name##_type)

/* For copies.sql.in. */
#define BLT_EXPORT_COPIES(name)                                                                    \
	BLT_EXPORT(name, remove, &blt_##name##_type);                                                  \
	BLT_EXPORT(name, remove_all, &blt_##name##_type);                                              \
	BLT_EXPORT(name, count, &blt_##name##_type)

/* For union.sql.in. */
#define BLT_EXPORT_UNION(name)                                                                     \
	BLT_EXPORT(name, union, &blt_##name##_type);                                                   \
	BLT_EXPORT(name, union_step, &blt_##name##_type);                                              \
	BLT_EXPORT(name, union_final, &blt_##name##_type)

#endif
