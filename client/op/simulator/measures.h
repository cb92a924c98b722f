/* What an instruction's operands say about its work. */
#pragma once

#include "client/op/simulator/core_run.h"

/* Fills the sites' measures and the executions' bytes. The executions are in the log's order. */
void measures_take(struct core_run *run);

/* 0 if the instruction moves nothing, or its detail does not say. */
uint64_t measure_bytes(enum opcode_role role, const char *detail);

/* Fills live_registers. `order` lists the sites that were executed, by address. */
void measure_live_registers(struct core_run *run, const struct row_list *order);
