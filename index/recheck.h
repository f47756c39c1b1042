/* Keeps the recheck of a row from taking time in proportion to a list of keys. */
#ifndef BLT_INDEX_RECHECK_H
#define BLT_INDEX_RECHECK_H

/* Installs the executor's hook. */
extern void blt_recheck_init(void);

#endif
