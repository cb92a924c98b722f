/* Sorts a batch's records into the raw streams of the vendor's format. */
#pragma once

#include "client/collect/recording.h"

/* The bytes come from the application, so nothing in them is trusted. */
void records_take(struct recording *recording, const uint8_t *batch, size_t size);

/* Writes the records whose type never got a name, under its numbers. */
void records_settle(struct recording *recording);
