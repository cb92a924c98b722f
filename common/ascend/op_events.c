#include "common/ascend/op_events.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define EVENTS(...) ((const uint16_t[]){__VA_ARGS__, 0})
#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
#define L2_LOOKUPS 1280, 1282, 1283, 1284, 1286, 1287, 1288, 1290, 1291
#define MAIN_MEMORY 1292, 1293, 1294
#define SCALAR_WAITS 112, 113, 114, EIGHT_FROM(1780), EIGHT_FROM(1792)

/* The event lists end with 0. Roofline has none of its own, since it implies Default. */
static const struct metric_row {
    const char *name;
    const uint16_t *split[CORE_KIND_COUNT];
    const uint16_t *unified;
    bool a2_only;
    const uint16_t *also[CORE_KIND_COUNT]; /* needed, though the vendor's list leaves them out */
} metric_rows[OP_METRIC_COUNT] = {
    [OP_METRIC_ARITHMETIC] = {.name = "ArithmeticUtilization",
                              {EVENTS(3, 10, 73, 74, 1032, 1033),
                               EVENTS(1, 8, 75, 76, 77, 78, 79, 174, 184, 185, 186)},
                              EVENTS(1, 3, 8, 10, 73, 74, 75, 76, 77, 78, 79, 174, 184, 185, 186)},
    [OP_METRIC_L2_CACHE] = {.name = "L2Cache", {EVENTS(L2_LOOKUPS), EVENTS(L2_LOOKUPS)}},
    [OP_METRIC_MEMORY] = {.name = "Memory",
                          {EVENTS(4, 5, 6, 12, 13, 19, 49, 50, 518, 524, 526, 770, MAIN_MEMORY),
                           EVENTS(4, 5, 6, 12, 13, 61, 62, 526, MAIN_MEMORY)},
                          EVENTS(4, 5, 6, 11, 12, 13, 18, 19, 44, 49, 50, 61, 62)},
    [OP_METRIC_MEMORY_L0] = {.name = "MemoryL0",
                             {EVENTS(27, 28, 33, 34, 40, 42)},
                             EVENTS(27, 28, 33, 34, 39, 40, 41, 42)},
    [OP_METRIC_MEMORY_UB] = {.name = "MemoryUB",
                             {NULL, EVENTS(55, 56, 67, 68)},
                             EVENTS(55, 56, 61, 62, 67, 68)},
    [OP_METRIC_PIPE] =
        {.name = "PipeUtilization",
         {EVENTS(9, 10, 12, 13, 84, 85, 87, 770, 771, 107, 108, 109, 110, SCALAR_WAITS),
          EVENTS(8, 9, 12, 13, 84, 85, 87, 770, 771, 106, 108, 109, 111, SCALAR_WAITS)},
         EVENTS(1, 8, 9, 10, 11, 12, 13, 84, 85, 87),
         .also = {EVENTS(19, 518, 524), EVENTS(61, 62)}},
    [OP_METRIC_CONFLICT] = {.name = "ResourceConflictRatio",
                            {EVENTS(88, 90, 91, 92), EVENTS(89, 90, 91, 92, 100, 101, 102, 103)},
                            EVENTS(88, 89, 90, 91, 92, 100, 101, 102, 103)},
    [OP_METRIC_BASIC_INFO] = {.name = "BasicInfo"},
    [OP_METRIC_KERNEL_SCALE] = {.name = "KernelScale", .a2_only = true},
    [OP_METRIC_ROOFLINE] = {.name = "Roofline"},
    [OP_METRIC_OCCUPANCY] = {.name = "Occupancy",
                             {EVENTS(L2_LOOKUPS, MAIN_MEMORY), EVENTS(L2_LOOKUPS, MAIN_MEMORY)},
                             .a2_only = true},
    [OP_METRIC_SOURCE] = {.name = "Source", .a2_only = true},
    [OP_METRIC_MEMORY_DETAIL] = {.name = "MemoryDetail", .a2_only = true},
    [OP_METRIC_TIMELINE_DETAIL] = {.name = "TimelineDetail", .a2_only = true},
};

#define DEFAULT_NAME "Default"
#define A2_L2_EVENTS 0xfb, 0xfc, 0xf6, 0xfd, 0x9c, 0x9d, 0x4f, 0x07

