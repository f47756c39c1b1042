/* Operator classes: how one has a column hashed, and whether it is well formed. */
#ifndef BLT_INDEX_CLASSES_H
#define BLT_INDEX_CLASSES_H

#include "access/stratnum.h"
#include "catalog/pg_index.h"
#include "nodes/pg_list.h"

#include "keys/index_hash.h"

/* The strategy numbers of the operator classes. */
#define BLT_STRATEGY_EQUAL 1
#define BLT_STRATEGY_OVERLAPS 2
#define BLT_STRATEGY_CONTAINS 3

/* The number of the one support function, an extended hash function, which a class need not have.
 */
#define BLT_HASH_PROCEDURE 1

/* A scalar has one entry. The other kinds have one for each of their elements. */
typedef enum BltColumnKind
{
	BLT_COLUMN_SCALAR,
	BLT_COLUMN_ARRAY,
	BLT_COLUMN_JSONB
} BltColumnKind;

/* How one column of an index is hashed. */
typedef struct BltIndexColumn
{
	BltColumnKind kind;
	bool has_support_function;
	BltIndexHasher hasher; /* of a scalar, or of an array's elements */
} BltIndexColumn;

/*
 * Tells whether PostgreSQL has an extended hash function for the type that a stored index can rely
 * on. A composite type's hashes change when it gains a field, and no index is rebuilt for that.
 */
extern bool blt_has_lasting_hash(Oid declared);

/* Tells whether the entries of such a column can answer an operator of this strategy. */
extern bool blt_serves_strategy(BltColumnKind kind, StrategyNumber strategy);

/*
 * Works out how a column of this type, collation and operator class is hashed, or raises an error
 * with a hint if it cannot be. Columns count from 0. If the class has a support function, the
 * caller must put that in the hasher.
 */
extern BltIndexColumn blt_resolve_column(const FormData_pg_index *index, int column, Oid declared,
										 Oid collation, Oid family, Oid class_type);

/* Makes a scalar column's hasher take another type of its family, in the current memory context. */
extern void blt_hash_as_type(BltIndexColumn *column, Oid family, Oid type);

/* Returns a column's name for a hint, or "x" for an expression. */
extern const char *blt_name_in_hint(const FormData_pg_index *index, int column);

/*
 * Tells whether each class of the family has an equality for exactly its own type. The server needs
 * that of a unique index, and of one in which a subscriber seeks its rows.
 */
extern bool blt_family_has_equality(Oid family);

/* The access method's amvalidate and amadjustmembers. */
extern bool blt_validate_class(Oid class);
extern void blt_check_new_members(Oid family, Oid class, List *operators, List *functions);

#endif
