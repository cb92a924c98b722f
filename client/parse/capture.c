/* Runs the stages of a parse: the host and each device side by side, then the joins. */
#include "client/parse/capture.h"

#include "client/parse/stages.h"
#include "client/parse/stream.h"
#include "common/ascend/enums.h"
#include "common/xalloc.h"

#include <stdlib.h>

#define FIRST_DRIVER_WITH_FLIPS 0x072211

struct device_job {
    struct device_parser parser;
    pthread_t thread;
    bool on_thread;
};

bool capture_has_batches(const struct capture *capture)
{
    return capture->chip->logs_flips && capture->driver_version >= FIRST_DRIVER_WITH_FLIPS;
}

static void read_id_mode(struct capture *capture)
{
    struct record_reader reader =
        reader_open_host(&capture->host, "compact.expand_stream_spec", HOST_COMPACT_SIZE);

    for (const void *record; (record = reader_next(&reader));)
        capture->expanded_ids = load_u8(record, sizeof(struct host_info)) == 1;
}

/* Runs before any other string is added, so that the ids fit in 16 bits. */
static void name_device_types(struct capture *capture, enum ascend_enum which, uint16_t *names)
{
    for (uint32_t type = 0; type < DEVICE_TYPE_COUNT; type++) {
        const char *name = ascend_enum_name(which, type);

        names[type] = (uint16_t)pool_add_cstr(&capture->strings, name ? name : "Other");
    }
}

static struct device_parser begin_device(const struct capture *capture, struct device *device,
                                         const struct device_type_names *names)
{
    return (struct device_parser){
        .device = device,
        .dialect = {capture->chip, capture->expanded_ids},
        .names = names,
        .windowed = capture->windowed,
        .has_batches = capture_has_batches(capture),
    };
}

static void end_device(struct device_parser *parser)
{
    map_free(&parser->stream_rows);
    array_free(&parser->stream_spans);
    array_free(&parser->flips);
    array_free(&parser->block_counts);
}

static void *parse_device(void *argument)
{
    struct device_parser *parser = argument;

    device_read_track(parser);
    device_find_iterations(parser->device);
    device_read_tasks(parser);
    device_read_clock_steps(parser->device);
    if (parser->device->pmu_mode == PMU_PER_TASK)
        device_read_task_pmu(parser);
    else if (parser->device->pmu_mode == PMU_SAMPLED)
        device_read_core_samples(parser);
    device_assign_batches(parser);
    return NULL;
}

static void close_open_ends(struct capture *capture)
{
    int64_t last = 0;

    if (capture->host.end == capture->host.begin)
        array_each (api, &capture->apis)
            last = MAX_OF(last, api->end);
    array_each (device, &capture->devices) {
        if (device->directory.end != device->directory.begin)
            continue;
        array_each (task, &device->tasks)
            last = MAX_OF(last, task->end);
        device->directory.end = MAX_OF(device->directory.end, last);
    }
    if (capture->host.end == capture->host.begin)
        capture->host.end = MAX_OF(capture->host.end, last);
}

void capture_parse(struct capture *capture)
{
    size_t count = capture->devices.count;
    struct device_job *jobs = xcalloc(count + 1, sizeof *jobs);
    struct device_type_names names;

    storage_spill_into(capture->scratch ? capture->scratch : capture->path);
    name_device_types(capture, ascend_sqe_enum(capture->chip), names.tasks);
    name_device_types(capture, ASCEND_SUB_TASK_TYPE, names.sub_tasks);
    read_id_mode(capture);
    for (size_t i = 0; i < count; i++) {
        jobs[i].parser = begin_device(capture, &capture->devices.items[i], &names);
        jobs[i].on_thread =
            pthread_create(&jobs[i].thread, NULL, parse_device, &jobs[i].parser) == 0;
    }
    parse_host(capture);
    for (struct device_job *job = jobs; job < jobs + count; job++) {
        if (job->on_thread)
            pthread_join(job->thread, NULL);
        else
            parse_device(&job->parser);
        join_launches(capture, &job->parser);
        report_losses(capture, job->parser.device);
        find_collectives(capture, job->parser.device);
        find_overlap(capture, job->parser.device);
        end_device(&job->parser);
    }
    free(jobs);
    report_absent_devices(capture);
    close_open_ends(capture);
}

void capture_parse_iterations(struct capture *capture)
{
    array_each (device, &capture->devices) {
        struct device_parser parser = begin_device(capture, device, NULL);

        device_read_track(&parser);
        device_find_iterations(device);
        end_device(&parser);
    }
}

void capture_finish(struct capture *capture)
{
    dictionary_report_unknown(&capture->dictionary, &capture->host);
    directory_report_unread(&capture->host);
    array_each (device, &capture->devices)
        directory_report_unread(&device->directory);
    findings_sort(&capture->findings);
}
