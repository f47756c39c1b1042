/* A temporary file for the inputs of the groups of a hash aggregation that is out of memory. */
#ifndef BLT_SPILL_H
#define BLT_SPILL_H

#include "nodes/execnodes.h"

/* The groups of one aggregate call share a file. */
typedef struct BltSpillFile BltSpillFile;

/* Where a record lies. Each links to the one that its group wrote before it. */
typedef struct BltSpillLink
{
	off_t offset;
	int segment;
	uint32 size; /* zero for no record */
} BltSpillLink;

/* Keys are written this many at a time, so that with its link a record takes about a kilobyte. */
#define BLT_SPILL_KEYS 126

/* A state that holds no more than such a record gains nothing by spilling. */
#define BLT_SPILL_BYTES (BLT_SPILL_KEYS * sizeof(uint64))

/* Opens nothing yet. The file lasts until the node next empties its hash table. */
extern BltSpillFile *blt_spill_file(AggState *node, MemoryContext context);

/* Have the states in this context taken all that a hash table may? */
extern bool blt_out_of_hash_memory(MemoryContext context);

/* Adds a record, which is not empty, to the chain that ends at *last. */
extern void blt_spill_write(BltSpillFile *spill, BltSpillLink *last, const void *bytes,
							size_t size);

/* Gives a copy of the record at *link in the current context, and moves *link to the one before. */
extern void *blt_spill_read(BltSpillFile *spill, BltSpillLink *link);

#endif
