/* Which logs a simulator left in a directory, by core. */
#pragma once

#include "client/base/array.h"
#include "common/error.h"

enum log_kind {
    LOG_STARTS,
    LOG_ENDS,
    LOG_ICACHE,
    LOG_TRANSFERS,
    LOG_KINDS,
};

enum core_unit {
    UNIT_WHOLE, /* 310P, and the transfer log of a cube core with its vector cores */
    UNIT_CUBE,
    UNIT_VECTOR,
};

enum {
    CORE_NAME_SIZE = 40
};

struct core_id {
    uint32_t number;
    enum core_unit unit;
    uint32_t sub;
};

struct log_part {
    char *path;
    uint32_t age; /* a rotated part has a higher one */
};

/* The oldest part first. Empty files are left out. */
struct log ARRAY_OF(struct log_part);

struct core_files {
    struct core_id id;
    struct log logs[LOG_KINDS];
    uint64_t bytes; /* of them all */
};

struct core_files_list ARRAY_OF(struct core_files);

bool log_files_list(const char *directory, struct core_files_list *cores, struct error *error);
void log_files_free(struct core_files_list *cores);

bool log_files_is_parsed(const char *name);

/* As in file names, such as "instr_log". */
const char *log_kind_name(enum log_kind kind);

/* By number, and the cube core before its vector cores. */
int core_id_compare(struct core_id a, struct core_id b);
void core_id_format(struct core_id id, char name[CORE_NAME_SIZE]);

/* Reads "core3" or "core3.veccore1". Gives the text after it, or NULL. */
const char *core_id_parse(const char *text, struct core_id *id);
