/* The canonical bytes of a key that is not a row. docs/formats.md specifies them. */
#ifndef BLT_KEYS_BYTES_H
#define BLT_KEYS_BYTES_H

#include "core/family.h"

/* The bytes lie in the key itself, in "room", or in the current memory context. */
typedef struct BltKeyBytes
{
	const void *data;
	size_t size;
	uint8 room[24];
} BltKeyBytes;

typedef struct BltKeyType
{
	Oid type;
	BltKind kind;
	void (*encode)(Datum key, BltKeyBytes *bytes);
} BltKeyType;

/* NULL unless the type, which is no domain, has a family. The type "unknown" counts as text. */
extern const BltKeyType *blt_key_type(Oid type);

/* May keys of one kind be read as another? */
extern bool blt_can_read_as(BltKind own, BltKind wanted);

/* Does text need converting to be UTF-8? Only then can blt_key_bytes fail for a key's own kind. */
extern bool blt_text_is_converted(void);

extern void blt_key_bytes(const BltKeyType *type, BltKind wanted, Datum key, BltKeyBytes *bytes);

#endif