/* clang-format off */
static const struct op_plan a2_current = {10, {
    {{{1032, 1033, 1280, 1282, 1283, 1292}, {55, 56, 1280, 1282, 1283, 1292}}},
    {{{1284, 1286, 1287, 1288, 1290, 1291, 1293, 1294},
      {1284, 1286, 1287, 1288, 1290, 1291, 1293, 1294}}},
    {{{19, 49, 50, 518, 524}, {61, 62, 67, 68}}},
    {{{3, 4, 5, 6, 526}, {1, 75, 76, 77, 78, 79, 174, 186}}},
    {{{27, 28, 33, 34, 40, 42, 84, 85}, {5, 6, 100, 101, 102, 103, 184, 185}}},
    {{{EIGHT_FROM(1792)}, {EIGHT_FROM(1792)}}},
    {{{EIGHT_FROM(1780)}, {EIGHT_FROM(1780)}}},
    {{{EIGHT_FROM(106)}, {EIGHT_FROM(106)}}},
    {{{13, 73, 74, 87, 92, 114}, {4, 84, 85, 526, 13, 87, 92, 114}}},
    {{{9, 10, 12, 88, 90, 91, 770, 771}, {8, 9, 12, 770, 771, 89, 90, 91}}},
}, {A2_L2_EVENTS}};

static const struct op_plan a2_six_passes = {6, {
    {{{1032, 1033, 1280, 1282, 1284, 1286, 1288, 1290},
      {55, 56, 1280, 1282, 1284, 1286, 1288, 1290}}},
    {{{19, 49, 50, 518, 524, MAIN_MEMORY}, {61, 62, 67, 68, MAIN_MEMORY}}},
    {{{3, 4, 5, 6, 526}, {1, 75, 76, 77, 78, 79, 174, 186}}},
    {{{12, 13, 10, 73, 74, 770, 771}, {5, 6, 100, 101, 102, 103, 184, 185}}},
    {{{27, 28, 33, 34, 40, 42, 84, 85}, {4, 8, 9, 84, 85, 526, 770, 771}}},
    {{{9, 87, 88, 90, 91, 92}, {12, 13, 87, 89, 90, 91, 92}}},
}, {0}};

static const struct op_plan unified_current = {7, {
    {{{3, 73, 74, 75, 76, 77, 78, 79}}},
    {{{174, 184, 185, 186, 4, 5, 6, 18}}},
    {{{19, 44, 49, 50, 61, 62, 27, 28}}},
    {{{33, 34, 39, 40, 41, 42, 55, 56}}},
    {{{67, 68, 1, 84, 85, 87, 100, 101}}},
    {{{102, 103, 9, 13, 92}}},
    {{{8, 10, 11, 12, 88, 89, 90, 91}}},
}, {106, 120, 121}};
/* clang-format on */

const char *op_metric_name(enum op_metric metric)
{
    return metric_rows[metric].name;
}

static bool spells(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(text, name, length) == 0;
}

static uint32_t metrics_named(const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    for (int metric = 0; metric < OP_METRIC_COUNT; metric++) {
        if (spells(text, length, metric_rows[metric].name))
            return OP_METRIC_BIT(metric);
    }
    return spells(text, length, DEFAULT_NAME) ? OP_METRICS_DEFAULT : 0;
}

bool op_metrics_parse(const char *list, uint32_t *metrics, struct error *error)
{
    uint32_t found = 0;

    *metrics = 0;
    do {
        size_t length = strcspn(list, ",");
        uint32_t named = metrics_named(list, length);

        if (!named) {
            char known[OP_METRICS_TEXT_SIZE];

            op_metrics_format(OP_METRIC_BIT(OP_METRIC_COUNT) - 1, known);
            return error_set(error, ERROR_INVALID, "'%.*s' is not a metric; choose from %s,%s",
                             (int)MIN_OF(length, sizeof(known)), list, DEFAULT_NAME, known);
        }
        found |= named;
        list += length;
    } while (*list++);

    if (op_metrics_have(found, OP_METRIC_ROOFLINE) ||
        op_metrics_have(found, OP_METRIC_MEMORY_DETAIL) ||
        found == OP_METRIC_BIT(OP_METRIC_KERNEL_SCALE))
        found |= OP_METRICS_DEFAULT;
    *metrics = found;
    return true;
}

void op_metrics_format(uint32_t metrics, char out[OP_METRICS_TEXT_SIZE])
{
    size_t length = 0;

    out[0] = '\0';
    for (int metric = 0; metric < OP_METRIC_COUNT; metric++) {
        if (op_metrics_have(metrics, metric))
            length += (size_t)snprintf(out + length, OP_METRICS_TEXT_SIZE - length, "%s%s",
                                       length ? "," : "", metric_rows[metric].name);
    }
}

