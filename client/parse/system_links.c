/* Samples of the device's links: PCIe records, and lines of text for HCCS, NIC and RoCE. */
#include "client/parse/sort.h"
#include "client/parse/system_decoders.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum {
    PCIE_RECORD_SIZE = 96,
    PCIE_AT_VALUES = 12,
    /* A minimum keeps this starting value when nothing was sent. */
    PCIE_UNSET_MINIMUM = 0xFFFFF,

    HCCS_FIELDS = 2,
    PORT_FIELDS = 1 + PORT_SIDES * PORT_COUNTERS,
    PORT_FUNCTION_FIELD = PORT_FIELDS,
    LINE_FIELDS = PORT_FIELDS + 2,
};

#define BLANKS " \t\r"

static const struct finding_kind bad_line = {"bad_sample_line", "lines",
                                             "skipped as not a whole sample", true};

/* "<device's monotonic ns>: <number> <number> ..." */
struct line {
    int64_t time;
    size_t count;
    double fields[LINE_FIELDS];
    uint64_t integers[HCCS_FIELDS]; /* exact, for counters that only grow */
};

struct line_reader {
    struct ARRAY_OF(struct line) lines;
    size_t least_fields;
    uint64_t bad;
};

DEFINE_SORT(sort_lines, struct line, a->time < b->time)
DEFINE_SORT(sort_pcie, struct pcie_sample, a->time < b->time)

static bool parse_line(const struct timebase *clock, char *text, struct line *line)
{
    line->time = timebase_from_device_monotonic(clock, strtoull(text, &text, 10));
    text += *text == ':';
    for (line->count = 0; *(text += strspn(text, BLANKS)); line->count++) {
        if (line->count == LINE_FIELDS || !isdigit((unsigned char)*text))
            return false;
        if (line->count < HCCS_FIELDS)
            line->integers[line->count] = strtoull(text, NULL, 10);
        line->fields[line->count] = strtod(text, &text);
        if (line->fields[line->count] > (double)UINT64_MAX)
            return false;
    }
    return true;
}

static void take_slice(void *context, char *bytes, size_t size, const struct slice_cursor *cursor)
{
    struct line_reader *reader = context;

    for (char *text = bytes, *end; text < bytes + size; text = end + 1) {
        struct line line;

        end = memchr(text, '\n', (size_t)(bytes + size - text));

        /* A last line without its end may have lost digits. */
        bool whole = end != NULL;

        end = whole ? end : bytes + size;
        *end = '\0';
        text += strspn(text, BLANKS);
        if (text == end || isalpha((unsigned char)*text))
            continue;
        if (whole && isdigit((unsigned char)*text) &&
            parse_line(&cursor->directory->clock, text, &line) &&
            line.count >= reader->least_fields)
            *array_push(&reader->lines) = line;
        else
            reader->bad++;
    }
}

/* Header lines, which begin with a letter, are passed over. */
static struct line_reader read_lines(const struct directory *directory, const char *stream,
                                     size_t least_fields)
{
    struct line_reader reader = {.least_fields = least_fields};

    stream_each_slice(directory, stream, take_slice, &reader);
    stream_report(directory, stream, &bad_line, reader.bad);
    sort_lines(reader.lines.items, reader.lines.count);
    return reader;
}

static void parse_hccs(struct traffic_list *samples, const struct directory *directory)
{
    struct line_reader reader = read_lines(directory, "hccs.data", HCCS_FIELDS);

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
    struct record_reader reader = system_open_samples(directory, "pcie.data", PCIE_RECORD_SIZE);
    size_t first = system->pcie.count;

    for (const uint8_t *record; (record = reader_next(&reader));) {
        struct pcie_sample sample = {
            .time = timebase_from_device_monotonic(&directory->clock, load_u64(record, 0)),
            .device = directory->device};

        memcpy(sample.values, record + PCIE_AT_VALUES, sizeof(sample.values));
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
    parse_ports(&system->nic, &device->directory, "nic.data");
    parse_ports(&system->roce, &device->directory, "roce.data");
}
