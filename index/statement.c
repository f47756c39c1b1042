/*
 * Before PostgreSQL 17 an index is not told when inserts end, and an executor hook would miss COPY,
 * logical replication and other extensions. But each of them makes an EState, and frees it just
 * after it closes its indexes. So a statement is taken to be the life of an EState's memory.
 */
#include "postgres.h"

#include "index/statement.h"

#include "nodes/memnodes.h"

/* This lives in the EState's memory. */
typedef struct Statement
{
	MemoryContextCallback callback;
	void (*on_end)(dlist_head *list);
	dlist_head list;
} Statement;

static void
end_statement(void *argument)
{
	Statement *statement = argument;

	statement->on_end(&statement->list);
}

/* CreateExecutorState gives the context this name. */
static bool
belongs_to_estate(MemoryContext context)
{
	return strcmp(context->name, "ExecutorState") == 0;
}

/*
 * The executor opens indexes in its EState's context. The others open them in the context in which
 * they made their EState. The newest child comes first, and is that of the innermost statement.
 */
static MemoryContext
find_estate_context(MemoryContext context)
{
	if (belongs_to_estate(context))
		return context;
	for (MemoryContext child = context->firstchild; child != NULL; child = child->nextchild)
		if (belongs_to_estate(child))
			return child;
	return NULL;
}

dlist_head *
blt_statement_list(MemoryContext context, void (*on_end)(dlist_head *list))
{
	Statement *statement;

	context = find_estate_context(context);
	if (context == NULL)
		return NULL;
	for (MemoryContextCallback *known = context->reset_cbs; known != NULL; known = known->next)
		if (known->func == end_statement && ((Statement *) known->arg)->on_end == on_end)
			return &((Statement *) known->arg)->list;

	statement = MemoryContextAlloc(context, sizeof(Statement));
	statement->callback = (MemoryContextCallback){.func = end_statement, .arg = statement};
	statement->on_end = on_end;
	dlist_init(&statement->list);
	MemoryContextRegisterResetCallback(context, &statement->callback);
	return &statement->list;
}
