/* Writing a run from groups that are in memory or in other runs. */
#ifndef BLT_SLICED_RUN_WRITER_H
#define BLT_SLICED_RUN_WRITER_H

#include "lib/stringinfo.h"

#include "core/sliced/group.h"
#include "sliced/meta.h"

/*
 * No group is written wider. A slice of this width takes half a page. It is no power of two, since
 * the slices of a stripe would then compete for a few sets of the CPU's cache.
 */
#define BLT_WIDEST_GROUP 32000

/* A group whose live columns are to go into a run. */
typedef struct BltRunInput
{
	BltGroup group;
	uint32 live;
	const uint64 *tids; /* one for each column; or NULL, for the group's own */

	const uint8 *matrix; /* NULL if it is at this offset of a stream */
	BltStreamReader *reader;
	uint64 offset;
} BltRunInput;

typedef struct BltRunInputs
{
	BltRunInput *items;
	size_t count;
	size_t room;
} BltRunInputs;

/* Adds an input, unless all its columns are dead. It counts the live ones. */
extern void blt_add_input(BltRunInputs *inputs, BltRunInput input);

/* Adds an input for each record in these bytes, which stay in place. Fails if one is unsound. */
extern bool blt_add_records(BltRunInputs *inputs, const void *bytes, size_t size);

/* Brings together the inputs that can share a group, and returns the size of their run. */
extern uint64 blt_sort_inputs(BltRunInputs *inputs);

typedef struct BltRunWriter
{
	Relation index;
	BltSlicedRun run;
	bool is_paced; /* by VACUUM's cost limit, for which the caller must hold no lock */

	uint64 written;
	StringInfoData unwritten;
	StringInfoData tids;
	StringInfoData directory;
} BltRunWriter;

/* The stream must be large enough, and gives up the pages that it does not need. */
extern void blt_run_writer_begin(BltRunWriter *writer, Relation index, const BltStream *stream);

/* Writes sorted inputs. If the reader of one fails, the run must not be listed. */
extern void blt_run_writer_add(BltRunWriter *writer, const BltRunInputs *inputs);

/* Completes writer->run, all but "oldest". */
extern void blt_run_writer_end(BltRunWriter *writer);

#endif
