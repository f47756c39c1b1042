/*
 * The executor's hooks. Once a plan has been started, they connect each placement with its filter
 * and with the nodes that it depends on, which no node can find from where it stands.
 */
#ifndef BLT_LINK_H
#define BLT_LINK_H

/* Registers our plan nodes, and installs the hooks. */
extern void blt_executor_init(void);

#endif
