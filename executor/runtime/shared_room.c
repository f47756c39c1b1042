/* Asks the file system in which Linux keeps POSIX shared memory. */
#include "postgres.h"

#include "executor/runtime/shared_room.h"

#include <sys/statvfs.h>

#include "storage/dsm_impl.h"

/* An area's first segment has this size. No later one is larger than those before it together. */
#define FIRST_SEGMENT_BYTES ((uint64) 1 << 20)

uint64
blt_room_in_shared_memory(void)
{
	struct statvfs space;
	uint64 unused;
	uint64 reserved;

	if (dynamic_shared_memory_type != DSM_IMPL_POSIX || statvfs("/dev/shm", &space) != 0 ||
		space.f_blocks == 0)
		return PG_UINT64_MAX;
	unused = (uint64) space.f_bavail * space.f_frsize;
	reserved = (uint64) space.f_blocks * space.f_frsize / 2 + FIRST_SEGMENT_BYTES;
	return unused - Min(unused, reserved);
}
