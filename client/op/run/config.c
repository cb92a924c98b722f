#include "client/op/run/config.h"

#include "common/io.h"
#include "common/json_read.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BYTES (UINT64_C(30) << 30)
#define MAX_EXACT 0x1p53
#define NO_FILE "null"

enum {
    PLACE_SIZE = 96,
    CHOICES_SIZE = 256,
};

/* A table ends with a row that has no name. */
struct choice {
    const char *name;
    uint32_t value;
};

static const struct choice magics[] = {
    {"RT_DEV_BINARY_MAGIC_ELF", RUNTIME_MAGIC_MIXED},
    {"RT_DEV_BINARY_MAGIC_ELF_AIVEC", RUNTIME_MAGIC_VECTOR},
    {"RT_DEV_BINARY_MAGIC_ELF_AICUBE", RUNTIME_MAGIC_CUBE},
    {0},
};

static const struct choice element_sizes[] = {
    {"bool", 1},    {"int8", 1},     {"uint8", 1},   {"int16", 2},  {"uint16", 2},
    {"float16", 2}, {"bfloat16", 2}, {"int32", 4},   {"uint32", 4}, {"float32", 4},
    {"int64", 8},   {"uint64", 8},   {"float64", 8}, {0},
};

static const struct choice kinds[] = {
    {"input", CONFIG_INPUT},   {"output", CONFIG_OUTPUT},         {"workspace", CONFIG_WORKSPACE},
    {"tiling", CONFIG_TILING}, {"fftsAddr", CONFIG_SYNC_ADDRESS}, {0},
};

/* One JSON object of the file. */
struct reader {
    const char *file;
    const cJSON *object;
    char place[PLACE_SIZE]; /* such as test_cases[0]. */
    struct error *error;
};

static void PRINTF_LIKE(3)
    complain(const struct reader *reader, const char *key, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    error_format(reader->error, ERROR_INVALID, "%s: %s%s %s.", reader->file, reader->place, key,
                 text);
}
#define refuse(...) (complain(__VA_ARGS__), (bool)false)

static const cJSON *member(const struct reader *reader, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(reader->object, key);
}

static bool has(const struct reader *reader, const char *key)
{
    return member(reader, key) != NULL;
}

/* Readers differ on which of two equal keys counts, so neither does. */
static const cJSON *require(const struct reader *reader, const char *key,
                            cJSON_bool (*is_right)(const cJSON *), const char *what)
{
    const cJSON *item = member(reader, key);

    for (const cJSON *later = item ? item->next : NULL; later; later = later->next) {
        if (text_equal(later->string, key)) {
            complain(reader, key, "is there twice");
            return NULL;
        }
    }
    if (is_right(item))
        return item;
    complain(reader, key, item ? "must be %s" : "is missing; it must be %s", what);
    return NULL;
}

static bool read_text(const struct reader *reader, const char *key, const char **text)
{
    const cJSON *item = require(reader, key, cJSON_IsString, "a string");

    *text = item ? item->valuestring : "";
    return item && (**text || refuse(reader, key, "is empty"));
}

static bool read_name(const struct reader *reader, const char *key, const char **name)
{
    return read_text(reader, key, name) &&
           ((strlen(*name) <= NAME_MAX && (*name)[strspn(*name, TEXT_NAME_CHARACTERS)] == '\0') ||
            refuse(reader, key, "must be at most %d of A-Z, a-z, 0-9 and _, not %s", NAME_MAX,
                   *name));
}

static const struct choice *find_choice(const struct choice *choice, const char *name)
{
    while (choice->name && !text_equal(choice->name, name))
        choice++;
    return choice->name ? choice : NULL;
}

static bool read_choice(const struct reader *reader, const char *key, const struct choice *choices,
                        uint32_t *value)
{
    char list[CHOICES_SIZE] = "";
    const char *text;

    if (!read_text(reader, key, &text))
        return false;
    const struct choice *found = find_choice(choices, text);
    for (const struct choice *choice = choices; choice->name; choice++)
        snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%s", *list ? ", " : "",
                 choice->name);
    *value = found ? found->value : 0;
    return found || refuse(reader, key, "must be one of %s, not %s", list, text);
}

static bool is_whole(const cJSON *item, uint64_t minimum, uint64_t maximum)
{
    return cJSON_IsNumber(item) && item->valuedouble >= (double)minimum &&
           item->valuedouble <= (double)maximum &&
           item->valuedouble == (double)(uint64_t)item->valuedouble;
}

