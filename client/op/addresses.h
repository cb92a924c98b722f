/* The addresses of a kernel's instructions, as the viewer takes them. */
#pragma once

#include "common/json_writer.h"

enum {
    INSTRUCTION_BYTES = 4
};

void address_put(struct json_writer *json, const char *key, uint64_t pc);

/* A list of [first, last], one for each run of neighbouring instructions. */
struct address_ranges {
    struct json_writer *json;
    bool in_run;
    uint64_t last;
};

struct address_ranges address_ranges_begin(struct json_writer *json, const char *key);
/* In rising order. */
void address_ranges_add(struct address_ranges *ranges, uint64_t pc);
void address_ranges_end(struct address_ranges *ranges);
