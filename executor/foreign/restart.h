/*
 * Starts a hash join's outer side again once its table is built, so that the foreign scans there
 * can send its filters. This is for a join that must not build before it has seen an outer row.
 */
#ifndef BLT_FOREIGN_RESTART_H
#define BLT_FOREIGN_RESTART_H

#include "nodes/execnodes.h"

/* The join's builder calls this when its filters are ready. It does nothing unless a scan gains. */
extern void blt_restart_outer_side(HashJoinState *join);

#endif
