/* Gives a path's conditions the form in which the scan needs them. */
#ifndef BLT_SLICED_CONDITIONS_H
#define BLT_SLICED_CONDITIONS_H

#include "nodes/pathnodes.h"

/* Afterwards each index qual of the path is "filter @@> keys". Calling it again changes nothing. */
extern void blt_sliced_rewrite_conditions(PlannerInfo *root, IndexPath *path);

#endif
