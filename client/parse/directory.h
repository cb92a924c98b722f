/* One of a capture's raw directories, host/ or device_<d>/: its metadata and its list of slices. */
#pragma once

#include "client/parse/findings.h"
#include "client/parse/timebase.h"
#include "common/ascend/capture_files.h"
#include "common/json_read.h"

#include <stdatomic.h>

enum {
    HOST_DEVICE = -1,
    DIRECTORY_NAME_SIZE = 32,
};

struct slice {
    char *file;
    char *stream; /* the file's name without the device and the slice number */
    uint64_t number;
    uint64_t size;
    bool absent;      /* only its .done file is there */
    atomic_bool read; /* some decoder took it */
};

struct directory {
    char name[DIRECTORY_NAME_SIZE];
    int device; /* or HOST_DEVICE */
    int data_fd;
    struct ARRAY_OF(struct slice) slices; /* by stream, then number */
    struct findings *findings;

    cJSON *info;
    cJSON *sample; /* NULL if it is missing */
    cJSON *start_info;
    struct timebase clock;
    struct timebase host_clock; /* for host ticks in a device's streams */
    int64_t begin;              /* of the collection, in epoch ns */
    int64_t end; /* without end_info: the last call or task once parsed, until then `begin` */
};

/*
 * Reads the metadata of `name` under `capture_fd` and lists its slices. Fails, leaving nothing to
 * close, only if times cannot be worked out; lesser damage goes to `findings`, which must outlive
 * the directory. A directory that is all zeros has no streams and may be closed.
 */
bool directory_open(struct directory *directory, int capture_fd, const char *name, int device,
                    struct findings *findings, struct error *error);
void directory_close(struct directory *directory);

/* Adds a finding that names each stream that no decoder took. */
void directory_report_unread(const struct directory *directory);

/* The first element of an array such as "DeviceInfo", or NULL. */
const cJSON *metadata_first(const cJSON *object, const char *key);
