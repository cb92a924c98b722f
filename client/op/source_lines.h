/*
 * From an address in a kernel's ELF file to its source lines, inlined frames included. Only the
 * file's own DWARF is read, whatever its machine number. Lookups may come from any thread.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    SOURCE_MAX_FRAMES = 64
};

struct source_lines;

struct source_frame {
    const char *file; /* lasts until the close; equal names are the same pointer */
    unsigned line;
    bool in_toolkit; /* a header of the vendor's, not the user's code */
};

/* Innermost first, up to the user's outermost frame, without repeats. */
struct source_stack {
    size_t count;
    struct source_frame frames[SOURCE_MAX_FRAMES];
};

/*
 * Of the kernel object in a dump. NULL with a line for the user if that is missing
 * (ERROR_NOT_FOUND), is no ELF file, or lacks -g. NULL may be closed.
 */
struct source_lines *source_lines_open(const char *dump_directory, struct error *error);
void source_lines_close(struct source_lines *lines);

/* `address` is the PC minus the start PC. The stack is empty if it is unknown or `lines` NULL. */
void source_lines_find(struct source_lines *lines, uint64_t address, struct source_stack *stack);

/* The first frame of the user's, else the first; NULL for an empty stack. */
const struct source_frame *source_stack_inner(const struct source_stack *stack);

/* The load address that a dump directory records, or 0 if it records none. */
uint64_t source_start_pc(const char *dump_directory);
