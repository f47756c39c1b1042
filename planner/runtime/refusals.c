/* Keeps the notes on one statement in a hash table, by what each is about. */
#include "postgres.h"

#include "planner/runtime/refusals.h"

#include "parser/parsetree.h"
#include "utils/hsearch.h"

/*
 * A note is about a join, about a node below a join, or about a table. A table is known by its
 * eref, which a plan shares with its query.
 */
typedef struct Subject
{
	const void *join_or_table;
	const Plan *node;
	intptr_t is_descent; /* as wide as a pointer, so that the key has no padding */
} Subject;

typedef struct Note
{
	Subject subject;
	BltReason reason;
	const Plan *position;
} Note;

struct BltRefusals
{
	HTAB *notes;
	const Join *join;
};

bool blt_trace_runtime_filters = false;
BltRefusals *blt_refusals;

BltRefusals *
blt_begin_refusals(void)
{
	BltRefusals *outer = blt_refusals;
	BltRefusals *own = NULL;

	if (blt_trace_runtime_filters)
	{
		HASHCTL shape = {
			.keysize = sizeof(Subject), .entrysize = sizeof(Note), .hcxt = CurrentMemoryContext};

		own = palloc0(sizeof(BltRefusals));
		own->notes =
			hash_create("bloomtype refusals", 16, &shape, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	}
	blt_refusals = own;
	return outer;
}

/* Returns the subject's note, which is made with no reason if there is none yet. */
static Note *
note_on(Subject subject)
{
	bool exists;
	Note *note = hash_search(blt_refusals->notes, &subject, HASH_ENTER, &exists);

	if (!exists)
		*note = (Note){subject, BLT_NO_REASON, NULL};
	return note;
}

static bool
note_first(Subject subject, BltReason reason, const Plan *position)
{
	if (blt_refusals != NULL && note_on(subject)->reason == BLT_NO_REASON)
		*note_on(subject) = (Note){subject, reason, position};
	return false;
}

bool
blt_refuse_join(const Join *join, BltReason reason)
{
	return note_first((Subject){join}, reason, NULL);
}

bool
blt_refuse_after_all(const Join *join, BltReason reason)
{
	if (blt_refusals != NULL)
		*note_on((Subject){join}) = (Note){{join}, reason, NULL};
	return false;
}

bool
blt_refuse_position(const Join *join, const Plan *node, BltReason reason)
{
	return note_first((Subject){join}, reason, node);
}

void
blt_note_join(const Join *join)
{
	if (blt_refusals != NULL)
		blt_refusals->join = join;
}

bool
blt_refuse_descent(const Plan *node, BltReason reason)
{
	return blt_refusals != NULL &&
		   note_first((Subject){blt_refusals->join, node, true}, reason, NULL);
}

bool
blt_refuse_offer(PlannerInfo *root, const RelOptInfo *table, BltReason reason)
{
	if (blt_refusals == NULL)
		return false;
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (table == NULL || table->relid == (Index) i)
		{
			Note *note = note_on((Subject){planner_rt_fetch(i, root)->eref});

			note->reason = Max(note->reason, reason);
		}
	return false;
}

BltReason
blt_reason_of_join(const Join *join, const Plan **node)
{
	const Note *note = note_on((Subject){join});

	*node = note->position;
	return note->reason;
}

BltReason
blt_reason_of_descent(const Join *join, const Plan *node)
{
	BltReason reason = note_on((Subject){join, node, true})->reason;

	if (reason == BLT_NO_REASON)
		reason = note_on((Subject){join, NULL, true})->reason;
	return reason;
}

BltReason
blt_reason_of_offer(const RangeTblEntry *table)
{
	return note_on((Subject){table->eref})->reason;
}
