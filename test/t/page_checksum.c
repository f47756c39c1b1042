/* For 038_index_full_disk.pl: prints the checksum of an index page, given its block and its hex. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

int
main(int count, char **arguments)
{
	unsigned char bytes[8192];
	size_t size = strlen(arguments[2]) / 2;

	for (size_t i = 0; i < size; i++)
		bytes[i] = strtoul((char[]){arguments[2][2 * i], arguments[2][2 * i + 1], 0}, NULL, 16);
	printf("%u", (unsigned) XXH64(bytes, size, strtoul(arguments[1], NULL, 10)) | 1);
	return 0;
}
