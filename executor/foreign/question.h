/* Runs a query of our own on the server of a foreign scan. */
#ifndef BLT_FOREIGN_QUESTION_H
#define BLT_FOREIGN_QUESTION_H

#include "nodes/execnodes.h"

/* Returns the rows, each as a list of strings. None may have a NULL. */
extern List *blt_ask(const ForeignScanState *about, char *sql, AttrNumber width);

/*
 * Does the same, but returns NIL if the other server refuses the query, and then leaves the
 * transaction there as it was. This takes a subtransaction, so it cannot be in parallel mode.
 */
extern List *blt_ask_if_allowed(const ForeignScanState *about, char *sql, AttrNumber width);

#endif
