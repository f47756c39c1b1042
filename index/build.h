/* The access method's callbacks that make a new index. */
#ifndef BLT_INDEX_BUILD_H
#define BLT_INDEX_BUILD_H

#include "access/genam.h"
#include "nodes/execnodes.h"

/* Fills the index's empty file from the table. */
extern IndexBuildResult *blt_index_build(Relation table, Relation index, IndexInfo *info);

/* Writes the init fork of an unlogged index, which replaces the index after a crash. */
extern void blt_index_build_empty(Relation index);

/* Names a phase of the build for pg_stat_progress_create_index, or returns NULL. */
extern char *blt_index_build_phase_name(int64 phase);

#endif
