/* Tells the user of a tool that runtime filters are off, or are on only by chance. */
#ifndef BLT_FILTERS_OFF_H
#define BLT_FILTERS_OFF_H

/* Notes whether the library is being loaded by a statement, and not as a session starts. */
extern void blt_note_how_loaded(void);

/* Raises a NOTICE if need be. The detail says what filters being off means for this tool. */
extern void blt_say_if_filters_are_off(const char *detail);

#endif
