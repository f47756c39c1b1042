/* Adds each execution of a plan that has runtime filters to the statistics. */
#ifndef BLT_STAT_HOOKS_H
#define BLT_STAT_HOOKS_H

/* This does nothing, and installs no hook, unless the library is in shared_preload_libraries. */
extern void blt_stat_init(void);

#endif
