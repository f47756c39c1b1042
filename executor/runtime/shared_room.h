/*
 * Tells how much dynamic shared memory runtime filters may take.
 *
 * A query's area grows by a segment at a time, and the server raises an error if /dev/shm has no
 * room for one, even under DSA_ALLOC_NO_OOM. Containers often have only 64MB there. Filters can do
 * without, so they leave half of it to the plans that cannot.
 */
#ifndef BLT_RUNTIME_SHARED_ROOM_H
#define BLT_RUNTIME_SHARED_ROOM_H

/* Returns the bytes that may be allocated at this moment. */
extern uint64 blt_room_in_shared_memory(void);

#endif
