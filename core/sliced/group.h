/*
 * A group: the layers of one key family that share a matrix. Its entry describes it, in a run's
 * directory or in the pending list. docs/formats.md has the bytes.
 */
#ifndef BLT_SLICED_GROUP_H
#define BLT_SLICED_GROUP_H

#include "core/sliced/matrix.h"

/* An entry has this size, and is followed by the fields of a row family. */
#define BLT_GROUP_ENTRY_BYTES 32
#define BLT_MAX_GROUP_ENTRY_BYTES (BLT_GROUP_ENTRY_BYTES + BLT_MAX_FIELDS)

/* Where an entry of the pending list has its TID. */
#define BLT_GROUP_AT_TID 24

#define BLT_MAX_GROUP_WIDTH 65536

/* In place of a layout: the bits of these filters are not kept, so every key may be in them. */
#define BLT_LAYOUT_UNKEPT BLT_LAYOUT_DEFAULT

typedef struct BltGroup
{
	BltMatrix matrix; /* it has no blocks if the layers are empty or unkept */
	uint8_t kind;
	uint8_t field_count;
	const uint8_t *fields; /* these lie in the entry or the value that the group came from */
	double rate;		   /* the sum of the layers' false-positive rates */
	uint64_t tid;		   /* of the one column of a group in the pending list; otherwise zero */
} BltGroup;

/* The group that has just this layer of a bloom, whose bits are then its matrix. */
extern BltGroup blt_group_of_layer(const BltValue *value, const BltLayer *layer, uint64_t tid);

/* The size of an entry, from its first BLT_GROUP_ENTRY_BYTES, at most the maximum. */
extern size_t blt_group_entry_size(const uint8_t *entry);

/* Writes an entry, and returns its size. */
extern size_t blt_write_group(const BltGroup *group, uint8_t *entry);

/* Reads an entry from these bytes. Returns its size, or zero unless they begin with a sound one. */
extern size_t blt_read_group(const uint8_t *bytes, size_t size, BltGroup *group);

extern void blt_family_of_group(const BltGroup *group, BltFamily *family);

/* Orders groups by family and shape. Those that are equal in both can be made one. */
extern int blt_compare_groups(const BltGroup *a, const BltGroup *b);

/* A number that equal groups share, and that others hardly ever do. */
extern uint64_t blt_hash_of_group(const BltGroup *group);

#endif
