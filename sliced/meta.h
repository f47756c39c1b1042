/* The metapage, which lists every stream of a sliced index. docs/formats.md has its bytes. */
#ifndef BLT_SLICED_META_H
#define BLT_SLICED_META_H

#include "sliced/stream.h"

#define BLT_SLICED_VERSION 1

/* What a stream holds. All but the size serve only estimates and the choice of merges. */
typedef struct BltStreamTotals
{
	uint64 size;		 /* of the pending list, or of a run's matrices */
	uint32 columns;		 /* with the dead ones */
	uint32 kinds;		 /* a bit for each kind of key family */
	float4 false_rows;	 /* the sum of the columns' rates */
	float4 lookup_pages; /* that one key reads of a run's matrices */
} BltStreamTotals;

/* A run's stream has its matrices, a TID for each of their columns, and their directory. */
typedef struct BltSlicedRun
{
	BltStream stream;
	BltStreamTotals totals;
	uint64 oldest; /* the first generation that any of its columns was written in */
	uint32 directory_size;
	uint32 dead;
} BltSlicedRun;

#define BLT_SLICED_META_HEAD 120
#define BLT_SLICED_MAX_RUNS ((int) ((BLT_BODY_ROOM - BLT_SLICED_META_HEAD) / sizeof(BltSlicedRun)))

typedef struct BltSlicedMeta
{
	uint16 version;
	uint16 run_count;
	uint32 is_sealed;  /* the pending list is being made a run, and takes no more */
	uint64 generation; /* the latest that was given to a stream */
	BltStreamTotals pending_totals;
	BltStream pending;
	BltStream reserved; /* for the run that VACUUM is writing */
	BltSlicedRun runs[BLT_SLICED_MAX_RUNS];
} BltSlicedMeta;

static inline uint32
blt_kind_bit(uint8 kind)
{
	return UINT32_C(1) << kind % 32;
}

static inline uint64
blt_run_directory_offset(const BltSlicedRun *run)
{
	return run->totals.size +
		   blt_round_up((uint64) run->totals.columns * sizeof(uint64), BLT_BLOCK_BYTES);
}

static inline uint64
blt_run_size(const BltSlicedRun *run)
{
	return blt_run_directory_offset(run) + run->directory_size;
}

/* Writes the metapage of an empty index into an empty fork. */
extern void blt_sliced_meta_create(Relation index, ForkNumber fork);

extern void blt_sliced_meta_read(Relation index, BltSlicedMeta *meta);

/* Returns the metapage with an exclusive lock, and copies it. */
extern Buffer blt_sliced_meta_lock(Relation index, BltSlicedMeta *meta);

/* Each of these writes a changed copy back, and releases the page. */
extern void blt_sliced_meta_write(Relation index, Buffer buffer, const BltSlicedMeta *meta);
extern void blt_sliced_meta_write_pending_totals(Relation index, Buffer buffer,
												 const BltSlicedMeta *meta);

/* Returns the place of the run of this generation, or -1. */
extern int blt_sliced_find_run(const BltSlicedMeta *meta, uint64 generation);

/* Adds up the runs and the pending list. Dead columns are left out, and the size is in all. */
typedef struct BltSlicedSummary
{
	double size;
	double columns;
	double false_rows;
	double lookup_pages;
	uint32 kinds;
} BltSlicedSummary;

extern BltSlicedSummary blt_sliced_summarize(const BltSlicedMeta *meta);

#endif
