/* Samples of the device's links: PCIe records, and lines of text for HCCS, NIC and RoCE. */
#include "client/base/sort.h"
#include "client/parse/lines.h"
#include "client/parse/system_decoders.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>

enum {
    /* A minimum keeps this starting value when nothing was sent. */
    PCIE_UNSET_MINIMUM = 0xFFFFF,

    HCCS_FIELDS = 2,
    PORT_FIELDS = 1 + PORT_SIDES * PORT_COUNTERS,
    PORT_FUNCTION_FIELD = PORT_FIELDS,
    LINE_FIELDS = PORT_FIELDS + 2,
};

/* "<device's monotonic ns>: <number> <number> ..." */
struct line {
    int64_t time;
    size_t count;
    double fields[LINE_FIELDS];
    uint64_t integers[LINE_FIELDS]; /* exact, for counters that only grow */
};

struct line_reader {
    struct ARRAY_OF(struct line) lines;
    const struct timebase *clock;
    size_t least_fields;
};

DEFINE_SORT(sort_lines, struct line, a->time < b->time)
DEFINE_SORT(sort_pcie, struct pcie_sample, a->time < b->time)

/* Header lines, which begin with a letter, are passed over. */
static bool take_line(void *context, struct words *words)
{
    struct line_reader *reader = context;
    struct line line = {.count = words->count - 1};
    char *stamp = words->at[0];
    uint64_t time;

    if (isalpha((unsigned char)*stamp))
        return true;
    if (text_ends_with(stamp, ":"))
        stamp[strlen(stamp) - 1] = '\0';
    if (!text_to_u64(stamp, &time) || line.count < reader->least_fields || line.count > LINE_FIELDS)
        return false;
    line.time = timebase_from_device_monotonic(reader->clock, time);
    for (size_t i = 0; i < line.count; i++) {
        if (words_integer(words, i + 1, &line.integers[i]))
            line.fields[i] = (double)line.integers[i];
        else if (words_real(words, i + 1, &line.fields[i]))
            line.integers[i] = (uint64_t)line.fields[i];
        else
            return false;
    }
    *array_push(&reader->lines) = line;
    return true;
}

static struct line_reader read_lines(const struct directory *directory, const char *stream,
                                     size_t least_fields)
{
    struct line_reader reader = {.clock = &directory->clock, .least_fields = least_fields};

    lines_read(directory, stream, take_line, &reader);
    sort_lines(reader.lines.items, reader.lines.count);
    return reader;
}

static void parse_hccs(struct traffic_list *samples, const struct directory *directory)
{
    struct line_reader reader = read_lines(directory, channel_stream(CHANNEL_HCCS), HCCS_FIELDS);

    for (size_t row = 1; row < reader.lines.count; row++) {
        const struct line *now = &reader.lines.items[row], *before = now - 1;
        struct traffic_sample sample = {.time = now->time, .device = directory->device};
        bool wrapped = false;

        for (size_t i = 0; i < HCCS_FIELDS; i++) {
            wrapped |= now->integers[i] < before->integers[i];
            sample.rates[i] = system_rate((double)(now->integers[i] - before->integers[i]),
                                          now->time - before->time);
        }
        if (!wrapped && sample.time >= directory->begin)
            *array_push(samples) = sample;
    }
    array_free(&reader.lines);
}

static void parse_ports(struct port_list *samples, const struct directory *directory,
                        const char *stream)
{
    struct line_reader reader = read_lines(directory, stream, PORT_FIELDS);

    array_each (line, &reader.lines) {
        double function = line->count > PORT_FUNCTION_FIELD ? line->fields[PORT_FUNCTION_FIELD] : 0;
        struct port_sample sample = {.time = line->time,
                                     .device = directory->device,
                                     .function = (uint32_t)fmin(function, UINT32_MAX),
                                     .bandwidth = line->fields[0]};

        memcpy(sample.counters, line->fields + 1, sizeof(sample.counters));
        if (sample.time >= directory->begin)
            *array_push(samples) = sample;
    }
    array_free(&reader.lines);
}

static void parse_pcie(struct system_data *system, const struct directory *directory)
{
    struct record_reader reader =
        reader_open_plain(directory, channel_stream(CHANNEL_PCIE), sizeof(struct pcie_record));
    size_t first = system->pcie.count;

    for (const uint8_t *record; (record = reader_next(&reader));) {
        struct pcie_sample sample = {
            .time = timebase_from_device_monotonic(&directory->clock, load_u64(record, 0)),
            .device = directory->device};

        memcpy(sample.values, record + offsetof(struct pcie_record, tx_posted),
               sizeof(sample.values));
        sample.idle =
            sample.values[PCIE_TX_POSTED][PCIE_MAX] < sample.values[PCIE_TX_POSTED][PCIE_MIN];
        for (int measure = 0; measure < PCIE_MEASURES; measure++) {
            if (sample.values[measure][PCIE_MIN] == PCIE_UNSET_MINIMUM)
                sample.values[measure][PCIE_MIN] = 0;
        }
        if (sample.time >= directory->begin)
            *array_push(&system->pcie) = sample;
    }
    if (system->pcie.count > first)
        sort_pcie(system->pcie.items + first, system->pcie.count - first);
}

void system_parse_links(struct system_data *system, struct capture *capture UNUSED,
                        const struct device *device)
{
    parse_pcie(system, &device->directory);
    parse_hccs(&system->hccs, &device->directory);
    parse_ports(&system->nic, &device->directory, channel_stream(CHANNEL_NIC));
    parse_ports(&system->roce, &device->directory, channel_stream(CHANNEL_ROCE));
}
