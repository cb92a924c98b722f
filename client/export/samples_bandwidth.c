/* Traffic of HBM, DDR and the last-level cache. */
#include "client/base/sort.h"
#include "client/export/samples.h"

#include <math.h>
#include <stdio.h>

#define COUNTER_NAME_SIZE 64
#define RATE_HEADER "Device_id,Metric,Read(MB/s),Write(MB/s)"

static const char *const directions[] = {"read", "write"};
static const char *const direction_titles[] = {"Read", "Write"};
static const char *const rate_series[] = {"Read(MB/s)", "Write(MB/s)"};

/* The two columns that a summary has for an HBM stack or a cache. */
struct unit {
    uint32_t id;
    struct spread columns[2];
};

struct units ARRAY_OF(struct unit);

typedef void unit_measure(struct unit *unit, const struct unit_sample *sample);

DEFINE_SORT(sort_units, struct unit, a->id < b->id)

static void measure_hbm(struct unit *unit, const struct unit_sample *sample)
{
    spread_add(&unit->columns[sample->write], sample->rate / BYTES_PER_MB);
}

static void measure_llc(struct unit *unit, const struct unit_sample *sample)
{
    spread_add(&unit->columns[0], sample->hit_ratio * PERCENT);
    spread_add(&unit->columns[1], sample->rate / BYTES_PER_MB);
}

/* A NULL `id` stands for the mean of all units. */
static void write_unit(struct summary *summary, int device, const char *mode, const uint32_t *id,
                       const struct spread columns[2])
{
    summary_device(summary, device);
    if (mode)
        summary_cstr(summary, mode);
    if (id)
        summary_uint(summary, *id);
    else
        summary_cstr(summary, "Average");
    summary_real(summary, spread_mean(&columns[0]));
    summary_real(summary, spread_mean(&columns[1]));
    summary_end_row(summary);
}

static void write_units(struct summary *summary, const struct unit_list *samples, int device,
                        unit_measure *measure)
{
    struct units units = {0};
    struct map rows = {0};
    struct spread overall[2] = {0};
    const char *mode = NULL;

    array_each (sample, samples) {
        if (sample->device != device)
            continue;
        measure(map_item(&rows, sample->id, &units, .id = sample->id), sample);
        mode = measure == measure_llc ? directions[sample->write] : NULL;
    }
    sort_units(units.items, units.count);
    array_each (unit, &units) {
        for (size_t i = 0; i < COUNT_OF(overall); i++)
            if (unit->columns[i].count)
                spread_add(&overall[i], spread_mean(&unit->columns[i]));
    }
    if (units.count)
        write_unit(summary, device, mode, NULL, overall);
    array_each (unit, &units)
        write_unit(summary, device, mode, &unit->id, unit->columns);
    map_free(&rows);
    array_free(&units);
}

void spread_traffic(const struct traffic_list *samples, int device, struct spread spreads[2])
{
    array_each (sample, samples) {
        for (size_t i = 0; sample->device == device && i < COUNT_OF(sample->rates); i++)
            spread_add(&spreads[i], sample->rates[i] / BYTES_PER_MB);
    }
}

void write_bandwidths(const struct export *export, struct summaries *summaries)
{
    struct summary *hbm = summary_open(summaries, "hbm", RATE_HEADER);
    struct summary *ddr = summary_open(summaries, "ddr", RATE_HEADER);
    struct summary *llc = summary_open(summaries, "llc_read_write",
                                       "Device_id,Mode,Task,Hit Rate(%),Throughput(MB/s)");

    array_each (device, &export->capture->devices) {
        struct spread rates[2] = {0};

        write_units(hbm, &export->system->hbm, device->id, measure_hbm);
        write_units(llc, &export->system->llc, device->id, measure_llc);
        spread_traffic(&export->system->ddr, device->id, rates);
        if (rates[0].count)
            write_unit(ddr, device->id, NULL, NULL, rates);
    }
    summary_close(llc);
    summary_close(ddr);
    summary_close(hbm);
}

