/* The oracle for bitset: a set as a list of ranges, with no words and no bits. */
#ifndef BLT_TEST_BITSET_MODEL_H
#define BLT_TEST_BITSET_MODEL_H

#include "core/bitset/bitset.h"

typedef struct ModelRange
{
	int64_t low;
	int64_t high;
} ModelRange;

/* Starts as {0}. Free its ranges. Once tidy, they ascend and neither overlap nor touch. */
typedef struct Model
{
	ModelRange *ranges;
	size_t count;
} Model;

extern void model_add(Model *model, int64_t low, int64_t high);
extern void model_tidy(Model *model);

/* The rest take tidy models. */
extern bool model_has(const Model *model, int64_t id);

extern Model model_combine(BltBitsetOp op, const Model *a, const Model *b);

/*
 * Reads a valid body of either format as docs/formats.md says to, sharing no code with core/.
 */
extern Model model_decode(const uint8_t *body);

/* Builds the set with the code under test, as a union of ranges. */
extern BltBuffer model_encode(const Model *model);

/* A view of a body whose metadata must be sound. */
extern BltValue set_view(const BltBuffer *set);

/* The same set in format 1 or 2. */
extern BltBuffer in_format(int format, const BltBuffer *set);

/* A set as the server reads it by slices: each is an exact allocation, which the next one frees. */
typedef struct SlicedSet
{
	BltValue value;
	uint8_t *slice;
	size_t reads;
	size_t bytes_read;
} SlicedSet;

extern SlicedSet sliced_set(BltValue whole);

/* Checks that the set, and its format 1, are valid and have the model's members. */
extern void check_contents(const BltBuffer *set, const Model *model);

/* Also checks every way to read it, in both formats, whole and by slices. */
extern void check_set(const BltBuffer *set, const Model *model);

/* Checks each operation on two valid sets against the model's. */
extern void check_operations(const BltBuffer *a, const BltBuffer *b);

/* Does nothing if a member would leave the range of bigint. */
extern void check_shift(const BltBuffer *set, int64_t by);

/* Runs everything on a set of which only the metadata is sound. Returns whether any met damage. */
extern bool run_on_damaged(BltValue *damaged, BltValue *sound);

#endif
