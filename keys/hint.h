/* What to write instead of a key that was refused. */
#ifndef BLT_KEYS_HINT_H
#define BLT_KEYS_HINT_H

#include "core/family.h"

/* For a type, not a domain, that has no family. */
extern const char *blt_hint_for_type(Oid type);

/* For text under a nondeterministic collation. */
extern const char *blt_hint_for_collation(void);

/* For a key that cannot be read as the filter's family. */
extern const char *blt_hint_for_mismatch(const BltFamily *key, const BltFamily *filter);

#endif
