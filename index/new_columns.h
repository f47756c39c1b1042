/* Refusing a new index that has a column which cannot be indexed. */
#ifndef BLT_INDEX_NEW_COLUMNS_H
#define BLT_INDEX_NEW_COLUMNS_H

/* Installs the hook that checks each new index. Call it once. */
extern void blt_new_columns_init(void);

#endif
