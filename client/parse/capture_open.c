/* Opening and closing a capture: its directories and what their metadata says. */
#include "client/parse/capture.h"

#include "client/base/sort.h"
#include "common/json_read.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>

#define DEVICE_PREFIX "device_"
#define LARGEST_DEVICE_ID 4095

static const struct finding_kind bad_metadata = {"bad_metadata", "directories",
                                                 "skipped for unusable metadata", true};

/* For a process that used no NPU. */
static const struct chip no_chip = {
    .id = UINT32_MAX, .name = "UNKNOWN", .family = CHIP_FAMILY_STARS};

static const char *const fixed_strings[FIXED_STRING_COUNT] = {
    [STRING_NA] = "N/A",          [STRING_EMPTY] = "",
    [STRING_ZERO] = "0",          [STRING_YES] = "YES",
    [STRING_NO] = "NO",           [STRING_STATIC] = "static",
    [STRING_DYNAMIC] = "dynamic", [STRING_COMMUNICATION] = "COMMUNICATION",
};

const struct operator_info operator_unknown = {
    .attributes = STRING_EMPTY, .listed = true, .computes = true};

_Static_assert(STRING_NA == 0, "text that is left out of an initialiser is N/A");

/* The keys of one kind of core in info.json and sample.json. */
static const struct {
    const char *megahertz, *cores, *mode, *group, *events;
} core_keys[CORE_KIND_COUNT] = {
    {"aic_frequency", "ai_core_num", "ai_core_profiling_mode", "ai_core_metrics",
     "ai_core_profiling_events"},
    {"aiv_frequency", "aiv_num", "aiv_profiling_mode", "aiv_metrics", "aiv_profiling_events"},
};

DEFINE_SORT(sort_devices, struct device, a->id < b->id)

const struct directory *capture_main_directory(const struct capture *capture)
{
    return capture->host.info ? &capture->host : &capture->devices.items[0].directory;
}

/* Leaves in `error` why a directory was skipped, if one was. */
static void open_entry(struct capture *capture, int fd, const char *name, struct error *error)
{
    struct device device = {0};
    uint64_t id;
    bool opened;

    if (text_equal(name, "host")) {
        opened = directory_open(&capture->host, fd, name, HOST_DEVICE, &capture->findings, error);
    } else if (text_starts_with(name, DEVICE_PREFIX) &&
               text_to_u64(name + strlen(DEVICE_PREFIX), &id) && id <= LARGEST_DEVICE_ID) {
        device.id = (int)id;
        opened = directory_open(&device.directory, fd, name, device.id, &capture->findings, error);
        if (opened)
            *array_push(&capture->devices) = device;
    } else {
        return;
    }
    if (!opened)
        findings_add(&capture->findings, &bad_metadata, 1, "%s", error->text);
}

/* The verdict reports a file that cannot be read. */
static bool is_window(int capture_fd)
{
    cJSON *collection = json_read_file(capture_fd, COLLECTION_FILE, &(struct error){0});
    bool window = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(collection, "window"));

    cJSON_Delete(collection);
    return window;
}

static bool open_directories(struct capture *capture, struct error *error)
{
    struct error skipped = {.text = "it has no host or device_<n> directory"};
    DIR *listing = opendir(capture->path);

    if (!listing)
        return error_errno(error, "cannot open %s", capture->path);
    for (const struct dirent *entry; (entry = readdir(listing));)
        open_entry(capture, dirfd(listing), entry->d_name, &skipped);
    capture->windowed = is_window(dirfd(listing));
    closedir(listing);
    sort_devices(capture->devices.items, capture->devices.count);
    return capture->host.info || capture->devices.count ||
           error_set(error, ERROR_INVALID, "%s holds no usable capture: %s", capture->path,
                     skipped.text);
}

static bool identify_chip(struct capture *capture, const struct directory *directory,
                          struct error *error)
{
    int64_t id = json_member_integer(directory->info, "platform_version", -1);
    const char *text = json_member_text(directory->info, "platform_version");
    uint32_t narrow = id < 0 || id > UINT32_MAX ? UINT32_MAX : (uint32_t)id;
    const char *known = chip_unsupported_name(narrow);

