#include "client/export/usage.h"

static void add_row(struct db_table *table, int64_t time, const double *values, size_t count)
{
    db_int(table, time);
    for (size_t i = 0; i < count; i++)
        db_real(table, values[i]);
    db_end_row(table);
}

/* A table with a row for each `sample` that passes: its time, then the values that follow. */
#define STORE_SAMPLES(db, name, columns, samples, passes, ...)                                     \
    do {                                                                                           \
        struct db_table *table = db_table_open(db, name, "timestampNs NUMERIC, " columns);         \
        array_each (sample, samples) {                                                             \
            const double values[] = {__VA_ARGS__};                                                 \
            if (passes)                                                                            \
                add_row(table, sample->time, values, COUNT_OF(values));                            \
        }                                                                                          \
        db_table_close(table);                                                                     \
    } while (0)

static void store_process(const struct usage *usage, struct database *db)
{
    STORE_SAMPLES(db, "CPU_USAGE", "cpuId NUMERIC, usage NUMERIC", &usage->cpu,
                  sample->processor != ALL_PROCESSORS, sample->processor, sample->percent);
    STORE_SAMPLES(db, "HOST_MEM_USAGE", "usage NUMERIC, resident NUMERIC", &usage->memory, true,
                  usage_percent(sample->resident_kib, usage->memory_kib),
                  sample->resident_kib * BYTES_PER_KB);
    STORE_SAMPLES(db, "HOST_DISK_USAGE", "readRate NUMERIC, writeRate NUMERIC, usage NUMERIC",
                  &usage->disk, true, sample->read_rate, sample->write_rate, sample->wait_percent);
    STORE_SAMPLES(db, "HOST_NETWORK_USAGE", "usage NUMERIC, speed NUMERIC, loopbackSpeed NUMERIC",
                  &usage->network, true, usage_percent(sample->rate, usage->link_rate),
                  sample->rate, sample->loopback_rate);
}

static void store_machine(const struct usage *usage, struct database *db)
{
    STORE_SAMPLES(db, "HOST_SYS_CPU_USAGE", "usage NUMERIC", &usage->machine_cpu, true,
                  usage_busy_percent(sample));
    STORE_SAMPLES(db, "HOST_SYS_MEM_USAGE", "total NUMERIC, free NUMERIC, cached NUMERIC",
                  &usage->machine_memory, true, sample->values[MEMORY_TOTAL] * BYTES_PER_KB,
                  sample->values[MEMORY_FREE] * BYTES_PER_KB,
                  sample->values[MEMORY_CACHED] * BYTES_PER_KB);
}

static void store_calls(const struct export *export, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "OSRT_API", "name NUMERIC, globalTid NUMERIC, startNs NUMERIC, endNs NUMERIC");

    array_each (call, &export->usage->calls) {
        db_ints(table, call->name, global_tid(export->capture, call->thread), call->start,
                call->end);
    }
    db_table_close(table);
}

void store_usage(const struct export *export, struct database *db)
{
    store_process(export->usage, db);
    store_machine(export->usage, db);
    store_calls(export, db);
}
