/* The value of one option, read as its row of the table says. */
#pragma once

#include "client/cli/options.h"

/* Sets the row's field of `options`. `value` is NULL if none was given. */
bool option_store(const struct option_row *row, const char *value, struct options *options,
                  struct error *error);

/* Parses "0,3" into a bit for each id below 64. */
bool option_parse_devices(const char *text, uint64_t *devices);
