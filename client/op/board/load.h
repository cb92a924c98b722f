/* The steps of board_load. Whatever spoils only some figures goes to the kernel's warnings. */
#pragma once

#include "client/op/board/kernel.h"
#include "common/ascend/device_records.h"

/* What op_basic_info.txt gives away about the version of the vendor's tool that wrote it. */
struct board_hints {
    bool has_pid;
    bool has_mc2_key;
    bool has_simt_key;
};

/* A file of the dump with a NUL after it, to be freed. `size` may be NULL. */
char *board_read_file(const struct board_kernel *kernel, const char *name, size_t *size,
                      struct error *error);

/* The same for a file that may be absent; any other failure is a warning. */
char *board_read_optional(struct board_kernel *kernel, const char *name, size_t *size);

/* Fills the collection and the metrics of a dump that has no op_collection.txt. */
bool board_infer_collection(struct board_kernel *kernel, struct board_hints hints, uint32_t asked,
                            struct error *error);

void board_read_passes(struct board_kernel *kernel);

struct board_edges ARRAY_OF(struct device_edge);

/* The starts and ends of the tasks in duration.bin. False if its last record is cut. */
bool board_read_edges(const struct board_kernel *kernel, struct board_edges *edges);
