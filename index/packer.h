/* Writing new pages for a run: sorted entries into leaves, and downlinks into directory pages. */
#ifndef BLT_INDEX_PACKER_H
#define BLT_INDEX_PACKER_H

#include "index/writer.h"

/* A list of downlinks that grows as needed. All zeros is an empty one. */
typedef struct BltDownlinks
{
	BltDownlink *items;
	size_t count;
	size_t room;
} BltDownlinks;

extern void blt_downlinks_append(BltDownlinks *list, const BltDownlink *items, size_t count);

/* A packer takes entries in order, writes them as leaves, and collects the leaves' downlinks. */
typedef struct BltPacker
{
	BltIndexWriter *writer;
	const BltRun *run;
	BltEntry *entries; /* not yet in a leaf */
	size_t count;
	size_t room;
	uint64 packed; /* the number of entries that are in leaves */
	BltDownlinks leaves;
} BltPacker;

extern void blt_packer_init(BltPacker *packer, BltIndexWriter *writer, const BltRun *run);

/*
 * Returns room for so many more entries. The caller writes some there, in order, and passes their
 * number to blt_packer_advance.
 */
extern BltEntry *blt_packer_reserve(BltPacker *packer, size_t count);
extern void blt_packer_advance(BltPacker *packer, size_t count);

/* Writes out all that it has, so that its last leaf may be partly empty. It can then take more. */
extern void blt_packer_flush(BltPacker *packer);

/* Writes directory pages of this height over the children, and returns the downlinks to them. */
extern BltDownlinks blt_pack_directory(BltIndexWriter *writer, const BltRun *run, int height,
									   BltDownlinks children);

/* Gives the run a root over these pages of this height, which may be none. */
extern void blt_pack_root(BltIndexWriter *writer, BltRun *run, int height, BltDownlinks pages);

#endif
