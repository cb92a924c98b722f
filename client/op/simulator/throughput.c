#include "client/op/simulator/throughput.h"

#include "client/base/pool.h"
#include "client/base/sort.h"
#include "client/op/simulator/log_grammar.h"
#include "common/json_writer.h"
#include "common/number_text.h"

#define MB_PER_SECOND_PER_BYTE (1e6 / MIB)

enum {
    /* A counter keeps its value, so a longer silence needs no more zeros than these. */
    MAX_IDLE_BUCKETS = 1000
};

static const char *const path_names[PATH_COUNT] = {"GM_TO_UB", "GM_TO_L1", "GM_TO_TOTAL",
                                                   "UB_TO_GM", "L1_TO_GM", "TOTAL_TO_GM"};

struct request {
    uint64_t tick;
    uint64_t size;
    uint32_t instruction;
    bool leaves_core;
};

struct transfers {
    struct map instruction_rows;
    struct row_list paths; /* by instruction; PATH_COUNT until a line says */
    struct pool request_keys;
    struct ARRAY_OF(struct request) requests;
};

DEFINE_SORT(sort_buckets, struct throughput_bucket, a->microsecond < b->microsecond)

/* The line is of a unit inside the core, so a write there is a read of device memory. */
static enum memory_path path_of(const struct transfer_line *line)
{
    if (string_is(line->unit, "L1"))
        return line->writes ? PATH_GM_TO_L1 : PATH_L1_TO_GM;
    if (line->unit.length >= 2 && memcmp(line->unit.text, "UB", 2) == 0)
        return line->writes ? PATH_GM_TO_UB : PATH_UB_TO_GM;
    return line->writes ? PATH_GM_TO_TOTAL : PATH_TOTAL_TO_GM;
}

static void take_request(struct transfers *transfers, const struct transfer_line *line,
                         uint32_t instruction)
{
    const uint64_t key[] = {line->instruction, line->request};
    uint32_t row = pool_add(&transfers->request_keys, key, sizeof(key));

    if (row == transfers->requests.count)
        *array_push(&transfers->requests) =
            (struct request){.instruction = instruction, .leaves_core = line->writes};

    struct request *request = &transfers->requests.items[row];

    request->tick = MAX_OF(request->tick, line->tick);
    request->size = request->size ? request->size : line->size;
}

static enum line_verdict take_line(void *context, const struct log_line *line)
{
    struct transfers *transfers = context;
    struct transfer_line parsed;
    enum line_kind kind = grammar_transfer(line, &parsed);

    if (kind != LINE_IS_WANTED)
        return verdict_on(kind);

    uint32_t row = map_get(&transfers->instruction_rows, parsed.instruction);

    if (row == NO_ROW) {
        row = (uint32_t)transfers->paths.count;
        map_put(&transfers->instruction_rows, parsed.instruction, row);
        *array_push(&transfers->paths) = PATH_COUNT;
    }
    /* Unit B is the bus, which every byte of device memory crosses. */
    if (string_is(parsed.unit, "B")) {
        if (parsed.has_request)
            take_request(transfers, &parsed, row);
    } else if (transfers->paths.items[row] == PATH_COUNT) {
        transfers->paths.items[row] = path_of(&parsed);
    }
    return LINE_TAKEN;
}

static struct throughput_bucket *bucket_at(struct throughput *throughput, uint64_t microsecond)
{
    return map_item(&throughput->rows, microsecond, &throughput->buckets,
                    .microsecond = microsecond);
}

bool throughput_read(struct throughput *throughput, const struct log *log, uint32_t megahertz,
                     struct log_damage *damage, struct error *error)
{
    struct transfers transfers = {0};
    bool readable = log_read(log, take_line, &transfers, damage, error);

    array_each (request, &transfers.requests) {
        uint64_t *bytes = bucket_at(throughput, request->tick / megahertz)->bytes;
        enum memory_path path = transfers.paths.items[request->instruction];
        bool leaves_core = path == PATH_COUNT ? request->leaves_core : path > PATH_GM_TO_TOTAL;
        enum memory_path total = leaves_core ? PATH_TOTAL_TO_GM : PATH_GM_TO_TOTAL;

        bytes[total] += request->size;
        if (path < total)
            bytes[path] += request->size;
    }
    array_free(&transfers.requests);
    pool_free(&transfers.request_keys);
    array_free(&transfers.paths);
    map_free(&transfers.instruction_rows);
    return readable;
}

void throughput_add(struct throughput *total, const struct throughput *more)
{
    array_each (bucket, &more->buckets) {
        struct throughput_bucket *sum = bucket_at(total, bucket->microsecond);

        for (size_t path = 0; path < PATH_COUNT; path++)
            sum->bytes[path] += bucket->bytes[path];
    }
}

static void write_bucket(struct out_buffer *out, const struct throughput_bucket *bucket)
{
    for (size_t path = 0; path < PATH_COUNT; path++) {
        out_literal(out, ",{\"args\":{\"throughput(MB/s)\":");
        json_write_real(out, (double)bucket->bytes[path] * MB_PER_SECOND_PER_BYTE);
        out_literal(out, "},\"name\":\"");
        out_literal(out, path_names[path]);
        out_literal(out, "\",\"ph\":\"C\",\"pid\":\"MTE Throughput\",\"tid\":0,\"ts\":");
        out_commit(out, put_uint(out_reserve(out, NUMBER_TEXT_MAX), bucket->microsecond));
        out_literal(out, "}");
    }
}

void throughput_write(struct out_buffer *out, struct throughput *throughput)
{
    struct throughput_bucket idle = {0};

    sort_buckets(throughput->buckets.items, throughput->buckets.count);
    array_each (bucket, &throughput->buckets) {
        uint64_t limit = MIN_OF(bucket->microsecond, idle.microsecond + MAX_IDLE_BUCKETS);

        for (; idle.microsecond < limit; idle.microsecond++)
            write_bucket(out, &idle);
        write_bucket(out, bucket);
        idle.microsecond = bucket->microsecond + 1;
    }
    if (throughput->buckets.count)
        write_bucket(out, &idle);
}

void throughput_free(struct throughput *throughput)
{
    array_free(&throughput->buckets);
    map_free(&throughput->rows);
}
