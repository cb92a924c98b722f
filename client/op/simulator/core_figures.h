/* A core's totals by instruction, source line and pipe, and the two CSVs that hold them. */
#pragma once

#include "client/op/simulator/core_run.h"
#include "client/op/source_lines.h"
#include "common/out_buffer.h"

struct core_times {
    uint64_t instructions;
    uint64_t first_start;
    uint64_t last_end;
    struct coverage running;
    struct coverage busy[PIPE_COUNT]; /* without flags and barriers */
};

struct site_code {
    string_id stack; /* in core_figures.stacks: file:line, a frame a line */
    uint32_t first_frame;
    uint32_t frame_count;
    bool synchronises;
};

struct core_figures {
    struct core_times times;
    struct pool stacks;
    struct pool lines; /* file:line, outside the toolkit */
    struct ARRAY_OF(struct totals) line_totals;
    struct row_list frames;                  /* ids in `lines` */
    struct ARRAY_OF(struct site_code) codes; /* by site */
};

/* Also fills the sites' totals. `lines` may be NULL. */
void core_figures_make(struct core_figures *figures, struct core_run *run,
                       struct source_lines *lines, uint64_t start_pc);
void core_figures_free(struct core_figures *figures);

void core_figures_write_instructions(struct out_buffer *out, const struct core_run *run,
                                     uint32_t megahertz);
void core_figures_write_lines(struct out_buffer *out, const struct core_figures *figures,
                              uint32_t megahertz);

/* Rounded to two decimals, as the tables give it. */
float table_microseconds(uint64_t ticks, uint32_t megahertz);
