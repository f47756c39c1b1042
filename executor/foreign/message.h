/* Chooses, by the real keys, what one placement in a foreign scan sends to the other server. */
#ifndef BLT_FOREIGN_MESSAGE_H
#define BLT_FOREIGN_MESSAGE_H

#include "executor/foreign/catalog.h"
#include "executor/runtime/placement_state.h"

typedef enum BltSentForm
{
	BLT_SENDS_NOTHING,
	BLT_SENDS_KEYS,
	BLT_SENDS_RANGE,
	BLT_SENDS_BLOOM,
	BLT_SENT_FORMS
} BltSentForm;

typedef struct BltMessage
{
	BltSentForm form;
	uint64 version;						/* of the keys, or 0 if nothing is sent */
	const char *texts[BLT_SENT_PARAMS]; /* they last until the filter is built again */
} BltMessage;

/*
 * The placement must have just found its filter ready, with a key or more. This leaves garbage in
 * the current memory context.
 */
extern BltMessage blt_choose_message(const BltPlacementState *placement, BltRemoteColumn *column);

#endif
