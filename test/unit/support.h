/* What the unit tests and fuzz targets of core/ share. */
#ifndef BLT_TEST_SUPPORT_H
#define BLT_TEST_SUPPORT_H

#include "core/value.h"

#define CHECK(condition) ((condition) ? (void) 0 : check_failed(__FILE__, __LINE__, #condition))

/* Prints a line of TAP. A failed CHECK aborts, so a test that returns has passed. */
#define RUN(test) run_test(#test, test)

extern _Noreturn void check_failed(const char *file, int line, const char *condition);
extern void run_test(const char *name, void (*test)(void));

/* Prints the TAP plan, and returns main's exit status. */
extern int finish_tests(void);

/* A seeded generator: the same numbers on every platform. */
extern uint64_t next_random(uint64_t *state);

/* Allocates exactly what is asked for, so that ASan sees a read past the end. Free its bytes. */
extern BltBuffer new_buffer(void);

extern bool same_bytes(const BltBuffer *a, const BltBuffer *b);

/* A view of the buffer, after checking that its metadata and body are valid. */
extern BltValue checked_view(const BltReader *reader, const BltBuffer *buffer);

/* Probes as a stored value is probed: each read gets its own short-lived, exact allocation. */
extern bool probe_by_slices(const BltReader *reader, const BltValue *whole, uint64_t hash);

#endif