    capture->chip = chip_find(narrow);
    if (id < 0 && directory->device == HOST_DEVICE)
        capture->chip = &no_chip;
    if (capture->chip)
        return true;
    if (id < 0)
        return error_set(error, ERROR_INVALID,
                         "%s/%s names no known chip: platform_version in its info.json is \"%s\"",
                         capture->path, directory->name, text);
    return error_set(error, ERROR_INVALID,
                     "%s is from %s%s (platform_version %" PRId64
                     "), whose records this version cannot decode; use the vendor's parser",
                     capture->path, known ? "chip " : "an unknown chip", known ? known : "", id);
}

static uint32_t count_in(const cJSON *object, const char *key)
{
    int64_t value = json_member_integer(object, key, 0);

    return value < 0 || value > UINT32_MAX ? 0 : (uint32_t)value;
}

static void describe_cores(const struct chip *chip, struct device *device, enum core_kind kind)
{
    const cJSON *hardware = metadata_first(device->directory.info, "DeviceInfo");
    const cJSON *sample = device->directory.sample;
    const char *mode = json_member_text(sample, core_keys[kind].mode);
    struct metrics_events events;

    device->megahertz[kind] = count_in(hardware, core_keys[kind].megahertz);
    device->cores[kind] = count_in(hardware, core_keys[kind].cores);
    if (!device->megahertz[kind])
        device->megahertz[kind] = device->megahertz[CORE_CUBE];
    text_copy(events.group, sizeof events.group, json_member_text(sample, core_keys[kind].group));
    if (!metrics_parse_events(json_member_text(sample, core_keys[kind].events), &events))
        return;
    metrics_bind(chip, &events, &device->metrics[kind]);
    if (device->pmu_mode == PMU_OFF && *mode)
        device->pmu_mode = text_equal(mode, "sample-based") ? PMU_SAMPLED : PMU_PER_TASK;
}

static bool is_level0(const cJSON *sample)
{
    return text_equal(json_member_text(sample, "profLevel"), "l0") ||
           text_equal(json_member_text(sample, "prof_level"), "level0");
}

static bool describe(struct capture *capture, struct error *error)
{
    const struct directory *main = capture_main_directory(capture);

    if (!capture->devices.count && !identify_chip(capture, main, error))
        return false;
    array_each (device, &capture->devices) {
        const struct chip *first = capture->chip;

        if (!identify_chip(capture, &device->directory, error))
            return false;
        if (first && first != capture->chip)
            return error_set(error, ERROR_INVALID, "%s mixes the chips %s and %s", capture->path,
                             first->name, capture->chip->name);
        describe_cores(capture->chip, device, CORE_CUBE);
        describe_cores(capture->chip, device, CORE_VECTOR);
    }
    capture->pid = count_in(main->info, "pid");
    capture->driver_version = json_member_integer(main->info, "drvVersion", 0);
    capture->level0 = is_level0(main->sample);
    return true;
}

struct capture *capture_open(const char *path, struct error *error)
{
    struct capture *capture = xcalloc(1, sizeof *capture);

    capture->path = xstrdup(path);
    capture->host.findings = &capture->findings;
    capture->dictionary.strings = &capture->strings;
    for (size_t i = 0; i < COUNT_OF(fixed_strings); i++)
        pool_add_cstr(&capture->strings, fixed_strings[i]);
    if (open_directories(capture, error) && describe(capture, error))
        return capture;
    capture_close(capture);
    return NULL;
}

static void close_device(struct device *device)
{
    directory_close(&device->directory);
    array_free(&device->tasks);
    array_free(&device->pmu);
    array_free(&device->collectives);
    array_free(&device->transfers);
    array_free(&device->iterations);
    array_free(&device->iteration_parts);
    array_free(&device->trace_points);
    array_free(&device->clock_steps);
    array_free(&device->core_samples);
    array_free(&device->core_totals);
    for (int kind = 0; kind < OVERLAP_KIND_COUNT; kind++)
        array_free(&device->overlap[kind]);
}

void capture_close(struct capture *capture)
{
    if (!capture)
        return;
    array_each (device, &capture->devices)
        close_device(device);
    array_free(&capture->devices);
    directory_close(&capture->host);
    findings_free(&capture->findings);
    pool_free(&capture->strings);
    dictionary_free(&capture->dictionary);
    array_free(&capture->api_kinds);
    array_free(&capture->apis);
    array_free(&capture->operators);
    array_free(&capture->launches);
    array_free(&capture->copies);
    array_free(&capture->transfer_infos);
    array_free(&capture->collective_infos);
    array_free(&capture->fusions);
    array_free(&capture->host_operators);
    map_free(&capture->model_names);
    map_free(&capture->logical_streams);
    free(capture->path);
    free(capture);
}
