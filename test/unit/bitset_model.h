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

/* Reads a valid body as docs/format-bitset.md says to, sharing no code with core/. */
extern Model model_decode(const uint8_t *body);

/* Builds the set with the code under test, as a union of ranges. */
extern BltBuffer model_encode(const Model *model);

/* Checks a set's validity, bytes, metadata, members and every kind of probe against the model. */
extern void check_set(const BltBuffer *set, const Model *model);

/* Checks each operation on two valid sets against the model's. */
extern void check_operations(const BltBuffer *a, const BltBuffer *b);

/* Runs everything on a set of which only the metadata is sound. Returns whether any met damage. */
extern bool run_on_damaged(BltValue *damaged, BltValue *sound);

#endif
