#include "client/base/json_scan.h"

static void skip_space(struct json_scan *scan)
{
    while (scan->at < scan->end && (unsigned char)*scan->at <= ' ')
        scan->at++;
}

bool json_scan_take(struct json_scan *scan, char wanted)
{
    skip_space(scan);
    if (scan->at == scan->end || *scan->at != wanted)
        return false;
    scan->at++;
    return true;
}

/* From after the opening quote to the closing one, or to the end. */
static const char *string_end(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

bool json_scan_key(struct json_scan *scan, struct string *key)
{
    if (!json_scan_take(scan, '"'))
        return false;

    const char *end = string_end(scan->at, scan->end);

    *key = (struct string){scan->at, (size_t)(end - scan->at)};
    scan->at = end + (end < scan->end);
    return json_scan_take(scan, ':');
}

bool json_scan_value(struct json_scan *scan, struct string *value)
{
    size_t depth = 0;

    skip_space(scan);

    const char *at = scan->at;

    for (; at < scan->end; at++) {
        bool closes = *at == '}' || *at == ']';

        if (!depth && (closes || *at == ',' || (unsigned char)*at <= ' '))
            break;
        if (*at == '"' && (at = string_end(at + 1, scan->end)) == scan->end)
            break;
        depth = depth + (*at == '{' || *at == '[') - closes;
    }
    *value = (struct string){scan->at, (size_t)(at - scan->at)};
    scan->at = at;
    if (at == scan->end)
        return false;
    json_scan_take(scan, ',');
    return value->length > 0;
}

bool json_scan_enter_list(struct json_scan *scan, const char *name)
{
    struct string key, value;

    if (json_scan_take(scan, '{')) {
        while (json_scan_key(scan, &key) && !string_is(key, name) && json_scan_value(scan, &value))
            continue;
    }
    return json_scan_take(scan, '[');
}
