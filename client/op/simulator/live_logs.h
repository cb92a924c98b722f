/* The logs of a running simulator. It keeps them open, so they are emptied and never removed. */
#pragma once

#include "common/error.h"

bool live_logs_clear(const char *directory, struct error *error);

/* Copies them into `dump` and empties them. Without `all`, only those that we parse are copied. */
bool live_logs_take(const char *directory, const char *dump, bool all, struct error *error);

/* Removes from `dump` what was taken. */
void live_logs_remove(const char *dump);
