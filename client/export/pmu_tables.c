/* The database's table of each task's PMU values. */
#include "client/export/tasks.h"

#include "client/export/pmu_columns.h"
#include "client/parse/task_pmu.h"

/* One kind of core's columns on one device, with the ids of their names. */
struct named_columns {
    struct pmu_columns columns;
    struct db_number names[PMU_COLUMNS_MAX];
};

static void name_columns(struct named_columns *named, struct database *db, const struct chip *chip,
                         const struct device *device, enum core_kind kind)
{
    pmu_columns_list(&named->columns, chip, device, kind, PMU_VIEW_DATABASE);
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

void store_pmu(const struct export *export, struct database *db)
{
    const struct capture *capture = export->capture;
    struct db_table *table =
        db_table_open(db, "TASK_PMU_INFO", "globalTaskId INTEGER, name INTEGER, value NUMERIC");
    struct named_columns named[CORE_KIND_COUNT];
    int64_t unlaunched = (int64_t)capture->launches.count;

    array_each (device, &capture->devices) {
        int kinds = device->pmu.count ? pmu_kind_count(capture->chip) : 0;

        for (int kind = 0; kind < kinds; kind++)
            name_columns(&named[kind], db, capture->chip, device, kind);
        array_each (task, &device->tasks) {
            int64_t id = global_task_id(task, &unlaunched);

            for (int kind = 0; task->measured && kind < kinds; kind++)
                add_reading(table, id, &named[kind], task_pmu(device, task, kind));
        }
    }
    db_table_close(table);
}
