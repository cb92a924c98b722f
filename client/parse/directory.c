#include "client/parse/directory.h"

#include "client/base/sort.h"
#include "common/ascend/chips.h"
#include "common/io.h"
#include "common/json_read.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_LOG_SIZE (64 * KIB)
#define FILE_NAME_SIZE 64
#define NUMBER_TEXT_SIZE 32
#define HERTZ_PER_KILOHERTZ UINT64_C(1000)

static const struct finding_kind no_end = {
    "no_end_info", "directories", "without an end_info, as after a run that was killed", true};
static const struct finding_kind no_settings = {"no_settings", "directories",
                                                "without readable settings", true};
static const struct finding_kind unlisted = {"unreadable_directory", "directories",
                                             "whose data could not be listed", true};
static const struct finding_kind unread = {"undecoded_stream", "bytes",
                                           "in raw streams that are not decoded", false};
static const struct finding_kind collector_loss = {"collector_loss", "directories",
                                                   "where the collector reported lost data", true};

/* What a host_start.log or dev_start.log says about one moment. */
struct start_log {
    uint64_t monotonic;
    uint64_t ticks;
    uint64_t late_ticks;
};

const cJSON *metadata_first(const cJSON *object, const char *key)
{
    return cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(object, key), 0);
}

static const char *own_file(const struct directory *directory, const char *stem,
                            char path[FILE_NAME_SIZE])
{
    if (directory->device == HOST_DEVICE)
        snprintf(path, FILE_NAME_SIZE, "%s/%s", directory->name, stem);
    else
        snprintf(path, FILE_NAME_SIZE, "%s/%s.%d", directory->name, stem, directory->device);
    return path;
}

static bool log_value(const char *text, const char *key, uint64_t *value)
{
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
        const char *colon = at + strlen(key) + strspn(at + strlen(key), " \t");
        char *end;

        if (*colon != ':' && *colon != '=')
            continue;
        *value = strtoull(colon + 1, &end, 10);
        return end != colon + 1;
    }
    return false;
}

static bool read_start_log(const struct directory *directory, int capture_fd, const char *stem,
                           struct start_log *log, struct error *error)
{
    char path[FILE_NAME_SIZE];
    size_t size, kept = 0;
    char *text =
        io_read_file(capture_fd, own_file(directory, stem, path), LARGEST_LOG_SIZE, &size, error);

    if (!text)
        return false;
    /* The keys are ASCII, so this is all that UTF-16 needs. */
    for (size_t i = 0; i < size; i++)
        if (text[i])
            text[kept++] = text[i];
    text[kept] = '\0';
    bool whole = log_value(text, "clock_monotonic_raw", &log->monotonic) &&
                 log_value(text, "cntvct", &log->ticks);
    if (!log_value(text, "cntvct_diff", &log->late_ticks))
        log->late_ticks = 0;
    free(text);
    return whole || error_set(error, ERROR_INVALID, "%s lacks clock_monotonic_raw or cntvct", path);
}

static bool read_rate(const cJSON *object, const char *key, struct tick_rate *rate)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    char number[NUMBER_TEXT_SIZE];

    if (!cJSON_IsNumber(member))
        return tick_rate_parse(json_member_text(object, key), rate);
    snprintf(number, sizeof number, "%.6f", member->valuedouble);
    return tick_rate_parse(number, rate);
}

static bool anchor_device(struct directory *directory, int capture_fd, struct error *error)
{
    const struct chip *chip =
        chip_find((uint32_t)json_member_integer(directory->info, "platform_version", -1));
    struct timebase *clock = &directory->clock;
    struct start_log device;

    if (!read_start_log(directory, capture_fd, DEVICE_CLOCK_FILE, &device, error))
        return false;
    clock->anchor_ticks = device.ticks;
    clock->anchor_device = device.monotonic;
    if (!read_rate(metadata_first(directory->info, "DeviceInfo"), "hwts_frequency", &clock->rate) &&
        chip)
        clock->rate = tick_rate_from_hertz(chip->default_counter_khz * HERTZ_PER_KILOHERTZ);
    return true;
}

static bool anchor_clock(struct directory *directory, int capture_fd, struct error *error)
{
    struct timebase *clock = &directory->clock;
    struct start_log host;

    if (!read_rate(metadata_first(directory->info, "CPU"), "Frequency", &clock->rate))
        clock->rate = (struct tick_rate){.whole = 1};
    bool ticks_are_monotonic = clock->rate.whole == 1 && clock->rate.fraction == 0;
    if (directory->device == HOST_DEVICE && ticks_are_monotonic)
        return true;
    if (!read_start_log(directory, capture_fd, HOST_CLOCK_FILE, &host, error))
        return false;
    clock->anchor_monotonic =
        time_clamp((__int128)host.monotonic + tick_rate_span(clock->rate, host.late_ticks));
    clock->anchor_ticks = host.ticks;
    directory->host_clock = *clock;
    if (ticks_are_monotonic)
        directory->host_clock.anchor_ticks = (uint64_t)clock->anchor_monotonic;
    return directory->device == HOST_DEVICE || anchor_device(directory, capture_fd, error);
}

static int64_t wall_time(const cJSON *object, const char *key)
{
    return time_clamp((__int128)json_member_integer(object, key, 0) * NS_PER_US);
}

