#include "common/ascend/op_dump.h"

#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define BLANKS " \t\r"

static const char *const core_names[CORE_KIND_COUNT] = {"Cube", "Vector"};

static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
    {"Tick kHz", offsetof(struct op_collection, tick_khz)},
    {"Core MHz", offsetof(struct op_collection, megahertz)},
    {"Cube Cores", offsetof(struct op_collection, cube_cores)},
    {"Memory Maker", offsetof(struct op_collection, memory_maker)},
    {"Passes", offsetof(struct op_collection, plan.count)},
};

PRINTF_LIKE(2) static void append(char *text, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text + length, OP_COLLECTION_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

static void append_events(char *text, const uint16_t events[OP_PASS_SLOTS])
{
    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++)
        append(text, "%u%c", events[slot], slot + 1 < OP_PASS_SLOTS ? ',' : '\n');
}

size_t op_collection_format(const struct op_collection *collection,
                            char out[OP_COLLECTION_TEXT_SIZE])
{
    char metrics[OP_METRICS_TEXT_SIZE];

    op_metrics_format(collection->metrics, metrics);
    out[0] = '\0';
    append(out, "Version=%d\nSimulated=%d\nMetrics=%s\n", OP_COLLECTION_VERSION,
           collection->simulated, metrics);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        append(out, "%s=%u\n", numbers[i].key,
               *(const uint32_t *)((const char *)collection + numbers[i].offset));
    for (uint32_t pass = 0; pass < collection->plan.count; pass++) {
        for (int core = 0; core < CORE_KIND_COUNT; core++) {
            append(out, "Pass %u %s=", pass + 1, core_names[core]);
            append_events(out, collection->plan.passes[pass].events[core]);
        }
    }
    append(out, "L2 Events=");
    append_events(out, collection->plan.l2_events);
    append(out, "End=1\n");
    return strlen(out);
}

static char *trim(char *text)
{
    size_t length;

    text += strspn(text, BLANKS);
    for (length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

bool op_dump_next_pair(char **text, const char **key, const char **value)
{
    while (*text) {
        char *rest = strsep(text, "\n");
        char *name = strsep(&rest, "=");

        name += text_bom_length(name);
        if (rest) {
            *key = trim(name);
            *value = trim(rest);
            return true;
        }
    }
    return false;
}

static bool parse_number(const char *text, uint32_t *number)
{
    uint64_t wide;

    if (!text_to_u64(text, &wide) || wide > UINT32_MAX)
        return false;
    *number = (uint32_t)wide;
    return true;
}

static bool parse_events(const char *text, uint16_t events[OP_PASS_SLOTS])
{
    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++) {
        char *end;
        unsigned long event = strtoul(text, &end, 10);

        if (end == text || event > UINT16_MAX)
            return false;
        end += strspn(end, BLANKS);
        if (*end != (slot + 1 < OP_PASS_SLOTS ? ',' : '\0'))
            return false;
        events[slot] = (uint16_t)event;
        text = end + 1;
    }
    return true;
}

static bool parse_pair(const char *key, const char *value, struct op_collection *collection)
{
    struct error ignored;

    if (text_equal(key, "Simulated")) {
        collection->simulated = text_equal(value, "1");
        return collection->simulated || text_equal(value, "0");
    }
    if (text_equal(key, "Metrics"))
        return op_metrics_parse(value, &collection->metrics, &ignored);
    if (text_equal(key, "L2 Events"))
        return parse_events(value, collection->plan.l2_events);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (text_equal(key, numbers[i].key))
            return parse_number(value, (uint32_t *)((char *)collection + numbers[i].offset));
    }
    for (uint32_t pass = 0; pass < OP_MAX_PASSES; pass++) {
        for (int core = 0; core < CORE_KIND_COUNT; core++) {
            char name[sizeof("Pass 4294967295 Vector")];

            snprintf(name, sizeof(name), "Pass %u %s", pass + 1, core_names[core]);
            if (text_equal(key, name))
                return parse_events(value, collection->plan.passes[pass].events[core]);
        }
    }
    return true;
}

bool op_collection_parse(char *text, struct op_collection *collection, struct error *error)
{
    const char *key, *value;
    uint32_t version;
    bool ended = false;

    *collection = (struct op_collection){0};
    if (!op_dump_next_pair(&text, &key, &value) || !text_equal(key, "Version") ||
        !parse_number(value, &version))
        return error_set(error, ERROR_INVALID, "it does not start with a Version line");
    if (version > OP_COLLECTION_VERSION)
        return error_set(error, ERROR_INVALID, "its version is %u, which needs a newer msprof",
                         version);
    while (op_dump_next_pair(&text, &key, &value)) {
        if (!parse_pair(key, value, collection))
            return error_set(error, ERROR_INVALID, "'%s' is no value for %s", value, key);
        ended |= text_equal(key, "End");
    }
    if (!ended)
        return error_set(error, ERROR_INVALID, "it is cut short: the End line is missing");
    if (!collection->metrics)
        return error_set(error, ERROR_INVALID, "it has no Metrics line");
    if (collection->plan.count < 1 || collection->plan.count > OP_MAX_PASSES)
        return error_set(error, ERROR_INVALID, "Passes must be 1 to %d", OP_MAX_PASSES);
    return true;
}
