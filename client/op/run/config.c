#include "client/op/run/config.h"

#include "client/base/pool.h"
#include "client/op/run/config_object.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <stdlib.h>

#define MAX_BYTES (UINT64_C(30) << 30)
#define MAX_EXACT ((UINT64_C(1) << 53) - 1)
#define NO_FILE "null"

static const struct config_choice magics[] = {
    {"RT_DEV_BINARY_MAGIC_ELF", RUNTIME_MAGIC_MIXED},
    {"RT_DEV_BINARY_MAGIC_ELF_AIVEC", RUNTIME_MAGIC_VECTOR},
    {"RT_DEV_BINARY_MAGIC_ELF_AICUBE", RUNTIME_MAGIC_CUBE},
    {0},
};

static const struct config_choice element_sizes[] = {
    {"bool", 1},    {"int8", 1},     {"uint8", 1},   {"int16", 2},  {"uint16", 2},
    {"float16", 2}, {"bfloat16", 2}, {"int32", 4},   {"uint32", 4}, {"float32", 4},
    {"int64", 8},   {"uint64", 8},   {"float64", 8}, {0},
};

static const struct config_choice kinds[] = {
    {"input", CONFIG_INPUT},   {"output", CONFIG_OUTPUT},         {"workspace", CONFIG_WORKSPACE},
    {"tiling", CONFIG_TILING}, {"fftsAddr", CONFIG_SYNC_ADDRESS}, {0},
};

static bool read_optional(const struct config_object *object, const char *key, uint32_t least,
                          uint32_t *value)
{
    uint64_t number = least;
    bool valid = !config_has(object, key) || config_number(object, key, least, INT32_MAX, &number);

    *value = (uint32_t)number;
    return valid;
}

/* Keys of 20 digits are usual, and cJSON rounds them, so the digits come from the file's text. */
static bool read_long_key(const char *file, double rounded, uint64_t *key)
{
    static const char quoted[] = "\"tiling_key\"";
    size_t size = 0;
    size_t kept = 0;
    char *text = io_read_file(AT_FDCWD, file, JSON_MAX_BYTES, &size, &(struct error){0});
    bool found = false;

    for (size_t i = 0; text && i <= size; i++) {
        if (text[i] || i == size) /* as ASCII, if it is UTF-16 */
            text[kept++] = text[i];
    }
    for (char *at = text; at && !found && (at = strstr(at, quoted));) {
        at += strlen(quoted);
        at += strspn(at, " \t\r\n:");
        char *digits = xstrndup(at, strcspn(at, " \t\r\n,}"));

        found = text_to_u64(digits, key) && strtod(digits, NULL) == rounded;
        free(digits);
    }
    free(text);
    return found;
}

static bool read_tiling_key(const struct config_object *object, struct op_config *config)
{
    static const char key[] = "tiling_key";

    config->has_tiling_key = config_has(object, key);
    if (!config->has_tiling_key)
        return true;
    const cJSON *item = config_require(object, key, cJSON_IsNumber, "an integer");
    if (json_whole_number(item, 0, MAX_EXACT, &config->tiling_key))
        return true;
    return item &&
           (read_long_key(object->file, item->valuedouble, &config->tiling_key) ||
            config_refuse(object, key, "must be an integer of at most 64 bits, and not negative"));
}

static bool read_tensor_size(const struct config_object *object, uint64_t *size)
{
    const cJSON *shape;
    const cJSON *extent;
    uint32_t element;

    if (!config_choice(object, "type", element_sizes, &element) ||
        !(shape = config_require(object, "shape", cJSON_IsArray, "an array of integers")))
        return false;
    *size = element;
    cJSON_ArrayForEach (extent, shape) {
        uint64_t length;

        if (!json_whole_number(extent, 1, MAX_BYTES, &length))
            return config_refuse(object, "shape", "must hold only integers above 0");
        if (__builtin_mul_overflow(*size, length, size) || *size > MAX_BYTES)
            return config_refuse(object, "shape", "describes more than 30 GiB");
    }
    return true;
}

static bool read_argument(const struct config_object *object, struct config_argument *argument)
{
    const char *file;

    switch (argument->kind) {
    case CONFIG_INPUT:
        return config_name(object, "name", &argument->name) &&
               config_text(object, "data_path", &file) &&
               (text_equal(file, NO_FILE) ||
                (read_tensor_size(object, &argument->size) &&
                 config_path(object, "data_path", argument->size, &argument->path)));
    case CONFIG_OUTPUT:
        return config_name(object, "name", &argument->name) &&
               read_tensor_size(object, &argument->size);
    case CONFIG_TILING:
        return config_number(object, "tiling_data_size", 1, MAX_BYTES, &argument->size) &&
               config_path(object, "tiling_data_path", argument->size, &argument->path);
    default:
        return config_number(
            object, argument->kind == CONFIG_WORKSPACE ? "user_workspace_size" : "data_size", 1,
            MAX_BYTES, &argument->size);
    }
}

