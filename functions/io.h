/* The outside forms: text, binary and bytea. */
#ifndef BLT_FUNCTIONS_IO_H
#define BLT_FUNCTIONS_IO_H

#include "fmgr.h"

#include "core/value.h"

/* Is the text in the \x form, after any white space? */
extern bool blt_is_hex_form(const char *text);

extern Datum blt_in(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_recv(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_from_bytea(FunctionCallInfo fcinfo, const BltReader *reader);

#endif
