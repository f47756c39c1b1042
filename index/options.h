/* The options of CREATE INDEX ... WITH. */
#ifndef BLT_INDEX_OPTIONS_H
#define BLT_INDEX_OPTIONS_H

#include "utils/relcache.h"

/* Declares the options to the server. Call it once. */
extern void blt_index_options_init(void);

/* The access method's amoptions. */
extern bytea *blt_index_parse_options(Datum options, bool validate);

/* Returns the option "bits", or 0 if it is not set. */
extern int blt_index_bits_option(Relation index);

/* Returns the option "each_column", which is on unless it is set. */
extern bool blt_index_each_column_option(Relation index);

#endif