/* Leaving out a misspelt argument would hand the kernel the wrong pointers. */
static bool describes_memory(const struct config_object *object)
{
    return config_has(object, "shape") || config_has(object, "data_path") ||
           config_has(object, "data_size") || config_has(object, "user_workspace_size") ||
           config_has(object, "tiling_data_size");
}

static bool take_argument(const struct config_object *object, void *context)
{
    struct config_case *test = context;
    const char *name;
    uint32_t kind;

    if (!config_text(object, "param_type", &name))
        return false;
    if (!config_find_choice(kinds, name) && !describes_memory(object)) {
        log_warning("%s: %sparam_type is %s, which is no argument of a kernel, so it is left out.",
                    object->file, object->place, name);
        return true;
    }
    if (!config_choice(object, "param_type", kinds, &kind))
        return false;
    struct config_argument *place = array_push(&test->arguments);
    for (; place > test->arguments.items && place[-1].kind > kind; place--)
        place[0] = place[-1];
    *place = (struct config_argument){.kind = kind};
    if (place > test->arguments.items && place[-1].kind == place->kind &&
        place->kind != CONFIG_INPUT && place->kind != CONFIG_OUTPUT)
        return config_refuse(object, "param_type", "is a second %s; a kernel takes one", name);
    return read_argument(object, place);
}

static bool take_case(const struct config_object *object, void *context)
{
    struct op_config *config = context;
    struct config_case *test = array_push(&config->cases);

    *test = (struct config_case){0};
    return config_name(object, "case_name", &test->name) &&
           config_each(object, "param_desc", take_argument, test) &&
           (test->arguments.count > 0 ||
            config_refuse(object, "param_desc", "describes no argument"));
}

static bool check_mode(const struct config_object *object, const char *mode)
{
    const char *given;

    return config_text(object, "mode", &given) &&
           (text_equal(given, mode) ||
            config_refuse(object, "mode",
                          "must be " CONFIG_MODE_BOARD " for msprof op and " CONFIG_MODE_SIMULATOR
                          " for msprof op simulator, so %s here, not %s",
                          mode, given));
}

/* A misspelt optional key would silently leave its default. */
static void warn_of_other_keys(const struct config_object *object)
{
    static const struct config_choice keys[] = {
        {"kernel_name", 0},
        {"kernel_path", 0},
        {"magic", 0},
        {"mode", 0},
        {"blockdim", 0},
        {"device_id", 0},
        {"tiling_key", 0},
        {"simulator_dump_path", 0},
        {"output_data_path", 0},
        {"test_cases", 0},
        {0},
    };
    const cJSON *item;

    cJSON_ArrayForEach (item, object->json) {
        if (!config_find_choice(keys, item->string))
            log_warning("%s: the key %s is unknown, and has no effect.", object->file,
                        item->string);
    }
}

static void warn_of_equal_outputs(const char *file, const struct op_config *config)
{
    struct pool saved = {0};

    array_each (test, &config->cases) {
        array_each (argument, &test->arguments) {
            size_t earlier = pool_count(&saved);

            if (argument->kind == CONFIG_OUTPUT &&
                pool_format(&saved, "%s/%s", test->name, argument->name) < earlier)
                log_warning("%s: two outputs are saved as %s/%s.bin, so only the later is kept. "
                            "Give each case and each of its outputs a name of its own.",
                            file, test->name, argument->name);
        }
    }
    pool_free(&saved);
}

static bool read_members(const struct config_object *object, const char *mode,
                         struct op_config *config)
{
    const char *unused;

    return config_name(object, "kernel_name", &config->kernel_name) &&
           config_path(object, "kernel_path", 0, &config->kernel_path) &&
           config_choice(object, "magic", magics, &config->magic) && check_mode(object, mode) &&
           read_optional(object, "blockdim", 1, &config->blocks) &&
           read_optional(object, "device_id", 0, &config->device) &&
           read_tiling_key(object, config) &&
           (!config_has(object, "simulator_dump_path") ||
            config_text(object, "simulator_dump_path", &unused)) &&
           (!config_has(object, "output_data_path") ||
            config_text(object, "output_data_path", &config->output_directory)) &&
           config_each(object, "test_cases", take_case, config);
}

bool op_config_read(const char *path, const char *mode, struct op_config *config,
                    struct error *error)
{
    *config = (struct op_config){.document = json_read_file(AT_FDCWD, path, error),
                                 .output_directory = "./msopt_test_result"};

    const struct config_object object = {path, config->document, "", error};

    if (!config->document)
        return false;
    if (!cJSON_IsObject(config->document))
        return error_set(error, ERROR_INVALID, "%s must hold one JSON object.", path);
    warn_of_other_keys(&object);
    if (!read_members(&object, mode, config))
        return false;
    warn_of_equal_outputs(path, config);
    return true;
}

void op_config_free(struct op_config *config)
{
    array_each (test, &config->cases) {
        array_each (argument, &test->arguments)
            free(argument->path);
        array_free(&test->arguments);
    }
    array_free(&config->cases);
    free(config->kernel_path);
    cJSON_Delete(config->document);
    *config = (struct op_config){0};
}
