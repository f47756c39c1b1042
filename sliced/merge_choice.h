/* Choosing the runs to merge. Each function writes at most BLT_MOST_MERGED, and returns how many.
 */
#ifndef BLT_SLICED_MERGE_CHOICE_H
#define BLT_SLICED_MERGE_CHOICE_H

#include "sliced/meta.h"

#define BLT_MOST_MERGED 8

/* If the metapage can list no more runs, this always finds some. */
extern int blt_choose_merge_for_insert(const BltSlicedMeta *meta, BltSlicedRun *chosen);

/* This may choose a single run, for its dead columns. */
extern int blt_choose_merge_for_vacuum(const BltSlicedMeta *meta, BltSlicedRun *chosen);

#endif
