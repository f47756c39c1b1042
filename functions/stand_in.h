/* The bloomtype index that could stand in for a B-tree or hash index, and what it would not do. */
#ifndef BLT_STAND_IN_H
#define BLT_STAND_IN_H

#include "utils/relcache.h"

typedef struct BltStandIn
{
	bool each_column; /* it has several columns, and an entry for each beside the whole key's */
	char *statement;
	char *gives_up;
} BltStandIn;

/*
 * Returns false unless a bloomtype index can take this index's keys and keep them as unique, or if
 * the table has such an index already. The caller has locked the table.
 */
extern bool blt_find_stand_in(Relation table, Relation index, BltStandIn *stand_in);

#endif
