/*
 * Runtime filters in the planner. PostgreSQL plans as usual, with one more path to choose from (see
 * hash_path.h). The finished plan is then given a builder under each chosen join, and probes where
 * the join's keys can reach.
 */
#ifndef BLT_RUNTIME_FILTERS_H
#define BLT_RUNTIME_FILTERS_H

/* Defines the settings, and installs the hooks of the planner and the executor. */
extern void blt_runtime_filters_init(void);

/* May the planner be offered paths whose cost allows for a filter? */
extern bool blt_runtime_filters_may_change_plans(void);

#endif
