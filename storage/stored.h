/* Opening Datums, however they are stored. A damaged value raises XX001. */
#ifndef BLT_STORAGE_STORED_H
#define BLT_STORAGE_STORED_H

#include "core/value.h"

/*
 * Opens all of a value. Returns the copy that this took, in the current memory context, for the
 * caller to free or leave; or NULL if the Datum was plain already.
 */
extern void *blt_open_whole(const BltReader *reader, Datum datum, BltValue *value);

/* Opens only the metadata, in the current memory context. The value cannot be probed. */
extern void blt_open_meta(const BltReader *reader, Datum datum, BltValue *value);

/* Gives "length" bytes of a stored value from its very start, good until the next call. */
typedef const uint8 *(*BltReadStart)(void *source, size_t length);

/* The same for a value of "size" bytes from any source. Its metadata points into the last read. */
extern void blt_open_meta_from(const BltReader *reader, BltReadStart read, void *source,
							   size_t size, BltValue *value);

/* The size of a Datum once it is read and decompressed, less its length word. */
extern size_t blt_stored_size(Datum datum);

/* Raises XX001 if the phrase, from a check or from BltValue.fault, is not NULL. */
extern void blt_check_stored(const BltReader *reader, const char *phrase);

/* The same for a failure to open, with 0A000 for a value that needs a later release. */
extern void blt_check_opened(const BltReader *reader, BltFault fault);

/* Within an ereport, gives the code, message and hint of that 0A000. */
extern int blt_errnewer(const BltReader *reader, BltFault fault);

#endif
