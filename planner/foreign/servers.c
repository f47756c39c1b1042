/* Defines the setting that names foreign servers, and reads their entries in the catalog. */
#include "postgres.h"

#include "planner/foreign/servers.h"

#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "planner/runtime/settings.h"

#define DEFAULT_FETCH_SIZE 100

static char *server_names;

static bool
check_names(char **value, void **extra, GucSource source)
{
	char *copy = pstrdup(*value);
	List *names;
	const bool is_list = SplitGUCList(copy, ',', &names);

	if (!is_list)
		GUC_check_errdetail("Separate the names of servers with commas, and put a name that has "
							"spaces in double quotes.");
	list_free(names);
	pfree(copy);
	return is_list;
}

static void
assign_names(const char *value, void *extra)
{
	if (server_names != NULL && strcmp(value, server_names) != 0)
		blt_invalidate_for_settings();
}

void
blt_define_server_setting(void)
{
	DefineCustomStringVariable("bloomtype.runtime_filter_servers",
							   "Sets the foreign servers to which runtime filters may be sent.",
							   "This is a list of names, or * for all.", &server_names, "",
							   PGC_USERSET, GUC_LIST_INPUT | GUC_EXPLAIN, check_names, assign_names,
							   NULL);
}

/*
 * SET takes the double quotes off a name. So a name with capitals stands for the server that is
 * spelt so if there is one, and is otherwise folded to lower case as in SQL.
 */
static bool
is_named(const ForeignServer *server)
{
	List *as_written;
	List *folded;
	ListCell *one;
	ListCell *other;

	if (!SplitGUCList(pstrdup(server_names), ',', &as_written) ||
		!SplitIdentifierString(pstrdup(server_names), ',', &folded))
		return false;
	forboth (one, as_written, other, folded)
		if (strcmp(lfirst(one), "*") == 0 || strcmp(lfirst(one), server->servername) == 0 ||
			(strcmp(lfirst(other), server->servername) == 0 &&
			 !OidIsValid(get_foreign_server_oid(lfirst(one), true))))
			return true;
	return false;
}

bool
blt_may_send_to(Oid server_id)
{
	const ForeignServer *server;
	const char *handler;

	if (server_names[0] == '\0')
		return false;
	server = GetForeignServer(server_id);
	handler = get_func_name(GetForeignDataWrapper(server->fdwid)->fdwhandler);
	return handler != NULL && strcmp(handler, "postgres_fdw_handler") == 0 && is_named(server);
}

int
blt_fetch_size(Oid table_id)
{
	const ForeignTable *table = GetForeignTable(table_id);
	int size = DEFAULT_FETCH_SIZE;
	ListCell *cell;

	foreach (cell, list_concat(GetForeignServer(table->serverid)->options, table->options))
		if (strcmp(lfirst_node(DefElem, cell)->defname, "fetch_size") == 0)
			parse_int(defGetString(lfirst(cell)), &size, 0, NULL);
	return size;
}
