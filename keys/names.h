/* The names of key families, as messages and T_info show them. */
#ifndef BLT_KEYS_NAMES_H
#define BLT_KEYS_NAMES_H

#include "core/family.h"

extern const char *blt_kind_name(BltKind kind);

/* As in "number" or "row(number, text)". */
extern const char *blt_family_name(const BltFamily *family);

#endif
