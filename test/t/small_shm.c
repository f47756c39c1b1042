/*
 * Preloaded into a server, this makes /dev/shm seem to have 64MB. While the data directory has a
 * file "small_shm", only 1MB of that is free.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MEGABYTE (1 << 20)

static int
free_megabytes(void)
{
	return access("small_shm", F_OK) == 0 ? 1 : 64;
}

int
statvfs(const char *file, struct statvfs *buf)
{
	memset(buf, 0, sizeof(*buf));
	buf->f_frsize = MEGABYTE;
	buf->f_blocks = 64;
	buf->f_bavail = free_megabytes();
	return 0;
}

/* The server calls this for each segment. It extends a relation by less at a time. */
int
posix_fallocate(int fd, off_t offset, off_t len)
{
	int (*real)(int, off_t, off_t) = dlsym(RTLD_NEXT, "posix_fallocate");

	return len / MEGABYTE >= free_megabytes() ? ENOSPC : real(fd, offset, len);
}
