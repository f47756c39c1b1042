/* The one conversion of keys: text is read as a literal of the filter's family. */
#ifndef BLT_KEYS_LITERAL_H
#define BLT_KEYS_LITERAL_H

#include "core/family.h"

/* No setting changes the result. The kind is one that blt_can_read_as allows for text. */
extern Datum blt_read_literal(const char *text, BltKind kind, Oid *type);

#endif
