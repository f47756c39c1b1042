/* Adding entries to a run, or removing them, a bounded stretch at a time. */
#ifndef BLT_INDEX_EDIT_H
#define BLT_INDEX_EDIT_H

#include "index/writer.h"

/* An edit stops when it has read about this many entries, or this many leaves. */
#ifdef BLT_INDEX_TINY_PAGES
#define BLT_EDIT_ENTRIES 128
#else
#define BLT_EDIT_ENTRIES 131072
#endif
#define BLT_EDIT_LEAVES 64

typedef enum BltRunEdit
{
	BLT_RUN_ADD,   /* those that it has already stay single */
	BLT_RUN_REMOVE /* those that it lacks are passed over */
} BltRunEdit;

/*
 * Applies the first of these sorted entries, at least one, to the run in the writer's view. Returns
 * how many it has applied.
 */
extern size_t blt_run_edit(BltIndexWriter *writer, int bits, int level, BltRunEdit edit,
						   const BltEntry *changes, size_t count);

/* The same, for a writer with few free pages: it rewrites no more than so many leaves. */
extern size_t blt_run_edit_leaves(BltIndexWriter *writer, int bits, int level, BltRunEdit edit,
								  const BltEntry *changes, size_t count, int leaves);

/* Applies all of the entries, in as many edits as that takes. */
extern void blt_run_edit_all(BltIndexWriter *writer, int bits, int level, BltRunEdit edit,
							 const BltEntry *changes, size_t count);

#endif
