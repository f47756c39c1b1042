/* The vector kernel of bitset: one look at a block of words tells all that encoding needs. */
#ifndef BLT_BITSET_SURVEY_H
#define BLT_BITSET_SURVEY_H

#include "core/bytes.h"

/* As many words as a mask has bits. */
#define BLT_SURVEY_WORDS 64

/* Bit i of a mask stands for word i. */
typedef struct BltSurvey
{
	uint64_t empty;
	uint64_t full;
	uint64_t members;
} BltSurvey;

/* For at most BLT_SURVEY_WORDS words. */
extern BltSurvey blt_survey_words(const uint8_t *words, size_t count);

/* The length of the block that starts a stretch of so many words. */
BLT_INLINE size_t
blt_survey_length(uint64_t words)
{
	return words < BLT_SURVEY_WORDS ? words : BLT_SURVEY_WORDS;
}

#endif
