/* The lines of the simulator's logs, in the forms of every chip. Texts point into the line. */
#pragma once

#include "client/op/simulator/log_reader.h"

enum line_kind {
    LINE_IS_WANTED,
    LINE_IS_OTHER, /* well formed, and of no use to us */
    LINE_IS_BAD,
};

/* [info] [<tick>] (PC: 0x<pc>) <pipe> : (Binary: 0x<hex>) (ID: <id>) <name>  <detail> */
struct instruction_line {
    uint64_t tick;
    uint64_t pc;
    uint64_t id;
    bool has_id;
    struct string pipe;
    uint64_t pipe_tag; /* its first eight letters */
    struct string name;
    const char *rest; /* the detail, and what follows it */
};

enum line_kind grammar_instruction(const struct log_line *line, struct instruction_line *parsed);

/*
 * Copies the detail that begins at `from`, without its spaces and with a NUL after it. `to` needs
 * room for the rest of the line. Gives the length, and in `tail` what follows in the line.
 */
size_t grammar_copy_detail(char *to, const char *from, const char **tail);

/* Whether the tail says that the instruction has only moved from one queue to another. */
bool grammar_only_queued(const struct log_line *line, const char *tail);

/* [info] <tick>: icache read address is 0x<pc>, size is ..., status is MISS */
struct miss_line {
    uint64_t tick;
    uint64_t pc;
    struct string address;
    const char *detail;
};

enum line_kind grammar_miss(const struct log_line *line, struct miss_line *parsed);

/* [info] <tick>: <unit><R or W>IF <text> instr_id: <n>, req_id: <n>, size: <n> */
struct transfer_line {
    uint64_t tick;
    struct string unit;
    bool writes;
    uint64_t instruction;
    bool has_request;
    uint64_t request;
    uint64_t size;
};

enum line_kind grammar_transfer(const struct log_line *line, struct transfer_line *parsed);

static inline enum line_verdict verdict_on(enum line_kind kind)
{
    return kind == LINE_IS_BAD ? LINE_BAD : LINE_TAKEN;
}
