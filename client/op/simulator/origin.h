/* What a run notes beside its logs, because the logs do not say it. */
#pragma once

#include "common/error.h"

#include <stdint.h>

#define ORIGIN_FILE_NAME "simulation.json"

enum {
    ORIGIN_TEXT_SIZE = 1025
};

struct origin {
    char soc[ORIGIN_TEXT_SIZE]; /* "" if unknown, as is `kernel` */
    char kernel[ORIGIN_TEXT_SIZE];
    bool software_device;
    bool unfinished;   /* the kernel was stopped, or failed */
    uint64_t start_pc; /* 0 unless the dump's own is a card's, which is elsewhere */
};

struct cJSON;
struct json_writer;

/* Without a note, the vendor's object_dump.txt gives the kernel's name. */
void origin_read(struct origin *origin, const char *dump_directory);
bool origin_write(const struct origin *origin, const char *dump_directory, struct error *error);

/* The same members in another document. */
void origin_from_json(struct origin *origin, const struct cJSON *object);
void origin_put_json(struct json_writer *json, const struct origin *origin);
