/* The members of an object in the --config file. Each error names the file and the key. */
#pragma once

#include "common/json_read.h"

enum {
    CONFIG_PLACE_SIZE = 96
};

struct config_object {
    const char *file;
    const cJSON *json;
    char place[CONFIG_PLACE_SIZE]; /* such as test_cases[0]. */
    struct error *error;
};

/* A table ends with a row that has no name. */
struct config_choice {
    const char *name;
    uint32_t value;
};

const struct config_choice *config_find_choice(const struct config_choice *choice,
                                               const char *name);

/* The format continues a sentence that begins with the key. */
void config_complain(const struct config_object *object, const char *key, const char *format, ...)
    PRINTF_LIKE(3);
#define config_refuse(...) (config_complain(__VA_ARGS__), (bool)false)

bool config_has(const struct config_object *object, const char *key);

/* NULL unless the key is there once and `is_right`; `what` says in words what that means. */
const cJSON *config_require(const struct config_object *object, const char *key,
                            cJSON_bool (*is_right)(const cJSON *), const char *what);

/* Texts are not empty, and point into the document. A name can be a file's. */
bool config_text(const struct config_object *object, const char *key, const char **text);
bool config_name(const struct config_object *object, const char *key, const char **name);
bool config_choice(const struct config_object *object, const char *key,
                   const struct config_choice *choices, uint32_t *value);
bool config_number(const struct config_object *object, const char *key, uint64_t minimum,
                   uint64_t maximum, uint64_t *value);

/* A file of `size` bytes, or with 0 any that is not empty. The caller frees `path` in any case. */
bool config_path(const struct config_object *object, const char *key, uint64_t size, char **path);

/* Calls `take` for each object of the array, which must have some. */
bool config_each(const struct config_object *object, const char *key,
                 bool (*take)(const struct config_object *, void *), void *context);
