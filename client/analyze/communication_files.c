#include "client/analyze/communication_files.h"

#include "client/analyze/communication.h"
#include "client/export/database.h"
#include "common/clock.h"
#include "common/json_writer.h"
#include "common/number_text.h"
#include "common/xalloc.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DECIMAL_MB 1e6
#define DECIMAL_MB_PLACES 6
#define QUOTIENT_STEPS 1e4
#define KEY_COLUMNS "hccl_op_name TEXT, group_name TEXT, "

struct json_file {
    struct out_buffer out;
    struct json_writer json; /* its `out` is NULL if the file is not wanted */
};

struct files {
    const struct analysis_request *request;
    struct json_file times_file;
    struct json_file matrix_file;
    struct database *db;
    struct db_table *times;
    struct db_table *links;
    struct db_table *matrix;
};

struct key {
    const char *name;
    char group[NUMBER_TEXT_MAX];
};

enum {
    TIME_FIGURES = 6,
    VOLUME_FIGURES = 3,
};

struct figures {
    double values[TIME_FIGURES];
};

static double quotient(double dividend, double divisor)
{
    return divisor ? rint(dividend / divisor * QUOTIENT_STEPS) / QUOTIENT_STEPS : 0;
}

static const char *const time_keys[TIME_FIGURES] = {"Start Timestamp(us)",      "Elapse Time(ms)",
                                                    "Transit Time(ms)",         "Wait Time(ms)",
                                                    "Synchronization Time(ms)", "Idle Time(ms)"};

static struct figures time_figures(const struct communication *sum)
{
    /* In two parts, since a double cannot hold epoch nanoseconds. */
    imaxdiv_t start = imaxdiv(sum->start, NS_PER_US);

    return (struct figures){{(double)start.quot + (double)start.rem / NS_PER_US,
                             sum->elapsed / NS_PER_MS, sum->transit / NS_PER_MS,
                             sum->wait / NS_PER_MS, sum->synchronization / NS_PER_MS,
                             (sum->elapsed - sum->transit - sum->wait) / NS_PER_MS}};
}

static const char *const volume_keys[VOLUME_FIGURES] = {"Transit Size(MB)", "Transit Time(ms)",
                                                        "Bandwidth(GB/s)"};

static struct figures volume_figures(const struct volume *volume)
{
    return (struct figures){{volume->bytes / DECIMAL_MB, volume->time / NS_PER_MS,
                             quotient(volume->bytes, volume->time)}};
}

static double large_packet_ratio(const struct link_use *use)
{
    return quotient((double)use->large_packets, (double)use->volume.count);
}

static void put_figures(struct json_writer *json, const char *const *keys, struct figures figures,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_put_real(json, keys[i], figures.values[i]);
}

static void put_source(struct json_writer *json, const struct files *files)
{
    if (files->request->simulated)
        json_put_string(json, "Data Source", "simulated");
}

static void put_link(struct json_writer *json, enum link_kind link, const struct link_use *use)
{
    char size_key[NUMBER_TEXT_MAX + 1];

    json_open(json, link_name(link), '{');
    put_figures(json, volume_keys, volume_figures(&use->volume), VOLUME_FIGURES);
    json_put_real(json, "Large Packet Ratio", large_packet_ratio(use));
    json_open(json, "Size Distribution", '{');
    array_each (size, &use->sizes) {
        *trim_zeros(put_fixed(size_key, (double)size->bytes / DECIMAL_MB, DECIMAL_MB_PLACES)) =
            '\0';
        json_open(json, size_key, '[');
        json_put_int(json, NULL, (int64_t)size->volume.count);
        json_put_real(json, NULL, size->volume.time / NS_PER_MS);
        json_close(json, ']');
    }
    json_close(json, '}');
    json_close(json, '}');
}

