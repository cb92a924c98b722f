/* Memory: samples of a device's use and of each module's, and the graph engine's allocations. */
#include "client/base/sort.h"
#include "client/parse/system_decoders.h"

/* Both this number and the next mean "to the end of the graph". */
#define LAST_NODE_OPEN (UINT32_MAX - 1)

DEFINE_SORT(sort_modules, struct module_sample,
            a->module != b->module ? a->module < b->module : a->time < b->time)

static void parse_usage(struct system_data *system, const struct directory *directory,
                        enum channel_id channel)
{
    struct record_reader reader =
        reader_open_plain(directory, channel_stream(channel), sizeof(struct memory_record));
    bool new_layout = system_has_new_layouts(directory);
    uint64_t unknown = 0;

    for (const struct memory_record *record; (record = reader_next(&reader));) {
        int64_t time =
            system_time_since_start(directory, new_layout ? record->new_time_us : record->time_us);

        if (record->whole_device > 1)
            unknown++;
        else if (time >= directory->begin)
            *array_push(&system->memory) = (struct memory_sample){
                time, directory->device, record->whole_device, record->ddr, record->hbm};
    }
    reader_report(&reader, &finding_unknown_record, unknown);
}

static void parse_modules(struct system_data *system, const struct directory *directory)
{
    struct record_reader reader = reader_open_plain(
        directory, channel_stream(CHANNEL_MODULE_MEMORY), sizeof(struct module_record));
    size_t first = system->modules.count;

    for (const struct module_record *record; (record = reader_next(&reader));) {
        int64_t time = timebase_from_ticks(&directory->host_clock, record->host_ticks);

        if (time >= directory->begin)
            *array_push(&system->modules) =
                (struct module_sample){time, directory->device, record->module,
                                       record->bytes > INT64_MAX ? -1 : (int64_t)record->bytes};
    }
    if (system->modules.count > first)
        sort_modules(system->modules.items + first, system->modules.count - first);
}

void system_parse_device_memory(struct system_data *system, struct capture *capture UNUSED,
                                const struct device *device)
{
    parse_usage(system, &device->directory, CHANNEL_DEVICE_MEMORY);
    parse_usage(system, &device->directory, CHANNEL_PROCESS_MEMORY);
    parse_modules(system, &device->directory);
}

static void read_events(struct system_data *system, struct capture *capture)
{
    struct record_reader reader =
        reader_open_host(&capture->host, "additional.task_memory_info", HOST_ADDITIONAL_SIZE);

    for (const struct allocation_record *record; (record = reader_next(&reader));) {
        *array_push(&system->memory_events) = (struct memory_event){
            .time = timebase_from_ticks(&capture->host.clock, record->info.time),
            .device = (int)(record->device & INT32_MAX),
            .thread = record->info.header.thread,
            .name = dictionary_name(&capture->dictionary, record->name),
            .release = record->change < 0,
            .address = record->address,
            .bytes = record->change < 0 ? -(uint64_t)record->change : (uint64_t)record->change,
            .total_allocated = record->total_allocated,
            .total_reserved = record->total_reserved,
        };
    }
}

/* A release closes the allocation of the same operator, address and device. */
static string_id block_of(struct pool *keys, const struct memory_event *event)
{
    const uint64_t key[] = {event->address, map_key((uint32_t)event->device, event->name)};

    return pool_add(keys, key, sizeof(key));
}

static void pair_events(struct system_data *system)
{
    struct pool keys = {0};
    struct map open = {0};
    const struct memory_event *events = system->memory_events.items;

    for (uint32_t row = 0; row < system->memory_events.count; row++) {
        string_id block = block_of(&keys, &events[row]);
        uint32_t allocation = events[row].release ? map_take(&open, block) : NO_ROW;

        if (allocation != NO_ROW)
            *array_push(&system->memory_blocks) =
                (struct memory_block){events[allocation], events[row]};
        else if (!events[row].release && events[row].bytes)
            map_put(&open, block, row);
    }
    for (uint32_t row = 0; row < system->memory_events.count; row++) {
        if (map_get(&open, block_of(&keys, &events[row])) == row)
            *array_push(&system->memory_blocks) = (struct memory_block){.allocation = events[row]};
    }
    map_free(&open);
    pool_free(&keys);
}

static void read_plans(struct system_data *system, struct capture *capture)
{
    struct record_reader reader =
        reader_open_host(&capture->host, "additional.static_op_mem", HOST_ADDITIONAL_SIZE);

    for (const struct plan_record *record; (record = reader_next(&reader));) {
        *array_push(&system->planned_memory) = (struct planned_memory){
            .name = record->name ? dictionary_name(&capture->dictionary, record->name)
                                 : pool_add_cstr(&capture->strings, "TOTAL"),
            .model = record->model_name ? dictionary_name(&capture->dictionary, record->model_name)
                                        : STRING_ZERO,
            .graph = record->graph,
            .first_node = record->first_node,
            .last_node = record->last_node + (record->last_node == LAST_NODE_OPEN),
            .bytes = record->bytes,
        };
    }
}

void system_parse_operator_memory(struct system_data *system, struct capture *capture)
{
    read_events(system, capture);
    pair_events(system);
    read_plans(system, capture);
}
