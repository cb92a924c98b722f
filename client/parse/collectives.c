/* Gathers the tasks of each run of a collective, and works out their bandwidth. */
#include "client/parse/stages.h"

#include "client/base/sort.h"
#include "common/ascend/enums.h"
#include "common/number_text.h"

#include <inttypes.h>

#define GROUP_DIGITS 3

/* An RDMA write is over when the acknowledgements that follow it are. */
#define TASKS_AFTER_PAYLOAD 4
#define TASKS_AFTER_POINT_TO_POINT_PAYLOAD 2

struct plane_entry {
    uint32_t plane;
    uint32_t transfer;
};

struct plane_list ARRAY_OF(struct plane_entry);

DEFINE_SORT(sort_transfers, struct transfer, a->collective < b->collective)
DEFINE_SORT(sort_collectives, struct collective, a->start < b->start)
DEFINE_SORT(sort_planes, struct plane_entry, a->plane < b->plane)

static const struct transfer_info *info_of(const struct capture *capture,
                                           const struct transfer *transfer)
{
    return &capture->transfer_infos.items[transfer->info];
}

/* The n-th run of a task belongs to the n-th run of its collective. */
static void gather(const struct capture *capture, struct device *device)
{
    struct map runs = {0}, rows = {0};

    array_each (task, &device->tasks) {
        const struct launch *launch = task_launch(capture, task);

        if (!launch || launch->transfer == NO_ROW)
            continue;
        uint32_t info = capture->transfer_infos.items[launch->transfer].collective;
        uint32_t before = launch->model == NO_MODEL ? NO_ROW : map_get(&runs, task->launch);
        uint32_t run = before == NO_ROW ? 1 : before + 1;
        if (launch->model != NO_MODEL)
            map_put(&runs, task->launch, run);
        const struct collective *collective =
            map_item(&rows, map_key(info, run), &device->collectives, .info = info, .run = run);

        *array_push(&device->transfers) = (struct transfer){
            .start = task->start,
            .end = task->end,
            .launch = task->launch,
            .info = launch->transfer,
            .collective = (uint32_t)(collective - device->collectives.items),
        };
    }
    map_free(&runs);
    map_free(&rows);
}

/* From the first to the last of its master tasks, or of all if those were lost. */
static void find_spans(const struct capture *capture, struct device *device)
{
    array_each (transfer, &device->transfers) {
        struct collective *collective = &device->collectives.items[transfer->collective];
        bool master = info_of(capture, transfer)->master;

        if (collective->transfer_count++ == 0 || (master && !collective->has_master)) {
            collective->start = transfer->start;
            collective->end = transfer->end;
        } else if (master || !collective->has_master) {
            collective->end = MAX_OF(collective->end, transfer->end);
        }
        collective->has_master |= master;
    }
}

static void put_in_order(struct device *device)
{
    struct row_list places = {0};
    uint32_t first = 0;

    array_reserve(&places, device->collectives.count);
    array_each (collective, &device->collectives)
        collective->first_transfer = (uint32_t)(collective - device->collectives.items);
    sort_collectives(device->collectives.items, device->collectives.count);
    array_each (collective, &device->collectives) {
        places.items[collective->first_transfer] =
            (uint32_t)(collective - device->collectives.items);
        collective->first_transfer = first;
        first += collective->transfer_count;
    }
    array_each (transfer, &device->transfers)
        transfer->collective = places.items[transfer->collective];
    sort_transfers(device->transfers.items, device->transfers.count);
    array_free(&places);
}

