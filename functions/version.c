/* bloomtype_version(), which is also how a role that may not LOAD gets the library loaded. */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"

PG_FUNCTION_INFO_V1(blt_version);
Datum
blt_version(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text("0.3.0"));
}
