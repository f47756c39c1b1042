/*
 * Connects each probe with its builder, and each builder with the node above it, once a plan has
 * been started. A probe that is not connected passes every row.
 */
#ifndef BLT_RUNTIME_LINK_H
#define BLT_RUNTIME_LINK_H

/* Registers the nodes, and installs the executor's hook. */
extern void blt_runtime_executor_init(void);

#endif
