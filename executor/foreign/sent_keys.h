/*
 * A runtime filter's keys in the forms that another server can take: a list, a range, and a bloom
 * value. Each is the text of a parameter, and is made once for all of the filter's foreign scans.
 */
#ifndef BLT_FOREIGN_SENT_KEYS_H
#define BLT_FOREIGN_SENT_KEYS_H

#include "executor/runtime/row_key.h"
#include "filter/key_filter.h"

typedef struct BltSentKeys BltSentKeys;

/* The filter has one column, and sent placements. All that is made for them stays within "limit".
 */
extern BltSentKeys *blt_sent_keys_begin(const BltRuntimeFilter *filter, const BltRowKey *key,
										size_t limit, EState *executor);
extern void blt_sent_keys_add(BltSentKeys *sent, ExprContext *context, TupleTableSlot *row);

/* Forgets the keys, and frees every text. */
extern void blt_sent_keys_reset(BltSentKeys *sent);

/* Returns a number that differs for each set of keys. */
extern uint64 blt_sent_keys_version(const BltSentKeys *sent);

/*
 * These are for a filter that is ready, and "keys" are its own. Each gives NULL where the text
 * would be too long, or another server might refuse it. The first also counts the keys in the list.
 */
extern const char *blt_sent_list(BltSentKeys *sent, const BltKeyFilter *keys, Oid type, int *count);
extern const char *blt_sent_bound(BltSentKeys *sent, const BltKeyFilter *keys, Oid type,
								  bool is_greatest);
extern const char *blt_sent_bloom(BltSentKeys *sent, Oid output_function);

/* Does a value of a foreign column lie within the range of the keys? */
extern bool blt_sent_range_has(const BltSentKeys *sent, const BltKeyFilter *keys,
							   const BltJoinKey *column, Datum value);

#endif
