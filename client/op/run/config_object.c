#include "client/op/run/config_object.h"

#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHOICES_SIZE = 256
};

void config_complain(const struct config_object *object, const char *key, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    error_format(object->error, ERROR_INVALID, "%s: %s%s %s.", object->file, object->place, key,
                 text);
}

static const cJSON *member(const struct config_object *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object->json, key);
}

bool config_has(const struct config_object *object, const char *key)
{
    return member(object, key) != NULL;
}

/* Programs differ on which of two equal keys counts, so neither does. */
const cJSON *config_require(const struct config_object *object, const char *key,
                            cJSON_bool (*is_right)(const cJSON *), const char *what)
{
    const cJSON *item = member(object, key);

    for (const cJSON *later = item ? item->next : NULL; later; later = later->next) {
        if (text_equal(later->string, key)) {
            config_complain(object, key, "is there twice");
            return NULL;
        }
    }
    if (is_right(item))
        return item;
    config_complain(object, key, item ? "must be %s" : "is missing; it must be %s", what);
    return NULL;
}

bool config_text(const struct config_object *object, const char *key, const char **text)
{
    const cJSON *item = config_require(object, key, cJSON_IsString, "a string");

    *text = item ? item->valuestring : "";
    return item && (**text || config_refuse(object, key, "is empty"));
}

bool config_name(const struct config_object *object, const char *key, const char **name)
{
    return config_text(object, key, name) &&
           ((strlen(*name) <= NAME_MAX && (*name)[strspn(*name, TEXT_NAME_CHARACTERS)] == '\0') ||
            config_refuse(object, key, "must be at most %d of A-Z, a-z, 0-9 and _, not %s",
                          NAME_MAX, *name));
}

const struct config_choice *config_find_choice(const struct config_choice *choice, const char *name)
{
    while (choice->name && !text_equal(choice->name, name))
        choice++;
    return choice->name ? choice : NULL;
}

bool config_choice(const struct config_object *object, const char *key,
                   const struct config_choice *choices, uint32_t *value)
{
    char list[CHOICES_SIZE] = "";
    const char *text;

    if (!config_text(object, key, &text))
        return false;
    const struct config_choice *found = config_find_choice(choices, text);
    for (const struct config_choice *choice = choices; choice->name; choice++)
        snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%s", *list ? ", " : "",
                 choice->name);
    *value = found ? found->value : 0;
    return found || config_refuse(object, key, "must be one of %s, not %s", list, text);
}

bool config_number(const struct config_object *object, const char *key, uint64_t minimum,
                   uint64_t maximum, uint64_t *value)
{
    const cJSON *item = config_require(object, key, cJSON_IsNumber, "an integer");

    return json_whole_number(item, minimum, maximum, value) ||
           (item &&
            config_refuse(object, key, "must be an integer in %" PRIu64 "-%" PRIu64 ", not %g",
                          minimum, maximum, item->valuedouble));
}

bool config_path(const struct config_object *object, const char *key, uint64_t size, char **path)
{
    const char *slash = strrchr(object->file, '/');
    struct stat status;
    const char *given;

    if (!config_text(object, key, &given))
        return false;
    *path = slash && *given != '/' && access(given, F_OK) != 0
                ? xasprintf("%.*s/%s", (int)(slash - object->file), object->file, given)
                : xstrdup(given);
    if (stat(*path, &status) != 0 || access(*path, R_OK) != 0)
        return config_refuse(object, key, "names %s, which cannot be read: %s", given,
                             strerror(errno));
    if (!S_ISREG(status.st_mode) || (!size && status.st_size == 0))
        return config_refuse(object, key, "names %s, which is %s", *path,
                             S_ISREG(status.st_mode) ? "empty" : "not a file");
    return !size || (uint64_t)status.st_size == size ||
           config_refuse(object, key,
                         "names %s, which has %jd bytes where %" PRIu64 " are described", *path,
                         (intmax_t)status.st_size, size);
}

bool config_each(const struct config_object *object, const char *key,
                 bool (*take)(const struct config_object *, void *), void *context)
{
    const cJSON *array = config_require(object, key, cJSON_IsArray, "an array of objects");
    struct config_object inner = *object;
    size_t used = strlen(inner.place);
    size_t index = 0;

    if (!array)
        return false;
    cJSON_ArrayForEach (inner.json, array) {
        snprintf(inner.place + used, sizeof(inner.place) - used, "%s[%zu].", key, index++);
        if (!cJSON_IsObject(inner.json))
            return config_refuse(object, key, "must hold only objects");
        if (!take(&inner, context))
            return false;
    }
    return index > 0 || config_refuse(object, key, "is empty");
}
