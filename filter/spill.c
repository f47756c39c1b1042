/*
 * Hash aggregation looks at its memory only when a new group arrives, and never evicts a group.
 * States that grow afterwards would escape work_mem. So once the memory is used up, a group writes
 * its further inputs here, and reads them back when its turn comes to give a result.
 */
#include "postgres.h"

#include "filter/spill.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/buffile.h"

struct BltSpillFile
{
	ExprContext *groups;
	BufFile *file;
	BltSpillLink end;
};

BltSpillFile *
blt_spill_file(AggState *node, MemoryContext context)
{
	BltSpillFile *spill = MemoryContextAlloc(context, sizeof(BltSpillFile));

	*spill = (BltSpillFile){.groups = node->hashcontext};
	return spill;
}

bool
blt_out_of_hash_memory(MemoryContext context)
{
	return MemoryContextMemAllocated(context, false) > get_hash_memory_limit();
}

static void
close_file(Datum argument)
{
	BltSpillFile *spill = (BltSpillFile *) DatumGetPointer(argument);

	BufFileClose(spill->file);
	*spill = (BltSpillFile){.groups = spill->groups};
}

static void
seek(BltSpillFile *spill, const BltSpillLink *link)
{
	if (BufFileSeek(spill->file, link->segment, link->offset, SEEK_SET) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not seek in an aggregate's temporary file"));
}

void
blt_spill_write(BltSpillFile *spill, BltSpillLink *last, const void *bytes, size_t size)
{
	MemoryContext caller = MemoryContextSwitchTo(spill->groups->ecxt_per_tuple_memory);

	Assert(size > 0 && size <= PG_UINT32_MAX);
	if (spill->file == NULL)
	{
		spill->file = BufFileCreateTemp(false);
		RegisterExprContextCallback(spill->groups, close_file, PointerGetDatum(spill));
	}
	seek(spill, &spill->end);
	BufFileWrite(spill->file, last, sizeof(*last));
	BufFileWrite(spill->file, unconstify(void *, bytes), size);
	*last = (BltSpillLink){spill->end.offset, spill->end.segment, size};
	BufFileTell(spill->file, &spill->end.segment, &spill->end.offset);
	MemoryContextSwitchTo(caller);
}

void *
blt_spill_read(BltSpillFile *spill, BltSpillLink *link)
{
	size_t size = link->size;
	void *bytes = palloc(size);

	CHECK_FOR_INTERRUPTS();
	seek(spill, link);
	if (BufFileRead(spill->file, link, sizeof(*link)) != sizeof(*link) ||
		BufFileRead(spill->file, bytes, size) != size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read from an aggregate's temporary file"));
	return bytes;
}
