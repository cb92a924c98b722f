/* Reads a core's _instr_exe.csv or _code_exe.csv, of any generation. */
#pragma once

#include "client/op/simulator/saved.h"

/* The file in `directory` that has `table` in its name. ERROR_NOT_FOUND if none has. */
bool saved_table_read(struct saved_rows *rows, struct pool *strings, const char *directory,
                      const char *table, struct error *error);
