#include "common/json_read.h"

#include "common/io.h"
#include "common/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static cJSON *refuse(const char *text, const char *at, const char *name, const char *cause,
                     struct error *error)
{
    size_t line = 1;
    const char *line_start = text;

    for (const char *p = text; p < at; p++) {
        if (*p == '\n') {
            line++;
            line_start = p + 1;
        }
    }
    error_format(error, ERROR_INVALID, "%s, line %zu, column %td: %s", name, line,
                 at - line_start + 1, cause);
    return NULL;
}

/* The bracket that goes past the depth limit, or NULL. */
static const char *too_deep(const char *text, size_t size)
{
    int depth = 0;
    bool in_string = false;

    for (size_t i = 0; i < size; i++) {
        if (in_string && text[i] == '\\')
            i++;
        else if (text[i] == '"')
            in_string = !in_string;
        else if (!in_string && (text[i] == ']' || text[i] == '}'))
            depth--;
        else if (!in_string && (text[i] == '[' || text[i] == '{') && ++depth > JSON_MAX_DEPTH)
            return text + i;
    }
    return NULL;
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    return at;
}

static cJSON *read_utf8(const char *text, size_t size, const char *name, struct error *error)
{
    const char *end = text + size;
    const char *stop = too_deep(text, size);

    if (stop)
        return refuse(text, stop, name, "nested deeper than the limit of 64 levels", error);
    if (skip_space(text, end) == end)
        return refuse(text, text, name, "the file is empty; JSON is expected", error);

    cJSON *document = cJSON_ParseWithLengthOpts(text, size, &stop, false);
    if (!document)
        return refuse(text, stop, name, "not valid JSON", error);
    stop = skip_space(stop, end);
    if (stop == end)
        return document;
    cJSON_Delete(document);
    return refuse(text, stop, name, "text follows the end of the JSON document", error);
}

static cJSON *read_utf16(const char *text, size_t size, const char *name, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");

    if (converter == (iconv_t)-1) {
        error_format(error, ERROR_INVALID, "%s is in UTF-16; save it as UTF-8", name);
        return NULL;
    }

    size_t room = 2 * size;
    char *converted = malloc(room);
    char *in = (char *)text;
    char *out = converted;
    cJSON *document = NULL;

    if (converted && iconv(converter, &in, &size, &out, &room) != (size_t)-1)
        document = read_utf8(converted, (size_t)(out - converted), name, error);
    else
        error_format(error, ERROR_INVALID, "%s is not valid UTF-16; save it as UTF-8", name);
    free(converted);
    iconv_close(converter);
    return document;
}

cJSON *json_read_text(const char *text, size_t size, const char *name, struct error *error)
{
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return read_utf16(text, size, name, error);
    if (size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0)
        return read_utf8(text + 3, size - 3, name, error);
    return read_utf8(text, size, name, error);
}

cJSON *json_read_file(int dir_fd, const char *path, struct error *error)
{
    size_t size;
    char *text = io_read_file(dir_fd, path, JSON_MAX_BYTES, &size, error);
    cJSON *document = text ? json_read_text(text, size, path, error) : NULL;

    free(text);
    return document;
}

const char *json_member_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));

    return text ? text : "";
}

int64_t json_member_integer(const cJSON *object, const char *key, int64_t fallback)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    const char *text = json_member_text(object, key);
    char *end;

    if (cJSON_IsNumber(member)) {
        double value = member->valuedouble;
        return value > (double)-JSON_INTEGER_LIMIT && value < (double)JSON_INTEGER_LIMIT
                   ? (int64_t)value
                   : fallback;
    }
    long long value = strtoll(text, &end, 10);
    bool whole = end != text && (*end == '\0' || *end == '.');
    return whole && value > -JSON_INTEGER_LIMIT && value < JSON_INTEGER_LIMIT ? value : fallback;
}

bool json_whole_number(const cJSON *node, uint64_t minimum, uint64_t maximum, uint64_t *value)
{
    double number = cJSON_GetNumberValue(node);

    *value = 0;
    /* NaN, which stands for what is no number, fails both comparisons. */
    if (!(number >= 0 && number < 0x1p64))
        return false;
    *value = (uint64_t)number;
    return (double)*value == number && *value >= minimum && *value <= maximum;
}