uint32_t op_metrics_unsupported(enum op_family family, uint32_t metrics)
{
    for (int metric = 0; metric < OP_METRIC_COUNT; metric++) {
        if (family == OP_FAMILY_A2 || !metric_rows[metric].a2_only)
            metrics &= ~OP_METRIC_BIT(metric);
    }
    return metrics;
}

static bool lists(const uint16_t *events, uint16_t event)
{
    while (events && *events && *events != event)
        events++;
    return events && *events;
}

struct selection {
    enum op_family family;
    uint32_t metrics;
    bool as_vendor;
};

static bool is_needed(struct selection selection, enum core_kind core, uint16_t event)
{
    for (int metric = 0; metric < OP_METRIC_COUNT; metric++) {
        const struct metric_row *row = &metric_rows[metric];

        if (!op_metrics_have(selection.metrics, metric))
            continue;
        if (selection.family == OP_FAMILY_310P
                ? lists(row->unified, event)
                : lists(row->split[core], event) ||
                      (!selection.as_vendor && lists(row->also[core], event)))
            return true;
    }
    return false;
}

/*
 * Events that share a pass of the full table stay together, since they are set against each other
 * (hits and misses). Each such set goes to the first pass with room; the vendor tries only the
 * last.
 */
static void pack_events(struct selection selection, enum core_kind core, const struct op_plan *full,
                        struct op_plan *plan)
{
    size_t used[OP_MAX_PASSES] = {0};
    uint32_t pass = 0;

    for (uint32_t row = 0; row < full->count; row++) {
        uint16_t events[OP_PASS_SLOTS];
        size_t count = 0;

        for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++) {
            if (is_needed(selection, core, full->passes[row].events[core][slot]))
                events[count++] = full->passes[row].events[core][slot];
        }
        if (!selection.as_vendor)
            pass = 0;
        while (pass < row && used[pass] + count > OP_PASS_SLOTS)
            pass++;
        memcpy(plan->passes[pass].events[core] + used[pass], events, count * sizeof(*events));
        used[pass] += count;
        plan->count = MAX_OF(plan->count, pass + 1);
    }
}

static void narrow_plan(struct selection selection, struct op_plan *plan)
{
    const struct op_plan full = *plan;

    if ((selection.metrics & OP_METRICS_DEFAULT) == OP_METRICS_DEFAULT)
        return;
    plan->count = 1;
    memset(plan->passes, 0, sizeof(plan->passes));
    if (!op_metrics_have(selection.metrics, OP_METRIC_L2_CACHE))
        memset(plan->l2_events, 0, sizeof(plan->l2_events));
    for (int core = 0; core < CORE_KIND_COUNT; core++)
        pack_events(selection, core, &full, plan);
}

void op_plan_passes(enum op_family family, uint32_t metrics, struct op_plan *plan)
{
    *plan = family == OP_FAMILY_A2 ? a2_current : unified_current;
    narrow_plan((struct selection){family, metrics, .as_vendor = false}, plan);
}

/* The current table, before it gained the three passes and the one event of the scalar stalls. */
static void plan_seven_passes(struct op_plan *plan)
{
    enum {
        FIRST_STALL_PASS = 5,
        STALL_PASSES = 3,
        INSTRUCTION_BUFFER_WAIT = 114,
    };
    struct op_pass *pass = &plan->passes[FIRST_STALL_PASS];

    *plan = a2_current;
    plan->count -= STALL_PASSES;
    memmove(pass, pass + STALL_PASSES, (plan->count - FIRST_STALL_PASS) * sizeof(*pass));
    for (int core = 0; core < CORE_KIND_COUNT; core++) {
        for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++) {
            if (pass->events[core][slot] == INSTRUCTION_BUFFER_WAIT)
                pass->events[core][slot] = 0;
        }
    }
}

void op_plan_of_vendor(enum op_family family, enum op_generation generation, uint32_t metrics,
                       struct op_plan *plan)
{
    if (family == OP_FAMILY_310P)
        *plan = unified_current;
    else if (generation == OP_GENERATION_7_PASSES)
        plan_seven_passes(plan);
    else
        *plan = generation == OP_GENERATION_6_PASSES ? a2_six_passes : a2_current;
    narrow_plan((struct selection){family, metrics, .as_vendor = true}, plan);
}
