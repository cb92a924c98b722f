/* The core clock and the voltages. */
#include "client/export/samples.h"

#define WHOLE_CHIP (-1)

static void draw_level(struct timeline *timeline, const struct level_list *steps,
                       enum timeline_layer layer, const char *process, const char *counter,
                       const char *unit)
{
    array_each (step, steps) {
        timeline_counter(timeline, timeline_process(timeline, layer, step->device, process),
                         counter, step->time);
        timeline_arg_uint(timeline, unit, step->value);
        timeline_end(timeline);
    }
}

void draw_frequency(const struct export *export, struct timeline *timeline)
{
    draw_level(timeline, &export->system->levels[LEVEL_CORE_MEGAHERTZ], LAYER_FREQUENCY,
               "AI Core Freq", "AI Core Freq", "MHz");
}

void draw_voltages(const struct export *export, struct timeline *timeline)
{
    const struct level_list *levels = export->system->levels;

    draw_level(timeline, &levels[LEVEL_CORE_MILLIVOLTS], LAYER_VOLTAGE, "Voltage Info",
               "Aicore Voltage", "mV");
    draw_level(timeline, &levels[LEVEL_BUS_MILLIVOLTS], LAYER_VOLTAGE, "Voltage Info",
               "Bus Voltage", "mV");
}

void store_levels(const struct export *export, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "AICORE_FREQ", "deviceId INTEGER, timestampNs NUMERIC, freq INTEGER, dieId NUMERIC");

    array_each (step, &export->system->levels[LEVEL_CORE_MEGAHERTZ]) {
        db_ints(table, step->device, step->time, step->value, WHOLE_CHIP);
    }
    db_table_close(table);
}
