#include "client/collect/metadata.h"

#include "client/base/document.h"
#include "client/collect/sample_settings.h"
#include "common/ascend/capture_files.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define INTERFACES "/sys/class/net/"

enum {
    HOST = -1,
    KHZ_PER_MHZ = 1000,
};

/* Takes `text`. Most names under device_<d> end in the device's number. */
static bool save(const struct recording *recording, int device, const char *name, char *text)
{
    char *path = device == HOST ? xasprintf("host/%s", name)
                 : text_equal(name, SETTINGS_FILE)
                     ? xasprintf("device_%d/%s", device, name)
                     : xasprintf("device_%d/%s.%d", device, name, device);
    char *done_path = xasprintf("%s" DONE_SUFFIX, path);
    char *done = xasprintf("filesize:%zu\n", strlen(text));
    struct error error;
    bool saved = io_replace_file(recording->fd, path, text, strlen(text), &error) &&
                 io_replace_file(recording->fd, done_path, done, strlen(done), &error);
    int cause = errno;

    free(done);
    free(done_path);
    free(path);
    free(text);
    errno = cause;
    return saved;
}

static bool make_directories(const struct recording *recording, int device)
{
    char path[NAME_MAX] = "host";

    if (device != HOST)
        snprintf(path, sizeof(path), "device_%d", device);
    if (mkdirat(recording->fd, path, IO_DIRECTORY_MODE) < 0)
        return false;
    snprintf(path + strlen(path), sizeof(path) - strlen(path), "/data");
    return mkdirat(recording->fd, path, IO_DIRECTORY_MODE) == 0;
}

/* The wall clock has microseconds only, so the monotonic time is moved back to match it. */
static char *describe_instant(const struct job_facts *job, int64_t raw_ns, bool is_end)
{
    static const char *const keys[][2] = {{"collectionTimeBegin", "collectionDateBegin"},
                                          {"collectionTimeEnd", "collectionDateEnd"}};
    int64_t wall_us = (raw_ns + job->wall_offset_ns) / NS_PER_US + is_end;
    struct document document;
    struct json_writer *json = document_begin(&document, false);
    char date[CLOCK_DATE_SIZE];

    clock_format_date(wall_us / US_PER_S, date);
    document_put_format(json, "clockMonotonicRaw", "%" PRId64,
                        wall_us * NS_PER_US - job->wall_offset_ns);
    document_put_format(json, keys[is_end][0], "%" PRId64, wall_us);
    document_put_format(json, keys[is_end][1], "%s.%06d", date, (int)(wall_us % US_PER_S));
    json_put_string(json, keys[!is_end][0], "");
    json_put_string(json, keys[!is_end][1], "");
    return document_end(&document);
}

static void describe_device(struct json_writer *json, const Profd__DeviceOpened *opened)
{
    const Profd__DeviceFacts *facts = opened->facts;

    json_open(json, NULL, '{');
    json_put_int(json, "id", opened->logical_id);
    document_put_format(json, "hwts_frequency", "%u.%03u000", facts->counter_khz / KHZ_PER_MHZ,
                        facts->counter_khz % KHZ_PER_MHZ);
    document_put_format(json, "aic_frequency", "%u", facts->core_mhz);
    document_put_format(json, "aiv_frequency", "%u", facts->core_mhz);
    json_put_int(json, "ai_core_num", facts->cube_cores);
    json_put_int(json, "aiv_num", facts->vector_cores);
    json_put_int(json, "ai_cpu_core_num", facts->ai_cpus);
    json_put_int(json, "ai_cpu_core_id", facts->first_ai_cpu);
    json_put_int(json, "aicpu_occupy_bitmap", facts->ai_cpu_bitmap);
    json_put_int(json, "ctrl_cpu_core_num", facts->control_cpus);
    json_put_int(json, "ts_cpu_core_num", facts->ts_cpus);
    json_put_string(json, "soc", facts->soc);
    json_close(json, '}');
}

/* Interfaces that have hardware behind them and know their speed, in Mbit/s. */
static void describe_cards(struct json_writer *json)
{
    glob_t cards = {0};

    glob(INTERFACES "*/device", 0, NULL, &cards);
    for (size_t i = 0; i < cards.gl_pathc; i++) {
        char *name = cards.gl_pathv[i] + strlen(INTERFACES);

        *strchr(name, '/') = '\0';

        char *path = xasprintf("%s/speed", cards.gl_pathv[i]);
        char *text = io_read_file(AT_FDCWD, path, KIB * KIB, NULL, &(struct error){0});
        long speed = text ? strtol(text, NULL, 10) : 0;

        if (speed > 0) {
            json_open(json, NULL, '{');
            json_put_string(json, "netCardName", name);
            json_put_int(json, "speed", speed);
            json_close(json, '}');
        }
        free(text);
        free(path);
    }
    globfree(&cards);
}

