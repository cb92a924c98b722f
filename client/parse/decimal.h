/* Decimal numbers, read and written exactly and whatever the locale. */
#pragma once

#include "client/base/array.h"

#include <stdint.h>

/*
 * Reads "12.5", "12." or ".5" as a whole number of units, of which 1 has `scale` (at most 10^9);
 * further decimals are dropped. Returns its end, or NULL if there is no digit or it nears 2^62.
 */
const char *decimal_read(const char *text, int64_t scale, int64_t *value);

void decimal_append(struct byte_list *text, const char *prefix, int64_t number);
