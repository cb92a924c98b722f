/* The parts of a page that show OPPROF directories, and what the writers of one share. */
#pragma once

#include "client/base/pool.h"
#include "client/op/visualize_file.h"
#include "client/report/contents.h"
#include "client/report/kernel_places.h"

struct kernel_part {
    struct contents *contents;
    const struct kernel_place *place;
    const struct export_request *request;
    struct part entry;
    struct pool problems; /* each makes the kernel's data incomplete */
    struct pool notes;
    bool has_trace;
    bool has_throughput;
};

/* Returns whether any of them has a pipeline. */
bool kernels_write(struct contents *contents, const struct report_input *input);

/* Each writes its blocks, and returns whether there was anything. An error says why not. */
bool kernel_write_board(struct kernel_part *part, struct error *error);
bool kernel_write_simulation(struct kernel_part *part, struct error *error);

/*
 * The blocks "<part>-<origin>-..." from the visualize_data.bin in `directory`. `written` has a bit
 * for each type of block that is not to be written again, and gains those that were.
 */
bool kernel_write_file(struct kernel_part *part, const char *origin, const char *directory,
                       uint32_t *written, struct error *error);
/* The same for one block. */
void kernel_write_block(struct kernel_part *part, const char *origin,
                        const struct visualize_block *block);
