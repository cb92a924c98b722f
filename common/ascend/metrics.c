#include "common/ascend/metrics.h"

#include "common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define CUSTOM_PREFIX "Custom:"
#define CUSTOM_MAX_EVENTS 8

struct group {
    const char *name;
    uint32_t chips;
    uint16_t events[METRICS_MAX_EVENTS]; /* up to the first 0 */
    const char *on_cubes;                /* the group that cube cores count in its place */
};

/* A chip's first row is its default. */
static const struct group groups[] = {
    {"PipelineExecuteUtilization",
     CHIPS_310B,
     {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303},
     NULL},
    {"PipeUtilization", CHIPS_HWTS | CHIPS_310B, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}, NULL},
    {"PipeUtilization",
     CHIPS_910B,
     {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55},
     "PipeUtilizationExct"},
    {"PipeUtilization",
     CHIPS_V6,
     {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35, 0x714},
     NULL},
    {"PipeUtilizationExct", 0, {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}, NULL},
    {"ArithmeticUtilization",
     CHIPS_HWTS | CHIPS_STARS,
     {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f},
     NULL},
    {"ArithmeticUtilization", CHIPS_V6, {0x323, 0x324}, NULL},
    {"Memory", CHIPS_HWTS | CHIPS_STARS, {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}, NULL},
    {"Memory", CHIPS_V6, {0x422, 0x423, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709}, NULL},
    {"MemoryL0", CHIPS_HWTS | CHIPS_STARS, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}, NULL},
    {"MemoryL0", CHIPS_V6, {0x304, 0x703, 0x306, 0x705, 0x712, 0x30a, 0x308}, NULL},
    {"MemoryUB", CHIPS_HWTS | CHIPS_910B, {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44}, NULL},
    {"MemoryUB", CHIPS_310B, {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191}, NULL},
    {"MemoryUB", CHIPS_V6, {0x3, 0x5, 0x70c, 0x206, 0x204, 0x571, 0x572}, NULL},
    {"ResourceConflictRatio", CHIPS_HWTS | CHIPS_STARS, {0x64, 0x65, 0x66}, NULL},
    {"ResourceConflictRatio", CHIPS_V6, {0x540, 0x556, 0x502, 0x528}, NULL},
    {"L2Cache", CHIPS_STARS, {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a}, NULL},
    {"L2Cache", CHIPS_V6, {0x424, 0x425, 0x426, 0x42a, 0x42b, 0x42c}, NULL},
    {"MemoryAccess", CHIPS_910B, {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e}, NULL},
};

static const struct group *find_group(const char *name, const struct chip *chip)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if ((!chip || groups[i].chips & CHIP_BIT(chip->id)) &&
            (!*name || text_equal(groups[i].name, name)))
            return &groups[i];
    }
    return NULL;
}

static void copy_group(const struct group *group, struct metrics_events *events)
{
    *events = (struct metrics_events){0};
    text_copy(events->group, sizeof events->group, group->name);
    for (; events->count < METRICS_MAX_EVENTS && group->events[events->count]; events->count++)
        events->events[events->count] = group->events[events->count];
}

bool metrics_parse_events(const char *list, struct metrics_events *events)
{
    events->count = 0;
    for (char *end; events->count < METRICS_MAX_EVENTS; list = end + 1) {
        list += strspn(list, " ");
        bool hexadecimal = list[0] == '0' && tolower((unsigned char)list[1]) == 'x';
        unsigned long event = strtoul(list, &end, hexadecimal ? 16 : 10);

        if (!isdigit((unsigned char)*list) || event > UINT16_MAX)
            return false;
        events->events[events->count++] = (uint16_t)event;
        end += strspn(end, " ");
        if (*end != ',')
            return *end == '\0';
    }
    return false;
}

static bool select_custom(const struct chip *chip, const char *list, struct metrics_events *events,
                          struct error *error)
{
    unsigned limit = chip->family == CHIP_FAMILY_V6 ? METRICS_MAX_EVENTS : CUSTOM_MAX_EVENTS;

    *events = (struct metrics_events){.group = CUSTOM_PREFIX};
    if (!metrics_parse_events(list, events) || events->count > limit)
        return error_set(error, ERROR_INVALID,
                         CUSTOM_PREFIX "%s is not a list of 1 to %u event ids, such as 0x8,0xa",
                         list, limit);
    for (uint32_t i = 0; i < events->count; i++) {
        size_t used = strlen(events->group);

        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (events->events[earlier] == events->events[i])
                return error_set(error, ERROR_INVALID, CUSTOM_PREFIX "%s names event 0x%x twice",
                                 list, events->events[i]);
        snprintf(events->group + used, sizeof events->group - used, "%s0x%x", i ? "," : "",
                 events->events[i]);
    }
    return true;
}

static bool refuse_group(const struct chip *chip, const char *request, struct error *error)
{
    char known[ERROR_TEXT_SIZE / 2] = "";

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        size_t used = strlen(known);

        if (groups[i].chips & CHIP_BIT(chip->id))
            snprintf(known + used, sizeof known - used, "%s, ", groups[i].name);
    }
    return error_set(error, ERROR_INVALID, "%s has no metric group %s; choose from %s%s<ids>",
                     chip->name, request, known, CUSTOM_PREFIX);
}

bool metrics_select(const struct chip *chip, const char *request,
                    struct metrics_selection *selection, struct error *error)
{
    const struct group *group = find_group(request, chip);

    if (group)
        copy_group(group, &selection->vector);
    else if (!text_starts_with(request, CUSTOM_PREFIX))
        return refuse_group(chip, request, error);
    else if (!select_custom(chip, request + strlen(CUSTOM_PREFIX), &selection->vector, error))
        return false;
    selection->cube = selection->vector;
    if (group && group->on_cubes && (group = find_group(group->on_cubes, NULL)))
        copy_group(group, &selection->cube);
    return true;
}
