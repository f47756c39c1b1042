/* What differs between PostgreSQL's versions in defining settings. */
#ifndef BLT_COMPAT_SETTINGS_H
#define BLT_COMPAT_SETTINGS_H

#include "utils/guc.h"

#if PG_VERSION_NUM < 150000
/* This server only warns of unknown settings with the prefix, and does not refuse later ones. */
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

#endif
