/* Whether the physical cores share the work evenly. */
#include "client/base/map.h"
#include "client/op/board/advice.h"
#include "client/op/board/views.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum measure {
    MEASURE_CYCLES,
    MEASURE_BYTES,
    MEASURE_MISS_RATE,
    MEASURE_COUNT,
};

/* A core, named by the first block that it ran. */
struct load {
    const struct board_core *core;
    double cycles, bytes, hits, lookups;
    bool flagged;
};

struct loads ARRAY_OF(struct load);

static struct loads sum_loads(const struct board_kernel *kernel)
{
    struct loads loads = {0};
    struct map rows = {0};

    array_each (core, &kernel->cores) {
        bool mix = kernel->type == BOARD_TYPE_MIX;
        struct load *load =
            map_item(&rows, mix ? loads.count : core->physical, &loads, .core = core);

        load->cycles += board_core_cycles(kernel, core);
        load->bytes +=
            (board_count(kernel, core, COUNT_GM_READ) + board_count(kernel, core, COUNT_GM_WRITE)) *
            board_request_bytes(kernel, COUNT_GM_READ);
        load->hits += board_count(kernel, core, COUNT_L2_HITS);
        load->lookups += board_count(kernel, core, COUNT_L2_LOOKUPS);
    }
    map_free(&rows);
    return loads;
}

bool board_has_occupancy(const struct board_kernel *kernel)
{
    const struct board_core *core = kernel->cores.items;

    return kernel->soc.family == OP_FAMILY_A2 && kernel->cores.count &&
           !isnan(board_core_cycles(kernel, core) + board_count(kernel, core, COUNT_GM_READ) +
                  board_count(kernel, core, COUNT_GM_WRITE));
}

/* More is worse. A core that never used the cache has no miss rate. */
static double figure(const struct load *load, enum measure measure)
{
    if (measure == MEASURE_MISS_RATE)
        return load->lookups > 0 ? 1 - load->hits / load->lookups : NAN;
    return measure == MEASURE_CYCLES ? load->cycles : load->bytes;
}

/* Flags the cores in the worse half of the range, and gives the spread; 0 if it is tolerable. */
static double flag_cores(struct loads *loads, enum core_kind kind, enum measure measure)
{
    double least = INFINITY, most = 0;

    array_each (load, loads) {
        if (load->core->kind == kind) {
            least = fmin(least, figure(load, measure));
            most = fmax(most, figure(load, measure));
        }
    }

    /* A rate is a share already. */
    double spread = (most - least) / (measure == MEASURE_MISS_RATE ? 1 : most);

    array_each (load, loads)
        load->flagged = load->core->kind == kind && figure(load, measure) > (least + most) / 2;
    return spread > BOARD_SPREAD_PERCENT / PERCENT ? spread : 0;
}

/* The viewer draws the blocks of a vector kernel in pairs, as two halves of a core. */
static uint32_t shown_core(const struct board_kernel *kernel, const struct load *load)
{
    return kernel->type == BOARD_TYPE_VECTOR ? load->core->block / 2 : load->core->block;
}

static unsigned shown_half(const struct board_kernel *kernel, const struct load *load)
{
    return (kernel->type == BOARD_TYPE_VECTOR ? load->core->block : load->core->sub_block) % 2;
}

/* Lists the cores whose flagged halves are exactly the bits of `halves`. */
static void list_cores(const struct board_kernel *kernel, const struct loads *loads,
                       unsigned halves, const char *subject, struct byte_list *text)
{
    bool listed = false;

    for (size_t i = 0; i < loads->count;) {
        uint32_t core = shown_core(kernel, &loads->items[i]);
        unsigned flagged = 0;
        char item[BOARD_NUMBER_SIZE];

        for (; i < loads->count && shown_core(kernel, &loads->items[i]) == core; i++)
            flagged |= (unsigned)loads->items[i].flagged << shown_half(kernel, &loads->items[i]);
        if (flagged != halves)
            continue;
        if (listed)
            snprintf(item, sizeof(item), ",%u", core);
        else
            snprintf(item, sizeof(item), "%s%s of core[%u", text->count ? ", " : "", subject, core);
        bytes_append(text, item);
        listed = true;
    }
    if (listed)
        bytes_append(text, "]");
}

static void advise(const struct board_kernel *kernel, struct loads *loads, enum core_kind kind,
                   enum measure measure, struct text_list *advice)
{
    static const char *const findings[MEASURE_COUNT] = {
        "take more time than", "write/read more data than", "cache hit rate lower than"};
    struct byte_list subject = {0};

    if (!flag_cores(loads, kind, measure))
        return;
    if (kind == CORE_CUBE) {
        list_cores(kernel, loads, 1, "cube0", &subject);
    } else {
        list_cores(kernel, loads, 3, "vector0, vector1", &subject);
        list_cores(kernel, loads, 1, "vector0", &subject);
        list_cores(kernel, loads, 2, "vector1", &subject);
    }
    if (subject.count)
        text_list_format(advice, "%.*s %s other %s cores", (int)subject.count, subject.items,
                         findings[measure], kind == CORE_CUBE ? "cube" : "vector");
    array_free(&subject);
}

void board_advise_occupancy(const struct board_kernel *kernel, struct text_list *advice)
{
    struct loads loads = sum_loads(kernel);

    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        /* The software device runs blocks in turn, so the first takes all misses of shared data. */
        if (measure == MEASURE_MISS_RATE && kernel->collection.simulated)
            continue;
        advise(kernel, &loads, CORE_VECTOR, measure, advice);
        advise(kernel, &loads, CORE_CUBE, measure, advice);
    }
    array_free(&loads);
}

static void put_advice(const struct board_kernel *kernel, struct json_writer *json)
{
    struct text_list advice = {0};
    struct byte_list text = {0};

    board_advise_occupancy(kernel, &advice);
    for (size_t i = 0; i < advice.count; i++) {
        char *line = xasprintf("\t%zu) %s.\n", i + 1, advice.items[i]);

        bytes_append(&text, line);
        free(line);
    }
    *array_push(&text) = '\0';
    json_put_string(json, "advice", text.items);
    array_free(&text);
    text_list_free(&advice);
}

static void put_load(struct json_writer *json, const struct load *load)
{
    json_open(json, NULL, '{');
    board_put_real(json, "L2cache_hit_rate", board_quotient(PERCENT * load->hits, load->lookups));
    board_put_count(json, "cycles", load->cycles);
    board_put_count(json, "subcore_id", load->core->sub_block);
    json_put_string(json, "subcore_type", load->core->kind == CORE_CUBE ? "cube" : "vector");
    board_put_count(json, "throughput", load->bytes);
    json_close(json, '}');
}

void board_view_occupancy(const struct board_kernel *kernel, struct json_writer *json)
{
    struct loads loads = sum_loads(kernel);

    json_open(json, NULL, '{');
    put_advice(kernel, json);
    json_open(json, "op_detail", '[');
    for (size_t i = 0; i < loads.count;) {
        uint32_t block = loads.items[i].core->block;

        json_open(json, NULL, '{');
        json_open(json, "core_detail", '[');
        for (; i < loads.count && loads.items[i].core->block == block; i++)
            put_load(json, &loads.items[i]);
        json_close(json, ']');
        json_put_int(json, "core_id", block);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_string(json, "op_type", board_type_name(kernel->type));
    json_put_string(json, "soc", kernel->soc_name);
    json_close(json, '}');
    array_free(&loads);
}