static bool read_begin(struct directory *directory, int capture_fd, struct error *error)
{
    char path[FILE_NAME_SIZE];

    directory->start_info =
        json_read_file(capture_fd, own_file(directory, START_FILE, path), error);
    if (!directory->start_info)
        return false;
    int64_t monotonic = json_member_integer(directory->start_info, "clockMonotonicRaw", -1);
    directory->begin = wall_time(directory->start_info, "collectionTimeBegin");
    directory->clock.wall_offset = directory->begin - monotonic;
    return (directory->begin > 0 && monotonic >= 0) ||
           error_set(error, ERROR_INVALID, "%s lacks collectionTimeBegin or clockMonotonicRaw",
                     path);
}

static void read_end_and_settings(struct directory *directory, int capture_fd)
{
    char path[FILE_NAME_SIZE];
    struct error error;
    cJSON *end_info = json_read_file(capture_fd, own_file(directory, END_FILE, path), &error);

    directory->end = wall_time(end_info, "collectionTimeEnd");
    cJSON_Delete(end_info);
    if (directory->end == 0) {
        directory->end = directory->begin;
        findings_add(directory->findings, &no_end, 1, "%s", directory->name);
    }
    snprintf(path, sizeof path, "%s/" SETTINGS_FILE, directory->name);
    directory->sample = json_read_file(capture_fd, path, &error);
    if (!directory->sample)
        findings_add(directory->findings, &no_settings, 1, "%s", error.text);
}

static bool slice_before(const struct slice *a, const struct slice *b)
{
    int order = strcmp(a->stream, b->stream);

    return order < 0 || (order == 0 && a->number < b->number);
}

DEFINE_SORT(sort_slices, struct slice, slice_before(a, b))

static void add_slice(struct directory *directory, const char *file, bool absent)
{
    const char *mark = strstr(file, SLICE_MARK);
    char suffix[NUMBER_TEXT_SIZE];
    struct stat status;
    uint64_t number;

    if (text_equal(file, "prof_collect.info"))
        findings_add(directory->findings, &collector_loss, 1, "%s/data/%s", directory->name, file);
    if (!mark || !text_to_u64(mark + strlen(SLICE_MARK), &number))
        return;
    /* A slice that cannot be examined stays listed, so that reading it reports why. */
    bool regular = fstatat(directory->data_fd, file, &status, 0) == 0 && S_ISREG(status.st_mode);
    char *stream = xstrndup(file, (size_t)(mark - file));
    snprintf(suffix, sizeof suffix, ".%d", directory->device);
    if (text_ends_with(stream, suffix))
        stream[strlen(stream) - strlen(suffix)] = '\0';
    *array_push(&directory->slices) = (struct slice){
        xstrdup(file), stream, number, regular ? (uint64_t)status.st_size : 0, absent, false};
}

/* A lost slice at the end of a stream leaves no gap in the numbers, but it may leave its .done. */
static void add_file(struct directory *directory, const char *name)
{
    if (!text_ends_with(name, DONE_SUFFIX)) {
        add_slice(directory, name, false);
        return;
    }
    char *file = xstrndup(name, strlen(name) - strlen(DONE_SUFFIX));

    if (faccessat(directory->data_fd, file, F_OK, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT)
        add_slice(directory, file, true);
    free(file);
}

static void list_slices(struct directory *directory, int capture_fd)
{
    char path[FILE_NAME_SIZE];

    snprintf(path, sizeof path, "%s/data", directory->name);
    directory->data_fd = openat(capture_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory->data_fd < 0 && errno == ENOENT)
        return;
    int fd = directory->data_fd < 0 ? -1 : fcntl(directory->data_fd, F_DUPFD_CLOEXEC, 0);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        findings_add(directory->findings, &unlisted, 1, "%s: %s", path, strerror(errno));
        io_close(&fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));)
        add_file(directory, entry->d_name);
    closedir(listing);
    sort_slices(directory->slices.items, directory->slices.count);
}

bool directory_open(struct directory *directory, int capture_fd, const char *name, int device,
                    struct findings *findings, struct error *error)
{
    char path[FILE_NAME_SIZE];

    *directory = (struct directory){.device = device, .data_fd = -1, .findings = findings};
    text_copy(directory->name, sizeof directory->name, name);
    directory->info = json_read_file(capture_fd, own_file(directory, MACHINE_FILE, path), error);
    if (!directory->info || !read_begin(directory, capture_fd, error) ||
        !anchor_clock(directory, capture_fd, error)) {
        directory_close(directory);
        return false;
    }
    read_end_and_settings(directory, capture_fd);
    list_slices(directory, capture_fd);
    return true;
}

void directory_close(struct directory *directory)
{
    array_each (slice, &directory->slices) {
        free(slice->file);
        free(slice->stream);
    }
    array_free(&directory->slices);
    if (directory->info)
        io_close(&directory->data_fd);
    cJSON_Delete(directory->info);
    cJSON_Delete(directory->sample);
    cJSON_Delete(directory->start_info);
    *directory = (struct directory){.findings = directory->findings};
}

void directory_report_unread(const struct directory *directory)
{
    array_each (slice, &directory->slices)
        if (!slice->read)
            findings_add(directory->findings, &unread, slice->size, "%s/data/%s", directory->name,
                         slice->stream);
}
