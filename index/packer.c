/* The packer writes a run's new pages. It fills leaves to the brim, since none is ever added to. */
#include "postgres.h"

#include "index/packer.h"

#include "index/tree.h"

StaticAssertDecl(BLT_LEAF_ROOM >= BLT_LEAF_MIN_ROOM, "a leaf holds at least one entry");

/* Entries wait until there are this many, so that few are planned for twice. */
#define PACK_THRESHOLD BLT_LEAF_MAX_ENTRIES

void
blt_downlinks_append(BltDownlinks *list, const BltDownlink *items, size_t count)
{
	if (count == 0)
		return;
	if (list->count + count > list->room)
	{
		list->room = 2 * (list->count + count);
		list->items = list->items == NULL
						  ? palloc(list->room * sizeof(BltDownlink))
						  : repalloc_huge(list->items, list->room * sizeof(BltDownlink));
	}
	memcpy(list->items + list->count, items, count * sizeof(BltDownlink));
	list->count += count;
}

void
blt_packer_init(BltPacker *packer, BltIndexWriter *writer, const BltRun *run)
{
	*packer =
		(BltPacker){.writer = writer, .run = run, .room = PACK_THRESHOLD + PACK_THRESHOLD / 2};
	packer->entries = palloc(packer->room * sizeof(BltEntry));
}

BltEntry *
blt_packer_reserve(BltPacker *packer, size_t count)
{
	if (packer->count + count > packer->room)
	{
		packer->room = packer->count + count;
		packer->entries = repalloc(packer->entries, packer->room * sizeof(BltEntry));
	}
	return packer->entries + packer->count;
}

/* Encodes the waiting entries. With "only_full", those that would not fill a leaf go on waiting. */
static void
write_leaves(BltPacker *packer, bool only_full)
{
	size_t done = 0;

	while (done < packer->count)
	{
		const BltEntry *entries = packer->entries + done;
		BltLeafShape shape = blt_leaf_plan(entries, packer->count - done, BLT_LEAF_ROOM);
		uint8 body[BLT_LEAF_ROOM];
		BltDownlink downlink;

		if (only_full && done + shape.count == packer->count && shape.count < BLT_LEAF_MAX_ENTRIES)
			break;
		blt_leaf_encode(&shape, entries, body);
		downlink = blt_downlink(entries[0], blt_index_writer_add_page(packer->writer,
																	  blt_tree_role(packer->run, 0),
																	  body, blt_leaf_size(&shape)));
		blt_downlinks_append(&packer->leaves, &downlink, 1);
		done += shape.count;
	}
	packer->packed += done;
	packer->count -= done;
	memmove(packer->entries, packer->entries + done, packer->count * sizeof(BltEntry));
}

void
blt_packer_advance(BltPacker *packer, size_t count)
{
	Assert(packer->count + count <= packer->room);
	packer->count += count;
	if (packer->count >= PACK_THRESHOLD)
		write_leaves(packer, true);
}

void
blt_packer_flush(BltPacker *packer)
{
	if (packer->count > 0)
		write_leaves(packer, false);
}

BltDownlinks
blt_pack_directory(BltIndexWriter *writer, const BltRun *run, int height, BltDownlinks children)
{
	BltDownlinks pages = {0};
	size_t done = 0;

	/* The children are spread evenly, so that one too many does not leave a page of one. */
	for (size_t left = (children.count + BLT_FANOUT - 1) / BLT_FANOUT; left > 0; left--)
	{
		size_t count = (children.count - done) / left;
		BltDownlink downlink = children.items[done];

		downlink.block = blt_index_writer_add_page(
			writer, blt_tree_role(run, height), children.items + done, count * sizeof(BltDownlink));
		blt_downlinks_append(&pages, &downlink, 1);
		done += count;
	}
	return pages;
}

void
blt_pack_root(BltIndexWriter *writer, BltRun *run, int height, BltDownlinks pages)
{
	while (pages.count > 1)
		pages = blt_pack_directory(writer, run, ++height, pages);
	if (height > BLT_MAX_HEIGHT)
		elog(ERROR, "a run of index \"%s\" is too high",
			 RelationGetRelationName(writer->view.index));
	run->root = pages.count > 0 ? pages.items[0].block : InvalidBlockNumber;
	run->height = pages.count > 0 ? height : 0;
}
