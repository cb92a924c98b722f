#include "client/export/request.h"

#include "client/parse/decimal.h"
#include "common/clock.h"
#include "common/json_read.h"
#include "common/number_text.h"
#include "common/out_buffer.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>

#define REPORTS_MEMBER "json_process"
/* About 31 years: any sum with an epoch time fits 64 bits. */
#define RANGE_LIMIT (NS_PER_S * NS_PER_S)

static const char *const layer_keys[] = {
    "ascend",
    "acc_pmu",
    "cann",
    "ddr",
    "stars_chip_trans",
    "hbm",
    "communication",
    "hccs",
    "os_runtime_api",
    "network_usage",
    "disk_usage",
    "memory_usage",
    "cpu_usage",
    "msproftx",
    "npu_mem",
    "overlap_analyse",
    "pcie",
    "sio",
    "stars_soc",
    "step_trace",
    "freq",
    "llc",
    "nic",
    "roce",
    "qos",
    "device_tx",
    "ccu",
    "biu_perf",
    "ub",
    "block_detail",
    "framework",
};

static int64_t unit_ns(const char *text, size_t size)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"", NS_PER_S}, {"s", NS_PER_S}, {"ms", NS_PER_MS}, {"us", NS_PER_US}, {"ns", 1}};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strlen(units[i].name) == size && strncmp(units[i].name, text, size) == 0)
            return units[i].ns;
    }
    return 0;
}

/* Leaves *ns as it is if the text is empty. */
static bool parse_time(const char *text, const char *end, int64_t *ns)
{
    const char *unit_at = text + strspn(text, "0123456789.");
    int64_t unit = unit_ns(unit_at, (size_t)(end - unit_at));

    return text == end || (unit && decimal_read(text, unit, ns) == unit_at && *ns < RANGE_LIMIT);
}

bool request_set_time_range(struct export_request *request, const char *text, struct error *error)
{
    const char *colon = strchr(text, ':');
    struct interval range = {-RANGE_LIMIT, RANGE_LIMIT};

    if (!colon || !text[1] || !parse_time(text, colon, &range.start) ||
        !parse_time(colon + 1, text + strlen(text), &range.end))
        return error_set(error, ERROR_INVALID,
                         "Argument --time-range: invalid value: %s. Give A:B in seconds since the "
                         "start of the capture, such as 1.5:2 or 200ms:350ms.",
                         text);
    if (range.start >= range.end)
        return error_set(
            error, ERROR_INVALID,
            "Argument --time-range: %s is empty. Give a start that lies before the end.", text);
    request->by_time = true;
    request->range = range;
    return true;
}

static uint64_t layer_bit(const char *key)
{
    for (size_t i = 0; key && i < COUNT_OF(layer_keys); i++) {
        if (text_equal(key, layer_keys[i]))
            return UINT64_C(1) << i;
    }
    return 0;
}

static bool read_layers(const cJSON *layers, const char *path, uint64_t *shown, struct error *error)
{
    if (!cJSON_IsObject(layers))
        return error_set(error, ERROR_INVALID,
                         "Argument --reports: %s has no object \"" REPORTS_MEMBER "\". Write it as "
                         "{\"" REPORTS_MEMBER "\": {\"ascend\": true}}.",
                         path);
    for (const cJSON *layer = layers->child; layer; layer = layer->next) {
        if (!layer_bit(layer->string))
            return error_set(
                error, ERROR_INVALID,
                "Argument --reports: %s names the unknown layer \"%s\". Use a key such as "
                "ascend, cann, communication or overlap_analyse.",
                path, layer->string);
        if (!cJSON_IsBool(layer))
            return error_set(
                error, ERROR_INVALID,
                "Argument --reports: \"%s\" in %s is not a boolean. Write true or false, "
                "without quotes.",
                layer->string, path);
        if (cJSON_IsTrue(layer))
            *shown |= layer_bit(layer->string);
    }
    return true;
}

bool request_set_reports(struct export_request *request, const char *path, struct error *error)
{
    cJSON *document = json_read_file(AT_FDCWD, path, error);
    uint64_t shown = 0;
    bool read = document && read_layers(cJSON_GetObjectItemCaseSensitive(document, REPORTS_MEMBER),
                                        path, &shown, error);

    cJSON_Delete(document);
    request->hidden_layers = ~shown;
    return read;
}

bool request_shows_layer(const struct export_request *request, const char *key)
{
    return !(request->hidden_layers & layer_bit(key));
}

static void format_bound(char *text, int64_t ns, const char *open_end)
{
    if (ns == RANGE_LIMIT || ns == -RANGE_LIMIT) {
        *put_literal(text, open_end) = '\0';
    } else {
        char *end = trim_zeros(put_fixed(text, (double)ns / NS_PER_S, NUMBER_DECIMALS_MAX));

        *put_literal(end, "s") = '\0';
    }
}

char *request_part_name(const struct export_request *request)
{
    char from[NUMBER_TEXT_MAX + 2], to[NUMBER_TEXT_MAX + 2];

    if (request->by_iteration)
        return xasprintf("model_%u_iteration_%u", request->model_id, request->iteration_id);
    if (!request->by_time)
        return xstrdup("");
    format_bound(from, request->range.start, "start");
    format_bound(to, request->range.end, "end");
    return xasprintf("window_%s_%s", from, to);
}