/* Serial numbers count the collectives of a group in the order in which the host launched them. */
static void give_names(struct capture *capture, struct device *device)
{
    struct map serials = {0}, groups = {0};
    struct row_list counts = {0};

    array_each (collective, &device->collectives)
        map_put(&serials, collective->info, 0);
    for (uint32_t row = 0; row < capture->collective_infos.count; row++) {
        const struct collective_info *info = &capture->collective_infos.items[row];
        bool on_ai_cpu = strstr(capture_cstr(capture, info->name), SCHEDULER_SUFFIX) != NULL;

        if (map_get(&serials, row) != NO_ROW)
            map_put(&serials, row,
                    (*map_item(&groups, map_key(info->group, on_ai_cpu), &counts, 0))++);
    }
    array_each (collective, &device->collectives) {
        const struct collective_info *info = &capture->collective_infos.items[collective->info];
        char hash[NUMBER_TEXT_MAX + 1] = "N/A";

        if (info->group != STRING_NA)
            *put_uint(hash, info->group_hash) = '\0';
        size_t length = strlen(hash);
        collective->group = info->group;
        collective->name = pool_format(&capture->strings, "%s_%s_%" PRIu32 "_%" PRIu32,
                                       capture_cstr(capture, info->name),
                                       hash + length - MIN_OF(length, GROUP_DIGITS),
                                       map_get(&serials, collective->info), collective->run);
    }
    map_free(&serials);
    map_free(&groups);
    array_free(&counts);
}

static double rate(double bytes, int64_t start, int64_t end)
{
    return end > start ? bytes / (double)(end - start) : 0;
}

/* A run of RDMA payloads shares one rate. `plane` lists one plane's tasks in order of time. */
static void rate_payloads(const struct capture *capture, struct transfer *transfers,
                          const struct plane_entry *plane, size_t count, size_t followers)
{
    for (size_t first = 0, end; first < count; first = end + 1) {
        double bytes = 0;

        for (end = first; end < count; end++) {
            const struct transfer_info *info = info_of(capture, &transfers[plane[end].transfer]);

            if (info->rdma_type != HCCL_RDMA_PAYLOAD)
                break;
            bytes += (double)info->bytes;
        }
        for (size_t i = first; i < end && end + followers <= count; i++)
            transfers[plane[i].transfer].bytes_per_ns =
                rate(bytes, transfers[plane[first].transfer].start,
                     transfers[plane[end + followers - 1].transfer].end);
    }
}

bool collective_is_point_to_point(const struct capture *capture,
                                  const struct collective *collective)
{
    const char *name = capture_cstr(capture, collective->name);

    return strcasestr(name, "send") || strcasestr(name, "receive");
}

size_t collective_acknowledgements(const struct capture *capture,
                                   const struct collective *collective)
{
    return collective_is_point_to_point(capture, collective) ? TASKS_AFTER_POINT_TO_POINT_PAYLOAD
                                                             : TASKS_AFTER_PAYLOAD;
}

static void find_rates(const struct capture *capture, struct device *device,
                       const struct collective *collective, struct plane_list *planes)
{
    size_t followers = collective_acknowledgements(capture, collective);

    planes->count = 0;
    for (uint32_t i = 0; i < collective->transfer_count; i++) {
        struct transfer *transfer = &device->transfers.items[collective->first_transfer + i];
        const struct transfer_info *info = info_of(capture, transfer);

        transfer->bytes_per_ns = rate((double)info->bytes, transfer->start, transfer->end);
        *array_push(planes) = (struct plane_entry){info->plane, collective->first_transfer + i};
    }
    sort_planes(planes->items, planes->count);
    for (size_t first = 0, end = 0; first < planes->count; first = end) {
        while (end < planes->count && planes->items[end].plane == planes->items[first].plane)
            end++;
        rate_payloads(capture, device->transfers.items, planes->items + first, end - first,
                      followers);
    }
}

void find_collectives(struct capture *capture, struct device *device)
{
    struct plane_list planes = {0};

    if (capture->collective_infos.count == 0)
        return;
    gather(capture, device);
    find_spans(capture, device);
    put_in_order(device);
    give_names(capture, device);
    array_each (collective, &device->collectives)
        find_rates(capture, device, collective, &planes);
    array_free(&planes);
}
