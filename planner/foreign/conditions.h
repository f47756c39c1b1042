/*
 * Writes the conditions that stand for a runtime filter in a foreign scan's SQL. It writes none
 * that the other server could refuse, or judge more strictly than the join does.
 */
#ifndef BLT_FOREIGN_CONDITIONS_H
#define BLT_FOREIGN_CONDITIONS_H

#include "executor/runtime/filter.h"

/* The extension's own objects in this database. All are InvalidOid if it has not been created. */
typedef struct BltBloomObjects
{
	Oid type;
	Oid output;
	Oid contains; /* the operator @> */
} BltBloomObjects;

extern BltBloomObjects blt_find_bloom_objects(void);

/*
 * Sets the type and the forms in which a key may be sent, so far as the key decides. The key is one
 * column of a foreign table.
 */
extern void blt_find_sent_forms(const BltKey *key, const BltBloomObjects *bloom,
								BltSending *sending);

/*
 * Returns the conditions for a list and a range on that column, which "table" is the range table
 * index of.
 */
extern List *blt_sent_conditions(const BltKey *key, Index table, const BltSending *sending);

/* Returns the condition for a Bloom filter, which names the extension's type and operator. */
extern Expr *blt_sent_probe(const BltKey *key, Index table, const BltBloomObjects *bloom,
							const BltSending *sending);

#endif
