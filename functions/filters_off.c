/* A setting that is on by default does nothing in a session that has not loaded the library. */
#include "postgres.h"

#include "functions/filters_off.h"

#include "tcop/tcopprot.h"
#include "utils/guc.h"

#include "planner/runtime/settings.h"

static bool was_loaded_by_statement;

void
blt_note_how_loaded(void)
{
	was_loaded_by_statement = debug_query_string != NULL;
}

void
blt_say_if_filters_are_off(const char *detail)
{
	if (!blt_enable_runtime_filters)
		ereport(NOTICE, errmsg("runtime filters are off in this session"), errdetail("%s", detail),
				errhint("SET bloomtype.enable_runtime_filters = on turns them on."));
	else if (was_loaded_by_statement &&
			 strcmp(GetConfigOptionResetString("bloomtype.enable_runtime_filters"), "on") == 0)
		ereport(NOTICE, errmsg("runtime filters are off in new sessions"),
				errdetail("bloomtype.enable_runtime_filters is on, but does nothing until a "
						  "session loads the library, as this one has."),
				errhint("Add bloomtype to session_preload_libraries or shared_preload_libraries."));
}
