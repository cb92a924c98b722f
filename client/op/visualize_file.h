/*
 * visualize_data.bin, the file that MindStudio Insight opens for one kernel: a plain sequence of
 * typed blocks, most of them JSON.
 */
#pragma once

#include "client/op/result_file.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/json_writer.h"

#define VISUALIZE_FILE_NAME "visualize_data.bin"

enum visualize_type {
    VISUALIZE_SOURCE = 1,
    VISUALIZE_TRACE = 2,
    VISUALIZE_LINES = 3,
    VISUALIZE_INSTRUCTIONS = 4,
    VISUALIZE_BASIC = 5,
    VISUALIZE_LOAD_CHART = 6,
    VISUALIZE_LOAD_TABLE = 7,
    VISUALIZE_MEMORY_MAP = 8,
    VISUALIZE_MEMORY_TABLES = 9,
    VISUALIZE_OCCUPANCY = 12,
    VISUALIZE_ROOFLINE = 13,
    VISUALIZE_CACHE_MAP = 14,
};

/* It must not be moved once created. A failure sticks, and visualize_finish reports it. */
struct visualize_writer {
    struct result_file file;
    struct json_writer json;
    enum visualize_type type;
    uint64_t header_offset;
    uint64_t payload_offset;
};

void visualize_create(struct visualize_writer *writer, const char *directory);

/* A JSON block. The caller writes its keys in byte order, as the vendor does. */
struct json_writer *visualize_begin(struct visualize_writer *writer, enum visualize_type type);
void visualize_end(struct visualize_writer *writer);

/* A source file's block. False, adding nothing, if it is unreadable, empty or above 10 MiB. */
bool visualize_add_source(struct visualize_writer *writer, const char *path);

/* The file appears whole or not at all. Frees the writer. */
bool visualize_finish(struct visualize_writer *writer, struct error *error);

/* The float widened to a double, in the fewest digits that give it back: 0.0, 494.239990234375. */
void visualize_put_float(struct json_writer *json, const char *key, float value);

struct visualize_block {
    unsigned type;
    const char *path; /* of a source block; otherwise NULL */
    const char *data; /* without the padding, and not terminated */
    size_t size;
};

struct visualize_file {
    struct io_mapping mapping;
    struct visualize_block *blocks;
    size_t count;
    bool cut; /* it ends in something that is no whole block; those before it are given */
};

/* A missing file is ERROR_NOT_FOUND. After a failure there is nothing to close. */
bool visualize_open(struct visualize_file *file, const char *path, struct error *error);
void visualize_close(struct visualize_file *file);

/* The first block of the type, or NULL. */
const struct visualize_block *visualize_find(const struct visualize_file *file,
                                             enum visualize_type type);
