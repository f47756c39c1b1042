/* The metapage, which holds the list of runs and the pending list. Every change ends on it. */
#ifndef BLT_INDEX_META_H
#define BLT_INDEX_META_H

#include "access/generic_xlog.h"

#include "index/page.h"
#include "index/page_copies.h"

#define BLT_MIN_BITS 16
#define BLT_MAX_BITS BLT_ENTRY_BITS
#define BLT_MAX_RUNS 32
#define BLT_MAX_LEVELS 8
#define BLT_MAX_HEIGHT 24

/* Which entries a row has. A build chooses, and the choice holds for the life of the file. */
typedef enum BltLayout
{
	BLT_LAYOUT_COLUMNS = 0, /* those of each column */
	BLT_LAYOUT_BOTH = 1,	/* those, and one for the whole key */
	BLT_LAYOUT_KEY = 2		/* only the one for the whole key */
} BltLayout;

/* A sorted list of entries, as a tree of pages. Its bits and level identify it. */
typedef struct BltRun
{
	uint64 entries;
	uint64 cursor; /* the prefix at which its next merge starts */
	BlockNumber root;
	uint8 bits;	  /* kept of each hash */
	uint8 level;  /* 0 for the largest; entries only ever move to the next lower level */
	uint8 height; /* 0 if the root is a leaf */
	uint8 unused;
} BltRun;

/* The metapage's body, up to the pending list. */
typedef struct BltMeta
{
	uint32 magic;
	BlockNumber pages;	   /* any block from here on is free */
	BlockNumber free_list; /* its first page, or InvalidBlockNumber */
	uint8 bits;			   /* that new entries keep */
	uint8 bits_are_fixed;
	uint16 run_count;
	BltRun runs[BLT_MAX_RUNS]; /* none is empty; by rising bits, then by falling level */
} BltMeta;

/* A view is a process's own copy of the list of runs, as one commit left it. */
typedef struct BltIndexView
{
	Relation index;
	uint64 generation;	   /* 0 until the first read */
	int pending;		   /* the pending list's length at the last read */
	BltPageCopies *copies; /* may be NULL */
	BltMeta meta;
} BltIndexView;

/* A pending entry keeps the whole of its hash. */
#define BLT_PENDING_ENTRY_SIZE 12
#define BLT_MAX_PENDING                                                                            \
	((int) ((BLT_BODY_ROOM - sizeof(BltMeta) - sizeof(uint32)) / BLT_PENDING_ENTRY_SIZE))

#ifdef BLT_INDEX_TINY_PAGES
#define BLT_PENDING_LIMIT 20
#else
#define BLT_PENDING_LIMIT BLT_MAX_PENDING
#endif

/* Formats the metapage of an empty index. */
extern void blt_meta_init(Page page, int bits, bool bits_are_fixed, BltLayout layout);

/* Reads the layout from the metapage. */
extern BltLayout blt_meta_layout(Relation index);

/* Prepares a view, which reads nothing until one of the next three functions is called. */
static inline void
blt_view_init(BltIndexView *view, Relation index)
{
	view->index = index;
	view->generation = 0;
	view->copies = NULL;
}

/* Brings the view up to date. The next two do so too, under the same lock as their other work. */
extern void blt_view_refresh(BltIndexView *view);

/* Copies the pending list, of up to BLT_MAX_PENDING entries, and returns its length. */
extern int blt_pending_read(BltIndexView *view, BltEntry *entries);

/* Finds the pending TIDs that have this hash, in no order, and returns how many. */
extern int blt_pending_find(BltIndexView *view, uint64 hash, uint64 *tids);

/* Appends all of the entries, or returns false if they do not fit. */
extern bool blt_pending_append(Relation index, const BltEntry *entries, size_t count);

/* Publishes the view, and drops the oldest pending entries, in one WAL record. */
extern void blt_meta_commit(const BltIndexView *view, int merged_pending);

/* Publishes the view as the last part of a record that changes other pages too, and finishes it. */
extern void blt_meta_commit_in(const BltIndexView *view, GenericXLogState *record);

/*
 * Drops every pending entry that has one of these sorted TIDs, and returns how many it dropped. The
 * view is that of a writer with no other change. The writer lock is needed, since a merge counts on
 * the oldest entries keeping their places.
 */
extern int blt_pending_remove(const BltIndexView *view, const uint64 *tids, size_t count);

/* The position of this run in the list, or of the first that would follow it. */
extern int blt_run_position(const BltMeta *meta, int bits, int level);

/* A copy of the run; an empty one if there is none. */
extern BltRun blt_run_get(const BltMeta *meta, int bits, int level);

/* Adds or replaces the run, or removes it if it is empty. */
extern void blt_run_put(BltMeta *meta, const BltRun *run);

/* The number of entries in all runs and the pending list. */
extern uint64 blt_view_entries(const BltIndexView *view);

/* How many rows the lookup of one key is expected to read in vain. */
extern double blt_view_false_rows(const BltIndexView *view);

#endif
