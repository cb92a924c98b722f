/* Reads a core's _instr_exe.csv, of any generation. */
#pragma once

#include "client/op/simulator/saved.h"

/* Fills `executed` from the core's directory. */
bool saved_table_read(struct saved_core *core, const char *directory, struct error *error);
