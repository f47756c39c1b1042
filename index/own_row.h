/* Tells from a row's header what the server does not tell an index about a new row. */
#ifndef BLT_INDEX_OWN_ROW_H
#define BLT_INDEX_OWN_ROW_H

#include "storage/itemptr.h"
#include "utils/relcache.h"

/* Tells whether this transaction is known to have inserted the row, and has not taken it back. */
extern bool blt_is_own_row(Relation table, ItemPointer tid);

/* Tells whether a row that is being inserted may be a speculative insertion of ON CONFLICT. */
extern bool blt_may_be_speculative(Relation table, ItemPointer tid);

#endif
