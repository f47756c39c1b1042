/*
 * The plan node that builds a CTE's runtime filter. It stands at the top of the CTE's plan, and
 * passes on the rows of its first child. Its second child is a builder over the keys of all the
 * joins that read the CTE, which it runs before the first row.
 */
#ifndef BLT_RUNTIME_CTE_NODE_H
#define BLT_RUNTIME_CTE_NODE_H

#include "nodes/extensible.h"

extern const CustomScanMethods blt_cte_methods;

#endif
