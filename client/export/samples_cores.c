/* The cores' counters when they are sampled, not read for each task. */
#include "client/export/samples.h"

#include "client/export/pmu_columns.h"
#include "client/parse/task_pmu.h"
#include "common/text.h"

#include <stdio.h>

#define CORE_LABEL_SIZE 24

/* The columns of one device's sampled cores of one kind. The total time is not among them. */
struct core_table {
    struct pmu_columns columns;
    struct memory_bound_pipes pipes;
    bool memory_bound;
    struct byte_list header;
};

static void lay_out_cores(struct core_table *table, const struct chip *chip,
                          const struct device *device, enum core_kind kind)
{
    pmu_columns_list(&table->columns, chip, device, kind, PMU_VIEW_SAMPLED);
    table->memory_bound = memory_bound_pipes(&device->metrics[kind], &table->pipes);
    table->header.count = 0;
    bytes_append(&table->header, "Device_id,Core ID");
    for (uint32_t i = 1; i < table->columns.count; i++) {
        bytes_append(&table->header, ",");
        bytes_append(&table->header, table->columns.items[i].name);
        bytes_append(&table->header, table->columns.items[i].unit);
    }
    bytes_append(&table->header, table->memory_bound ? ",memory_bound" : "");
    *array_push(&table->header) = '\0';
}

static double value_of(const struct core_table *table, const double *values,
                       const struct metric *metric)
{
    uint32_t i = 0;

    while (table->columns.items[i].metric != metric)
        i++;
    return values[i];
}

static void write_core_row(struct summary *out, const struct core_table *table, int device,
                           const char *label, const double *values)
{
    summary_device(out, device);
    summary_cstr(out, label);
    for (uint32_t i = 1; i < table->columns.count; i++)
        summary_real(out, values[i]);
    if (table->memory_bound)
        summary_real(out, memory_bound_of(value_of(table, values, table->pipes.loads),
                                          value_of(table, values, table->pipes.vector),
                                          value_of(table, values, table->pipes.cube)));
    summary_end_row(out);
}

static void write_device(struct summary *out, const struct core_table *table,
                         const struct device *device, enum core_kind kind)
{
    double values[PMU_COLUMNS_MAX], means[PMU_COLUMNS_MAX] = {0};
    char label[CORE_LABEL_SIZE];
    uint32_t cores = 0;

    array_each (total, &device->core_totals) {
        if (total->kind != kind)
            continue;
        pmu_columns_evaluate(&table->columns, &total->reading, values);
        cores++;
        for (uint32_t i = 0; i < table->columns.count; i++)
            means[i] += (values[i] - means[i]) / cores;
        snprintf(label, sizeof label, "Core%u", total->core);
        write_core_row(out, table, device->id, label, values);
    }
    if (cores)
        write_core_row(out, table, device->id, "Average", means);
}

/* The devices share the first one's header, so one that counted other events is left out. */
static void write_kind(const struct capture *capture, struct summaries *summaries,
                       enum core_kind kind, const char *name)
{
    struct core_table first = {0}, own = {0};
    struct summary *out = NULL;

    array_each (device, &capture->devices) {
        if (!device->core_totals.count)
            continue;
        if (!out) {
            lay_out_cores(&first, capture->chip, device, kind);
            out = summary_open(summaries, name, first.header.items);
        }
        lay_out_cores(&own, capture->chip, device, kind);
        if (text_equal(own.header.items, first.header.items))
            write_device(out, &own, device, kind);
    }
    if (out)
        summary_close(out);
    array_free(&first.header);
    array_free(&own.header);
}

void write_cores(const struct export *export, struct summaries *summaries)
{
    write_kind(export->capture, summaries, CORE_CUBE, "ai_core_utilization");
    write_kind(export->capture, summaries, CORE_VECTOR, "ai_vector_core_utilization");
}

/* Readers of the vendor's timeline get these samples on whole microseconds of the host's clock. */
static int64_t sample_moment(const struct device *device, int64_t time)
{
    const struct timebase *clock = &device->directory.clock;
    __int128 late = (__int128)time - clock->wall_offset + NS_PER_US / 2;

    return timebase_from_monotonic(clock, late - late % NS_PER_US);
}

static void draw_usage(struct timeline *timeline, const struct device *device, const char *name,
                       int64_t time, double usage)
{
    uint32_t pid =
        timeline_process(timeline, LAYER_CORE_UTILIZATION, device->id, "AI Core Utilization");

    timeline_value(timeline, pid, name, sample_moment(device, time), "Utilization(%)", usage);
}

/* Each cube core, and the mean of those that were sampled at one moment. */
static void draw_device(struct timeline *timeline, const struct device *device)
{
    char name[CORE_LABEL_SIZE];
    uint32_t cores = 0;
    double sum = 0;

    array_each (sample, &device->core_samples) {
        if (sample->kind == CORE_CUBE) {
            snprintf(name, sizeof name, "Core %u", sample->core);
            draw_usage(timeline, device, name, sample->time, sample->usage);
            sum += sample->usage;
            cores++;
        }
        if (cores && (sample + 1 == sample_end || sample[1].time != sample->time)) {
            draw_usage(timeline, device, "Average", sample->time, sum / cores);
            sum = cores = 0;
        }
    }
}

void draw_cores(const struct export *export, struct timeline *timeline)
{
    const struct capture *capture = export->capture;

    array_each (device, &capture->devices)
        draw_device(timeline, device);
}

static int64_t core_type(struct database *db, enum core_kind kind)
{
    return db_cstring(db, kind == CORE_CUBE ? "AIC" : "AIV");
}

static void store_samples(const struct capture *capture, struct database *db)
{
    struct db_table *table =
        db_table_open(db, "SAMPLE_PMU_TIMELINE",
                      "deviceId INTEGER, timestampNs INTEGER, totalCycle INTEGER, usage NUMERIC, "
                      "freq NUMERIC, coreId INTEGER, coreType INTEGER");

    array_each (device, &capture->devices) {
        array_each (sample, &device->core_samples) {
            db_int(table, device->id);
            db_int(table, sample->time);
            db_int(table, (int64_t)sample->cycles);
            db_real(table, sample->usage);
            db_int(table, device->megahertz[sample->kind]);
            db_int(table, sample->core);
            db_int(table, core_type(db, sample->kind));
            db_end_row(table);
        }
    }
    db_table_close(table);
}

static void store_totals(const struct capture *capture, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "SAMPLE_PMU_SUMMARY",
        "deviceId INTEGER, metric INTEGER, value NUMERIC, coreId INTEGER, coreType INTEGER");
    struct pmu_columns columns;
    int64_t names[PMU_COLUMNS_MAX];
    double values[PMU_COLUMNS_MAX];

    array_each (device, &capture->devices) {
        array_each (total, &device->core_totals) {
            pmu_columns_list(&columns, capture->chip, device, total->kind, PMU_VIEW_SAMPLED);
            for (uint32_t i = 0; i < columns.count; i++)
                names[i] = db_cstring(db, columns.items[i].name);
            pmu_columns_evaluate(&columns, &total->reading, values);
            for (uint32_t i = 0; i < columns.count; i++) {
                db_int(table, device->id);
                db_int(table, names[i]);
                db_real(table, values[i]);
                db_int(table, total->core);
                db_int(table, core_type(db, total->kind));
                db_end_row(table);
            }
        }
    }
    db_table_close(table);
}

void store_cores(const struct export *export, struct database *db)
{
    store_samples(export->capture, db);
    store_totals(export->capture, db);
}
