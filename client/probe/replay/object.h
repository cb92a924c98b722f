/* A kernel object: a little-endian ELF64 file in memory, of which no byte is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct object {
    const char *data;
    size_t size;
};

struct object_symbol {
    const char *name; /* inside the object */
    uint64_t address;
};

bool object_is_elf(struct object object);
bool object_has_section(struct object object, const char *name);

/* The two halves of a mixed kernel have suffixes; the cube's is preferred. */
bool object_find_kernel(struct object object, const char *name, struct object_symbol *symbol);
bool object_find_tiling_key(struct object object, uint64_t key, struct object_symbol *symbol);