static void put_times(struct files *files, const char *key, const struct communication *sum)
{
    struct json_writer *json = &files->times_file.json;

    json_open(json, key, '{');
    json_open(json, "Communication Time Info", '{');
    put_figures(json, time_keys, time_figures(sum), TIME_FIGURES);
    json_put_real(json, "Wait Time Ratio", quotient(sum->wait, sum->wait + sum->transit));
    json_put_real(json, "Synchronization Time Ratio",
                  quotient(sum->synchronization, sum->synchronization + sum->transit));
    json_close(json, '}');
    json_open(json, "Communication Bandwidth Info", '{');
    for (enum link_kind link = 0; link < LINK_LOCAL; link++)
        put_link(json, link, &sum->links[link]);
    json_close(json, '}');
    put_source(json, files);
    json_close(json, '}');
}

static void put_matrix(struct files *files, const char *key, const struct communication *sum)
{
    struct json_writer *json = &files->matrix_file.json;
    char ranks[NUMBER_TEXT_MAX];

    json_open(json, key, '{');
    array_each (pair, &sum->pairs) {
        snprintf(ranks, sizeof(ranks), "%" PRIu32 "-%" PRIu32, pair->source, pair->destination);
        json_open(json, ranks, '{');
        json_put_string(json, "Transport Type", link_name(pair->link));
        put_figures(json, volume_keys, volume_figures(&pair->volume), VOLUME_FIGURES);
        put_source(json, files);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void put_members(struct files *files, const char *key, const struct communication *sum)
{
    if (files->times_file.json.out)
        put_times(files, key, sum);
    if (files->matrix_file.json.out)
        put_matrix(files, key, sum);
}

static void store_key(struct db_table *table, const struct key *key)
{
    db_cstr(table, key->name);
    db_cstr(table, key->group);
}

static void store_figures(struct db_table *table, struct figures figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        db_real(table, figures.values[i]);
}

static void store_packets(struct db_table *table, const struct key *key, enum link_kind link,
                          const struct link_use *use, const struct packet_size *size)
{
    store_key(table, key);
    db_cstr(table, link_name(link));
    store_figures(table, volume_figures(&use->volume), VOLUME_FIGURES);
    db_real(table, large_packet_ratio(use));
    db_real(table, (double)size->bytes / DECIMAL_MB);
    db_int(table, (int64_t)size->volume.count);
    db_real(table, size->volume.time / NS_PER_MS);
    db_end_row(table);
}

static void store_times(struct files *files, const struct key *key, const struct communication *sum)
{
    store_key(files->times, key);
    store_figures(files->times, time_figures(sum), TIME_FIGURES);
    db_end_row(files->times);
    for (enum link_kind link = 0; link < LINK_LOCAL; link++) {
        const struct link_use *use = &sum->links[link];

        if (use->volume.count && !use->sizes.count)
            store_packets(files->links, key, link, use, &(struct packet_size){0});
        array_each (size, &use->sizes)
            store_packets(files->links, key, link, use, size);
    }
}

static void store_rank(struct db_table *table, uint32_t rank)
{
    char text[NUMBER_TEXT_MAX];

    db_text(table, text, (size_t)(put_uint(text, rank) - text));
}

static void store_matrix(struct db_table *table, const struct key *key,
                         const struct communication *sum)
{
    array_each (pair, &sum->pairs) {
        store_key(table, key);
        store_rank(table, pair->source);
        store_rank(table, pair->destination);
        db_cstr(table, link_name(pair->link));
        store_figures(table, volume_figures(&pair->volume), VOLUME_FIGURES);
        db_end_row(table);
    }
}

static struct staged_file *create_file(struct stage *stage, const char *name, const char *ending,
                                       const char *suffix)
{
    char *stem = xasprintf("%s%s", name, ending);
    struct staged_file *file = stage_create(stage, OUTPUT_ANALYSIS, stem, suffix);

    free(stem);
    return file;
}

static void open_json(struct json_file *file, struct staged_file *staged)
{
    out_init(&file->out, staged_file_append, staged);
    file->json.out = &file->out;
    json_open(&file->json, NULL, '{');
}

static void close_json(struct json_file *file)
{
    if (!file->json.out)
        return;
    json_close(&file->json, '}');
    out_finish(&file->out);
}

static void open_files(struct files *files, struct stage *stage, const char *ending)
{
    const struct analysis_request *request = files->request;

    if (request->json && request->times)
        open_json(&files->times_file, create_file(stage, "communication", ending, ".json"));
    if (request->json && request->matrix)
        open_json(&files->matrix_file, create_file(stage, "communication_matrix", ending, ".json"));
    files->db = database_open(create_file(stage, "communication_analyzer", ending, ".db"), NULL);
    files->times = db_table_open(
        files->db, "CommAnalyzerTime",
        KEY_COLUMNS "start_timestamp NUMERIC, elapse_time NUMERIC, transit_time NUMERIC, wait_time "
                    "NUMERIC, synchronization_time NUMERIC, idle_time NUMERIC");
    files->links =
        db_table_open(files->db, "CommAnalyzerBandwidth",
                      KEY_COLUMNS "transport_type TEXT, transit_size NUMERIC, transit_time "
                                  "NUMERIC, bandwidth NUMERIC, large_packet_ratio NUMERIC, "
                                  "package_size NUMERIC, count NUMERIC, total_duration NUMERIC");
    files->matrix =
        db_table_open(files->db, "CommAnalyzerMatrix",
                      KEY_COLUMNS "src_rank TEXT, dst_rank TEXT, transport_type TEXT, transit_size "
                                  "NUMERIC, transit_time NUMERIC, bandwidth NUMERIC");
}

static void close_files(struct files *files)
{
    struct db_table *about = db_table_open(files->db, "META_DATA", "name TEXT, value TEXT");

    if (files->request->simulated) {
        db_cstr(about, "DATA_SOURCE");
        db_cstr(about, "simulated");
        db_end_row(about);
    }
    db_table_close(about);
    db_table_close(files->times);
    db_table_close(files->links);
    db_table_close(files->matrix);
    database_close(files->db);
    close_json(&files->times_file);
    close_json(&files->matrix_file);
}

static void write_collective(struct files *files, const struct capture *capture,
                             const struct device *device, const struct collective *collective)
{
    struct key key = {.name = capture_cstr(capture, collective->name)};
    struct communication one = {0};

    *put_uint(key.group, capture->collective_infos.items[collective->info].group_hash) = '\0';

    char *joined = xasprintf("%s@%s", key.name, key.group);

    communication_add(&one, capture, device, collective);
    put_members(files, joined, &one);
    if (files->request->times)
        store_times(files, &key, &one);
    if (files->request->matrix)
        store_matrix(files->matrix, &key, &one);
    communication_free(&one);
    free(joined);
}

static size_t write_device(struct files *files, struct stage *stage, const char *ending,
                           const struct capture *capture, const struct device *device)
{
    struct communication total = {0};
    size_t count = 0;

    array_each (collective, &device->collectives) {
        if (!communication_is_known(capture, device, collective))
            continue;
        if (count++ == 0)
            open_files(files, stage, ending);
        write_collective(files, capture, device, collective);
        communication_add(&total, capture, device, collective);
    }
    if (count) {
        total.start = 0;
        put_members(files, "Total HCCL Operators", &total);
        close_files(files);
    }
    communication_free(&total);
    return count;
}

size_t communication_write_files(const struct capture *capture,
                                 const struct analysis_request *request, struct stage *stage)
{
    size_t count = 0;

    array_each (device, &capture->devices) {
        char ending[DIRECTORY_NAME_SIZE + 1] = "";

        if (count)
            snprintf(ending, sizeof(ending), "_%s", device->directory.name);
        count += write_device(&(struct files){.request = request}, stage, ending, capture, device);
    }
    return count;
}
