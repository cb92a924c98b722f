/* Reads a log of any size a line at a time, and keeps count of what is wrong with it. */
#pragma once

#include "client/op/simulator/log_files.h"
#include "client/op/simulator/warnings.h"

enum {
    LOG_LINE_MAX = UINT16_MAX
};

/* It is not empty, and *end is a line feed, so that a scan needs no other bound. */
struct log_line {
    const char *at;
    const char *end;
    bool unfinished; /* the file ended before the line did */
};

enum line_verdict {
    LINE_TAKEN,
    LINE_BAD,
    LINE_ENOUGH, /* read no further */
};

/* How often something went wrong, and where first. The path belongs to the log. */
struct log_fault {
    uint64_t count;
    const char *path;
    uint64_t line;
};

struct log_damage {
    struct log_fault bad_lines;
    struct log_fault cut_files;
    uint64_t unpaired;      /* instructions with a start or an end alone */
    uint64_t dropped_marks; /* nested or unclosed */
};

typedef enum line_verdict line_taker(void *context, const struct log_line *line);

/* Fails only if a part cannot be read. */
bool log_read(const struct log *log, line_taker *take, void *context, struct log_damage *damage,
              struct error *error);

void log_damage_add(struct log_damage *total, const struct log_damage *more);

/* A warning for each kind of damage that occurred. */
void log_damage_report(const struct log_damage *damage, struct pool *collected);
