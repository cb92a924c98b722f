/* The database's tables of PMU values: for each task, or sampled for each core. */
#include "client/export/tasks.h"

#include "client/export/pmu_columns.h"
#include "client/parse/operator_rows.h"

/* One kind of core's columns on one device, with the ids of their names. */
struct named_columns {
    struct pmu_columns columns;
    struct db_number names[PMU_COLUMNS_MAX];
};

static void name_columns(struct named_columns *named, struct database *db, const struct chip *chip,
                         const struct device *device, enum core_kind kind, enum pmu_view view)
{
    pmu_columns_list(&named->columns, chip, device, kind, view);
    for (uint32_t i = 0; i < named->columns.count; i++)
        named->names[i] = db_number_of_int(db_cstring(db, named->columns.items[i].name));
}

static void add_reading(struct db_table *table, int64_t task, const struct named_columns *named,
                        const struct pmu_reading *reading)
{
    double values[PMU_COLUMNS_MAX];

    pmu_columns_evaluate(&named->columns, reading, values);
    db_series(table, task, named->names, values, named->columns.count);
}

static void write_task_pmu(const struct capture *capture, struct database *db)
{
    struct db_table *table =
        db_table_open(db, "TASK_PMU_INFO", "globalTaskId INTEGER, name INTEGER, value NUMERIC");
    struct named_columns named[CORE_KIND_COUNT];
    int64_t unlaunched = (int64_t)capture->launches.count;

    array_each (device, &capture->devices) {
        int kinds = device->pmu.count ? pmu_kind_count(capture->chip) : 0;

        for (int kind = 0; kind < kinds; kind++)
            name_columns(&named[kind], db, capture->chip, device, kind, PMU_VIEW_DATABASE);
        array_each (task, &device->tasks) {
            int64_t id = global_task_id(task, &unlaunched);

            for (int kind = 0; task->measured && kind < kinds; kind++)
                add_reading(table, id, &named[kind], task_pmu(device, task, kind));
        }
    }
    db_table_close(table);
}

static int64_t core_type(struct database *db, enum core_kind kind)
{
    return db_cstring(db, kind == CORE_CUBE ? "AIC" : "AIV");
}

static void write_samples(const struct capture *capture, struct database *db)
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

static void write_core_totals(const struct capture *capture, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "SAMPLE_PMU_SUMMARY",
        "deviceId INTEGER, metric INTEGER, value NUMERIC, coreId INTEGER, coreType INTEGER");
    struct named_columns named;
    double values[PMU_COLUMNS_MAX];

    array_each (device, &capture->devices) {
        array_each (total, &device->core_totals) {
            name_columns(&named, db, capture->chip, device, total->kind, PMU_VIEW_SAMPLED);
            pmu_columns_evaluate(&named.columns, &total->reading, values);
            for (uint32_t i = 0; i < named.columns.count; i++) {
                db_int(table, device->id);
                db_put(table, named.names[i]);
                db_real(table, values[i]);
                db_int(table, total->core);
                db_int(table, core_type(db, total->kind));
                db_end_row(table);
            }
        }
    }
    db_table_close(table);
}

void store_pmu(const struct export *export, struct database *db)
{
    const struct capture *capture = export->capture;

    write_task_pmu(capture, db);
    write_samples(capture, db);
    write_core_totals(capture, db);
}
