/* The settings of runtime filters, and what cached plans must do when circumstances change. */
#ifndef BLT_RUNTIME_SETTINGS_H
#define BLT_RUNTIME_SETTINGS_H

#include "nodes/plannodes.h"

extern bool blt_enable_runtime_filters;
extern bool blt_enable_plan_changes;

/* For tests: a filter goes wherever one is legal, whatever it costs. */
extern bool blt_force_runtime_filters;

extern void blt_define_runtime_settings(void);

/* Returns how many filters a statement may have within bloomtype.runtime_filter_memory. */
extern int blt_most_filters(void);

/* Has a cached copy of the plan made anew when one of the two "enable" settings changes. */
extern void blt_depend_on_settings(PlannedStmt *statement);

/* A further setting that decides a plan's filters calls this when it changes. */
extern void blt_invalidate_for_settings(void);

/* Has a cached copy of the plan made anew before a SERIALIZABLE transaction can use it. */
extern void blt_depend_on_isolation(PlannedStmt *statement);

#endif