void draw_hbm(const struct export *export, struct timeline *timeline)
{
    char name[COUNTER_NAME_SIZE];

    array_each (sample, &export->system->hbm) {
        snprintf(name, sizeof(name), "HBM %u/%s", sample->id, direction_titles[sample->write]);
        timeline_value(timeline, timeline_process(timeline, LAYER_HBM, sample->device, "HBM"), name,
                       sample->time, rate_series[sample->write], sample->rate / BYTES_PER_MB);
    }
}

void draw_ddr(const struct export *export, struct timeline *timeline)
{
    array_each (sample, &export->system->ddr) {
        uint32_t pid = timeline_process(timeline, LAYER_DDR, sample->device, "DDR");

        /* The vendor's timeline holds each read twice; ours matches it event for event. */
        for (int copy = 0; copy < 2; copy++)
            timeline_value(timeline, pid, "DDR/Read", sample->time, rate_series[0],
                           sample->rates[0] / BYTES_PER_MB);
        timeline_value(timeline, pid, "DDR/Write", sample->time, rate_series[1],
                       sample->rates[1] / BYTES_PER_MB);
    }
}

void draw_llc(const struct export *export, struct timeline *timeline)
{
    char name[COUNTER_NAME_SIZE];

    array_each (sample, &export->system->llc) {
        uint32_t pid = timeline_process(timeline, LAYER_LLC, sample->device, "LLC");
        const char *direction = direction_titles[sample->write];

        /* The vendor's series holds a fraction, whatever its name says. */
        snprintf(name, sizeof(name), "LLC %u %s/Hit Rate", sample->id, direction);
        timeline_value(timeline, pid, name, sample->time, "Hit Rate(%)", sample->hit_ratio);
        snprintf(name, sizeof(name), "LLC %u %s/Throughput", sample->id, direction);
        timeline_value(timeline, pid, name, sample->time, "Throughput(MB/s)",
                       sample->rate / BYTES_PER_MB);
    }
}

void store_traffic(struct database *db, const char *name, const char *columns,
                   const struct traffic_list *samples)
{
    struct db_table *table = db_table_open(db, name, columns);

    array_each (sample, samples) {
        db_int(table, sample->device);
        db_int(table, sample->time);
        db_real(table, trunc(sample->rates[0]));
        db_real(table, trunc(sample->rates[1]));
        db_end_row(table);
    }
    db_table_close(table);
}

static void store_hbm(const struct unit_list *samples, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "HBM",
        "deviceId INTEGER, timestampNs INTEGER, bandwidth NUMERIC, hbmId INTEGER, type INTEGER");

    array_each (sample, samples) {
        db_int(table, sample->device);
        db_int(table, sample->time);
        db_real(table, trunc(sample->rate));
        db_int(table, sample->id);
        db_int(table, db_cstring(db, directions[sample->write]));
        db_end_row(table);
    }
    db_table_close(table);
}

static void store_llc(const struct unit_list *samples, struct database *db)
{
    struct db_table *table = db_table_open(db, "LLC",
                                           "deviceId INTEGER, llcId INTEGER, timestampNs INTEGER, "
                                           "hitRate REAL, throughput INTEGER, mode INTEGER");

    array_each (sample, samples) {
        db_int(table, sample->device);
        db_int(table, sample->id);
        db_int(table, sample->time);
        db_real(table, sample->hit_ratio * PERCENT);
        db_real(table, trunc(sample->rate));
        db_int(table, db_cstring(db, directions[sample->write]));
        db_end_row(table);
    }
    db_table_close(table);
}

void store_bandwidths(const struct export *export, struct database *db)
{
    store_hbm(&export->system->hbm, db);
    store_llc(&export->system->llc, db);
    store_traffic(db, "DDR", "deviceId INTEGER, timestampNs INTEGER, read NUMERIC, write NUMERIC",
                  &export->system->ddr);
}
