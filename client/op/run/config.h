/* The --config file: a kernel object, and the arguments to launch it with. */
#pragma once

#include "client/base/array.h"
#include "client/probe/replay/runtime.h"
#include "common/error.h"

#include <cjson/cJSON.h>

/* In the order in which a kernel takes them, whatever order the file has. */
enum config_kind {
    CONFIG_SYNC_ADDRESS,
    CONFIG_INPUT,
    CONFIG_OUTPUT,
    CONFIG_WORKSPACE,
    CONFIG_TILING,
    CONFIG_KIND_COUNT,
};

struct config_argument {
    enum config_kind kind;
    const char *name; /* of an input or output */
    uint64_t size;    /* 0 for an absent input */
    char *path;       /* of an input's or the tiling's bytes, which have that size */
};

struct config_case {
    const char *name;
    struct ARRAY_OF(struct config_argument) arguments;
};

struct op_config {
    cJSON *document; /* which the const texts point into */
    const char *kernel_name;
    char *kernel_path;
    uint32_t magic; /* enum runtime_magic */
    uint32_t blocks;
    uint32_t device;
    bool has_tiling_key;
    uint64_t tiling_key;
    const char *output_directory;
    struct ARRAY_OF(struct config_case) cases;
};

#define CONFIG_MODE_BOARD "onboard"
#define CONFIG_MODE_SIMULATOR "ca"

/*
 * An error names the file and the key. A relative path in the file is tried from the working
 * directory, and then from the file's. The config must be freed whatever the outcome.
 */
bool op_config_read(const char *path, const char *mode, struct op_config *config,
                    struct error *error);
void op_config_free(struct op_config *config);