static bool read_number(const struct reader *reader, const char *key, uint64_t minimum,
                        uint64_t maximum, uint64_t *value)
{
    const cJSON *item = require(reader, key, cJSON_IsNumber, "an integer");

    *value = is_whole(item, minimum, maximum) ? (uint64_t)item->valuedouble : 0;
    return item && (is_whole(item, minimum, maximum) ||
                    refuse(reader, key, "must be an integer in %" PRIu64 "-%" PRIu64 ", not %g",
                           minimum, maximum, item->valuedouble));
}

static bool read_optional(const struct reader *reader, const char *key, uint32_t least,
                          uint32_t *value)
{
    uint64_t number = least;
    bool valid = !has(reader, key) || read_number(reader, key, least, INT32_MAX, &number);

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

static bool read_tiling_key(const struct reader *reader, struct op_config *config)
{
    static const char key[] = "tiling_key";

    config->has_tiling_key = has(reader, key);
    if (!config->has_tiling_key)
        return true;
    const cJSON *item = require(reader, key, cJSON_IsNumber, "an integer");
    if (item && is_whole(item, 0, (uint64_t)MAX_EXACT - 1)) {
        config->tiling_key = (uint64_t)item->valuedouble;
        return true;
    }
    return item && (read_long_key(reader->file, item->valuedouble, &config->tiling_key) ||
                    refuse(reader, key, "must be an integer of at most 64 bits, and not negative"));
}

/* A `size` of 0 allows any but that. */
static bool read_path(const struct reader *reader, const char *key, uint64_t size, char **path)
{
    const char *slash = strrchr(reader->file, '/');
    struct stat status;
    const char *given;

    if (!read_text(reader, key, &given))
        return false;
    *path = slash && *given != '/' && access(given, F_OK) != 0
                ? xasprintf("%.*s/%s", (int)(slash - reader->file), reader->file, given)
                : xstrdup(given);
    if (stat(*path, &status) != 0 || access(*path, R_OK) != 0)
        return refuse(reader, key, "names %s, which cannot be read: %s", given, strerror(errno));
    if (!S_ISREG(status.st_mode) || (!size && status.st_size == 0))
        return refuse(reader, key, "names %s, which is %s", *path,
                      S_ISREG(status.st_mode) ? "empty" : "not a file");
    return !size || (uint64_t)status.st_size == size ||
           refuse(reader, key, "names %s, which has %jd bytes where %" PRIu64 " are described",
                  *path, (intmax_t)status.st_size, size);
}

static bool read_tensor_size(const struct reader *reader, uint64_t *size)
{
    const cJSON *shape;
    const cJSON *extent;
    uint32_t element;

    if (!read_choice(reader, "type", element_sizes, &element) ||
        !(shape = require(reader, "shape", cJSON_IsArray, "an array of integers")))
        return false;
    *size = element;
    cJSON_ArrayForEach (extent, shape) {
        if (!is_whole(extent, 1, MAX_BYTES))
            return refuse(reader, "shape", "must hold only integers above 0");
        if (__builtin_mul_overflow(*size, (uint64_t)extent->valuedouble, size) || *size > MAX_BYTES)
            return refuse(reader, "shape", "describes more than 30 GiB");
    }
    return true;
}

static bool read_argument(const struct reader *reader, struct config_argument *argument)
{
    const char *file;

    switch (argument->kind) {
    case CONFIG_INPUT:
        return read_name(reader, "name", &argument->name) &&
               read_text(reader, "data_path", &file) &&
               (text_equal(file, NO_FILE) ||
                (read_tensor_size(reader, &argument->size) &&
                 read_path(reader, "data_path", argument->size, &argument->path)));
    case CONFIG_OUTPUT:
        return read_name(reader, "name", &argument->name) &&
               read_tensor_size(reader, &argument->size);
    case CONFIG_TILING:
        return read_number(reader, "tiling_data_size", 1, MAX_BYTES, &argument->size) &&
               read_path(reader, "tiling_data_path", argument->size, &argument->path);
    default:
        return read_number(reader,
                           argument->kind == CONFIG_WORKSPACE ? "user_workspace_size" : "data_size",
                           1, MAX_BYTES, &argument->size);
    }
}

/* Calls `take` with a reader for each object of the array, which must have some. */
static bool read_each(const struct reader *reader, const char *key,
                      bool (*take)(const struct reader *, struct op_config *),
                      struct op_config *config)
{
    const cJSON *array = require(reader, key, cJSON_IsArray, "an array of objects");
    struct reader inner = *reader;
    size_t used = strlen(inner.place);
    size_t index = 0;

    if (!array)
        return false;
    cJSON_ArrayForEach (inner.object, array) {
        snprintf(inner.place + used, sizeof(inner.place) - used, "%s[%zu].", key, index++);
        if (!cJSON_IsObject(inner.object))
            return refuse(reader, key, "must hold only objects");
        if (!take(&inner, config))
            return false;
    }
    return index > 0 || refuse(reader, key, "is empty");
}

/* Leaving out a misspelt argument would hand the kernel the wrong pointers. */
static bool describes_memory(const struct reader *reader)
{
    return has(reader, "shape") || has(reader, "data_path") || has(reader, "data_size") ||
           has(reader, "user_workspace_size") || has(reader, "tiling_data_size");
}

static bool take_argument(const struct reader *reader, struct op_config *config)
{
    struct config_case *test = &config->cases.items[config->cases.count - 1];
    const char *name;
    uint32_t kind;

    if (!read_text(reader, "param_type", &name))
        return false;
    if (!find_choice(kinds, name) && !describes_memory(reader)) {
        log_warning("%s: %sparam_type is %s, which is no argument of a kernel, so it is left out.",
                    reader->file, reader->place, name);
        return true;
    }
    if (!read_choice(reader, "param_type", kinds, &kind))
        return false;
    struct config_argument *place = array_push(&test->arguments);
    for (; place > test->arguments.items && place[-1].kind > kind; place--)
        place[0] = place[-1];
    *place = (struct config_argument){.kind = kind};
    if (place > test->arguments.items && place[-1].kind == place->kind &&
        place->kind != CONFIG_INPUT && place->kind != CONFIG_OUTPUT)
        return refuse(reader, "param_type", "is a second %s; a kernel takes one", name);
    return read_argument(reader, place);
}

static bool take_case(const struct reader *reader, struct op_config *config)
{
    struct config_case *test = array_push(&config->cases);

    *test = (struct config_case){0};
    return read_name(reader, "case_name", &test->name) &&
           read_each(reader, "param_desc", take_argument, config) &&
           (test->arguments.count > 0 || refuse(reader, "param_desc", "describes no argument"));
}

static bool check_mode(const struct reader *reader, const char *mode)
{
    const char *given;

    return read_text(reader, "mode", &given) &&
           (text_equal(given, mode) ||
            refuse(reader, "mode",
                   "must be " CONFIG_MODE_BOARD " for msprof op and " CONFIG_MODE_SIMULATOR
                   " for msprof op simulator, so %s here, not %s",
                   mode, given));
}

/* A misspelt optional key would silently leave its default. */
static void warn_of_other_keys(const struct reader *reader)
{
    static const struct choice keys[] = {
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

    cJSON_ArrayForEach (item, reader->object) {
        if (!find_choice(keys, item->string))
            log_warning("%s: the key %s is unknown, and has no effect.", reader->file,
                        item->string);
    }
}

bool op_config_read(const char *path, const char *mode, struct op_config *config,
                    struct error *error)
{
    const char *unused;

    *config = (struct op_config){.document = json_read_file(AT_FDCWD, path, error),
                                 .output_directory = "./msopt_test_result"};
    const struct reader reader = {path, config->document, "", error};
    if (!config->document)
        return false;
    if (!cJSON_IsObject(config->document))
        return error_set(error, ERROR_INVALID, "%s must hold one JSON object.", path);
    warn_of_other_keys(&reader);
    return read_name(&reader, "kernel_name", &config->kernel_name) &&
           read_path(&reader, "kernel_path", 0, &config->kernel_path) &&
           read_choice(&reader, "magic", magics, &config->magic) && check_mode(&reader, mode) &&
           read_optional(&reader, "blockdim", 1, &config->blocks) &&
           read_optional(&reader, "device_id", 0, &config->device) &&
           read_tiling_key(&reader, config) &&
           (!has(&reader, "simulator_dump_path") ||
            read_text(&reader, "simulator_dump_path", &unused)) &&
           (!has(&reader, "output_data_path") ||
            read_text(&reader, "output_data_path", &config->output_directory)) &&
           read_each(&reader, "test_cases", take_case, config);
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