/* An empty Frequency says that host times are CLOCK_MONOTONIC_RAW, not counter ticks. */
static void describe_host(struct json_writer *json, const struct job_facts *job)
{
    struct utsname system = {0};
    struct sysinfo memory = {0};

    uname(&system);
    sysinfo(&memory);
    json_put_string(json, "hostname", system.nodename);
    json_put_string(json, "hwtype", system.machine);
    document_put_format(json, "OS", "%s-%s-%s", system.sysname, system.release, system.version);
    json_put_int(json, "memoryTotal", (int64_t)(memory.totalram * memory.mem_unit / KIB));
    json_put_int(json, "cpuNums", get_nprocs());
    json_put_int(json, "sysClockFreq", sysconf(_SC_CLK_TCK));
    json_open(json, "netCard", '[');
    if (job->samples_network)
        describe_cards(json);
    json_close(json, ']');
    json_open(json, "CPU", '[');
    json_open(json, NULL, '{');
    json_put_int(json, "Id", 0);
    json_put_string(json, "Name", "");
    json_put_string(json, "Type", "");
    json_put_string(json, "Frequency", "");
    document_put_format(json, "Logical_CPU_Count", "%d", get_nprocs());
    json_close(json, '}');
    json_close(json, ']');
}

/* `opened` is NULL until the process has a device. */
static char *describe_machine(const struct recording *recording, int device,
                              const Profd__DeviceOpened *opened)
{
    struct document document;
    struct json_writer *json = document_begin(&document, false);

    json_put_string(json, "version", "1.0");
    json_put_string(json, "jobInfo", "NA");
    /* Parsers use it only to tell how ranges on streams are marked, and ours are as in 9.1. */
    if (recording->job->settings->markers)
        json_put_string(json, "cannVersion", "9.1.0");
    document_put_format(json, "pid", "%u", recording->pid);
    json_put_string(json, "pid_name", recording->name);
    json_put_int(json, "rank_id", recording->rank);
    if (opened)
        document_put_format(json, "platform_version", "%u", opened->facts->chip);
    else
        json_put_string(json, "platform_version", "");
    json_put_int(json, "drvVersion", opened ? opened->facts->driver_version : 0);
    if (device == HOST)
        json_put_string(json, "devices", "");
    else
        document_put_format(json, "devices", "%d", device);
    json_open(json, "DeviceInfo", '[');
    if (device != HOST && opened)
        describe_device(json, opened);
    json_close(json, ']');
    describe_host(json, recording->job);
    return document_end(&document);
}

static bool save_description(const struct recording *recording, int device,
                             const Profd__DeviceOpened *opened)
{
    return save(recording, device, MACHINE_FILE, describe_machine(recording, device, opened)) &&
           save(recording, device, SETTINGS_FILE,
                sample_settings_describe(recording->job->settings, device == HOST, opened));
}

static bool begin_directory(const struct recording *recording, int device, int64_t raw_ns,
                            const Profd__DeviceOpened *opened)
{
    char section[NAME_MAX] = "Host";

    if (device != HOST)
        snprintf(section, sizeof(section), "Device%d", device);
    return make_directories(recording, device) && save_description(recording, device, opened) &&
           save(recording, device, START_FILE, describe_instant(recording->job, raw_ns, false)) &&
           save(recording, device, HOST_CLOCK_FILE,
                xasprintf("[%s]\nclock_monotonic_raw: %" PRId64 "\ncntvct: %" PRId64
                          "\ncntvct_diff: 0\n",
                          section, raw_ns, raw_ns));
}

bool metadata_begin_host(const struct recording *recording)
{
    return begin_directory(recording, HOST, recording->job->began_raw_ns, NULL);
}

bool metadata_begin_device(const struct recording *recording, const Profd__DeviceOpened *opened)
{
    int device = (int)opened->logical_id;

    return (recording->devices.count > 1 || save_description(recording, HOST, opened)) &&
           begin_directory(recording, device, opened->host_raw_ns, opened) &&
           save(recording, device, DEVICE_CLOCK_FILE,
                xasprintf("clock_monotonic_raw: %" PRIu64 "\ncntvct: %" PRIu64 "\n",
                          opened->device_raw_ns, opened->device_ticks));
}

bool metadata_end(const struct recording *recording)
{
    int64_t now = clock_raw_ns();

    array_each (device, &recording->devices) {
        if (!save(recording, (int)device->logical, END_FILE,
                  describe_instant(recording->job, now, true)))
            return false;
    }
    return save(recording, HOST, END_FILE, describe_instant(recording->job, now, true));
}
