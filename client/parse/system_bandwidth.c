/* Samples of HBM, DDR and the last-level cache: counts of events since the sample before. */
#include "client/base/sort.h"
#include "client/parse/system_decoders.h"
#include "common/json_read.h"
#include "common/text.h"

#include <math.h>

enum {
    LLC_RATIO_STEPS = 1000,
};

struct count {
    int64_t time;
    uint64_t count;
    uint32_t event;
    uint32_t id;
};

struct count_list ARRAY_OF(struct count);

/* Offsets of a record's fields. A wide field has 8 bytes, any other 4. */
struct count_layout {
    uint32_t size;
    uint8_t time, count, event, id;
    bool wide_time, wide_count;
    bool wall_time; /* epoch nanoseconds, else microseconds since the device's start */
};

#define FIELDS_OF(type, id)                                                                        \
    sizeof(type), offsetof(type, time_us), offsetof(type, count), offsetof(type, event),           \
        offsetof(type, id)

static const struct count_layout first_layout = {FIELDS_OF(struct unit_count_record, unit), true,
                                                 true, false};
static const struct count_layout new_hbm_layout = {32, 24, 16, 8, 12, true, true, true};
static const struct count_layout new_llc_layout = {24, 16, 4, 8, 12, true, false, true};
/* Its id is a bus master's, or CHANNEL_ANY_MASTER for the traffic of all. */
static const struct count_layout ddr_layout = {FIELDS_OF(struct ddr_record, master), false, false,
                                               false};

DEFINE_SORT(sort_counts, struct count, a->time != b->time ? a->time < b->time : a->id < b->id)

static struct count_list read_counts(const struct directory *directory, const char *stream,
                                     const struct count_layout *layout)
{
    struct record_reader reader = reader_open_plain(directory, stream, layout->size);
    struct count_list counts = {0};

    for (const uint8_t *record; (record = reader_next(&reader));) {
        uint64_t time =
            layout->wide_time ? load_u64(record, layout->time) : load_u32(record, layout->time);

        *array_push(&counts) = (struct count){
            layout->wall_time ? time_clamp(time) : system_time_since_start(directory, time),
            layout->wide_count ? load_u64(record, layout->count) : load_u32(record, layout->count),
            load_u32(record, layout->event), load_u32(record, layout->id)};
    }
    sort_counts(counts.items, counts.count);
    return counts;
}

/* Notes `row` as the channel's latest, and returns the time since the one before, or 0. */
static int64_t interval_of(struct map *latest, uint64_t channel, const struct count_list *counts,
                           size_t row)
{
    uint32_t before = map_put(latest, channel, (uint32_t)row);

    return before == NO_ROW ? 0 : counts->items[row].time - counts->items[before].time;
}

static void parse_hbm(struct system_data *system, const struct directory *directory)
{
    struct count_list counts =
        read_counts(directory, channel_stream(CHANNEL_HBM),
                    system_has_new_layouts(directory) ? &new_hbm_layout : &first_layout);
    struct map latest = {0};
    uint64_t unknown = 0;

    for (size_t row = 0; row < counts.count; row++) {
        const struct count *count = &counts.items[row];
        int64_t interval = interval_of(&latest, map_key(count->id, count->event), &counts, row);

        if (count->event > CHANNEL_BANDWIDTH_WRITE)
            unknown++;
        else if (count->time >= directory->begin)
            *array_push(&system->hbm) = (struct unit_sample){
                count->time,
                directory->device,
                count->id,
                count->event,
                system_rate((double)count->count * HBM_BYTES_PER_EVENT, interval),
                0};
    }
    stream_report(directory, channel_stream(CHANNEL_HBM), &finding_unknown_record, unknown);
    map_free(&latest);
    array_free(&counts);
}

static void parse_ddr(struct system_data *system, const struct chip *chip,
                      const struct directory *directory)
{
    struct count_list counts = read_counts(directory, channel_stream(CHANNEL_DDR), &ddr_layout);
    double bytes =
        chip->family == CHIP_FAMILY_HWTS ? DDR_BYTES_PER_EVENT_HWTS : DDR_BYTES_PER_EVENT;
    int64_t before = system_time_since_start(directory, 0);

    for (size_t row = 0; row < counts.count;) {
        struct traffic_sample sample = {.time = counts.items[row].time,
                                        .device = directory->device};

        for (; row < counts.count && counts.items[row].time == sample.time; row++) {
            const struct count *count = &counts.items[row];

            if (count->id == CHANNEL_ANY_MASTER)
                sample.rates[count->event != CHANNEL_BANDWIDTH_READ] +=
                    system_rate((double)count->count * bytes, sample.time - before);
        }
        if (sample.time >= directory->begin)
            *array_push(&system->ddr) = sample;
        before = sample.time;
    }
    array_free(&counts);
}

enum llc_role {
    LLC_TRAFFIC,
    LLC_HIT,
    LLC_ACCESS,
    LLC_UNKNOWN,
    LLC_ROLES,
};

static enum llc_role llc_role(uint32_t event, bool write)
{
    static const struct {
        uint8_t ids[2]; /* when reads are sampled, and when writes are */
        enum llc_role role;
    } events[] = {
        {{0x00, 0x00}, LLC_TRAFFIC}, {{0x01, 0x01}, LLC_TRAFFIC}, {{0x02, 0x03}, LLC_HIT},
        {{0x13, 0x14}, LLC_HIT},     {{0x20, 0x21}, LLC_ACCESS},  {{0x22, 0x23}, LLC_HIT},
        {{0x34, 0x35}, LLC_ACCESS},  {{0x36, 0x37}, LLC_HIT},
    };

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (events[i].ids[write] == event)
            return events[i].role;
    }
    return LLC_UNKNOWN;
}

static void parse_llc(struct system_data *system, const struct directory *directory)
{
    struct count_list counts =
        read_counts(directory, channel_stream(CHANNEL_LLC),
                    system_has_new_layouts(directory) ? &new_llc_layout : &first_layout);
    bool write = text_equal(json_member_text(directory->sample, "llc_profiling"), "write");
    struct map latest = {0};
    uint64_t unknown = 0;

    for (size_t row = 0; row < counts.count;) {
        const struct count *first = &counts.items[row];
        int64_t interval = interval_of(&latest, first->id, &counts, row);
        double sums[LLC_ROLES] = {0};

        for (; row < counts.count && counts.items[row].time == first->time &&
               counts.items[row].id == first->id;
             row++) {
            enum llc_role role = llc_role(counts.items[row].event, write);

            sums[role] += (double)counts.items[row].count;
            unknown += role == LLC_UNKNOWN;
        }

        double hit_ratio = sums[LLC_ACCESS] ? sums[LLC_HIT] / sums[LLC_ACCESS] : 0;

        if (first->time >= directory->begin)
            *array_push(&system->llc) =
                (struct unit_sample){first->time,
                                     directory->device,
                                     first->id,
                                     write,
                                     system_rate(sums[LLC_TRAFFIC] * LLC_BYTES_PER_EVENT, interval),
                                     rint(hit_ratio * LLC_RATIO_STEPS) / LLC_RATIO_STEPS};
    }
    stream_report(directory, channel_stream(CHANNEL_LLC), &finding_unknown_record, unknown);
    map_free(&latest);
    array_free(&counts);
}

void system_parse_bandwidth(struct system_data *system, struct capture *capture,
                            const struct device *device)
{
    parse_hbm(system, &device->directory);
    parse_ddr(system, capture->chip, &device->directory);
    parse_llc(system, &device->directory);
}
