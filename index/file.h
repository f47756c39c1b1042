/* Naming a relation's file, and finding the index that has a file now. */
#ifndef BLT_INDEX_FILE_H
#define BLT_INDEX_FILE_H

#include "utils/rel.h"

/* A file of this database, as pg_class names it. It has no padding, so it can be a hash key. */
typedef struct BltFile
{
	Oid tablespace;
	Oid number;
	uint32 is_temporary; /* a session's temporary files are numbered apart from all others */
} BltFile;

static inline BltFile
blt_file_of(Relation relation)
{
	const FormData_pg_class *row = relation->rd_rel;

	return (BltFile){row->reltablespace, row->relfilenode,
					 row->relpersistence == RELPERSISTENCE_TEMP};
}

static inline bool
blt_has_file(Relation relation, BltFile file)
{
	BltFile own = blt_file_of(relation);

	return own.number == file.number && own.tablespace == file.tablespace &&
		   own.is_temporary == file.is_temporary;
}

/*
 * Opens the index to which this transaction has given a former file of this one, or raises an error
 * if there is none. It takes no lock, and the caller ends with RelationClose.
 */
extern Relation blt_open_heir(Relation index, BltFile file);

#endif
