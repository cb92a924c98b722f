#include "client/parse/system_decoders.h"
#include "common/json_read.h"
#include "common/text.h"

static device_decoder *const device_decoders[] = {
    system_parse_bandwidth, system_parse_links,        system_parse_device_memory,
    system_parse_levels,    system_parse_task_details,
};

/* Applies a macro to each table whose rows are instants. */
#define EACH_SAMPLE_TABLE(apply, system)                                                           \
    do {                                                                                           \
        apply(&(system)->hbm);                                                                     \
        apply(&(system)->ddr);                                                                     \
        apply(&(system)->llc);                                                                     \
        apply(&(system)->pcie);                                                                    \
        apply(&(system)->hccs);                                                                    \
        apply(&(system)->nic);                                                                     \
        apply(&(system)->roce);                                                                    \
        apply(&(system)->memory);                                                                  \
        apply(&(system)->modules);                                                                 \
        apply(&(system)->memory_events);                                                           \
        apply(&(system)->ai_cpu_runs);                                                             \
        apply(&(system)->queue_events);                                                            \
        apply(&(system)->queue_waits);                                                             \
        apply(&(system)->cache_readings);                                                          \
    } while (0)

bool system_has_new_layouts(const struct directory *directory)
{
    return text_equal(json_member_text(directory->info, "version"), "2.0");
}

void system_parse(struct system_data *system, struct capture *capture)
{
    array_each (device, &capture->devices)
        for (size_t i = 0; i < COUNT_OF(device_decoders); i++)
            device_decoders[i](system, capture, device);
    system_parse_operator_memory(system, capture);
    system_parse_marks(system, capture);
}

/* The step in force when the window opens moves to that moment. */
static void restrict_levels(struct level_list *steps, struct interval kept)
{
    for (size_t i = 0; i + 1 < steps->count; i++) {
        struct level_step *step = &steps->items[i];

        if (step->time < kept.start && step[1].device == step->device && step[1].time > kept.start)
            step->time = kept.start;
    }
    array_keep(step, steps, interval_touches(kept, step->time, step->time));
}

void system_restrict(struct system_data *system, struct interval kept)
{
#define KEEP_INSTANTS(table) array_keep(row, table, interval_touches(kept, row->time, row->time))
    EACH_SAMPLE_TABLE(KEEP_INSTANTS, system);
    for (int kind = 0; kind < LEVEL_KINDS; kind++)
        restrict_levels(&system->levels[kind], kept);
    array_keep(block, &system->memory_blocks,
               block->allocation.time <= kept.end &&
                   (!block->release.release || block->release.time >= kept.start));
    array_keep(mark, &system->marks, interval_touches(kept, mark->start, mark->end));
    array_keep(mark, &system->device_marks, interval_touches(kept, mark->start, mark->end));
}

void system_free(struct system_data *system)
{
    EACH_SAMPLE_TABLE(array_free, system);
    for (int kind = 0; kind < LEVEL_KINDS; kind++)
        array_free(&system->levels[kind]);
    array_free(&system->memory_blocks);
    array_free(&system->planned_memory);
    array_free(&system->marks);
    array_free(&system->device_marks);
}
