#include "common/ascend/channels.h"

#include "common/macros.h"

#include <stddef.h>

#define NEWER (CHIPS_STARS | CHIPS_V6)
#define ALL (CHIPS_HWTS | NEWER)

#define TASKS(chips_) CHANNEL_OF_TASKS, .chips = (chips_)
#define SAMPLER(chips_) CHANNEL_OF_DEVICE, .chips = (chips_), .peripheral = true
#define PROCESS CHANNEL_OF_PROCESS, .chips = ALL, .peripheral = true

static const struct channel_type channel_types[] = {
    {CHANNEL_AI_CORE, "aicore", "aicore.data", TASKS(CHIPS_HWTS), .essential = true},
    {CHANNEL_TS_TRACK, "ts_track", "ts_track.data", TASKS(ALL), .essential = true},
    {CHANNEL_HWTS_LOG, "hwts", "hwts.data", TASKS(CHIPS_HWTS), .essential = true},
    {CHANNEL_STARS_LOG, "stars_soc", "stars_soc.data", TASKS(NEWER), .essential = true},
    {CHANNEL_FFTS_TASK_PMU, "ffts_profile", "ffts_profile.data", TASKS(NEWER), .essential = true},
    {CHANNEL_L2_CACHE, "l2_cache", "l2_cache.data", TASKS(ALL)},
    /* It runs beside the task counters, whose times depend on it. */
    {CHANNEL_FREQUENCY, "frequency", "lpmFreqConv.data",
     TASKS(CHIPS_910B | CHIP_BIT(CHIP_ID_310B) | CHIPS_V6), .peripheral = true},

    {CHANNEL_FFTS_SAMPLED_PMU, "ffts_profile", "ffts_profile.data", CHANNEL_OF_DEVICE, NEWER,
     .essential = true},
    {CHANNEL_HBM, "hbm", "hbm.data", SAMPLER(CHIPS_910A | CHIPS_910B | CHIPS_V6)},
    {CHANNEL_DDR, "ddr", "ddr.data", SAMPLER(CHIPS_HWTS | CHIPS_310B)},
    {CHANNEL_LLC, "llc", "llc.data", SAMPLER(ALL)},
    {CHANNEL_DEVICE_MEMORY, "npu_mem", "npu_mem.data", SAMPLER(ALL)},
    {CHANNEL_PCIE, "pcie", "pcie.data", SAMPLER(CHIPS_HWTS | CHIPS_910B | CHIPS_V6)},
    {CHANNEL_HCCS, "hccs", "hccs.data", SAMPLER(CHIPS_HWTS | CHIPS_910B)},
    {CHANNEL_NIC, "nic", "nic.data", SAMPLER(CHIPS_910A | CHIPS_910B | CHIPS_310B)},
    {CHANNEL_ROCE, "roce", "roce.data", SAMPLER(CHIPS_910A | CHIPS_910B)},

    {CHANNEL_PROCESS_MEMORY, "npu_mem_app", "npu_mem.app", PROCESS},
    {CHANNEL_MODULE_MEMORY, "npu_module_mem", "npu_module_mem.data", PROCESS},
    {CHANNEL_AI_CPU, "aicpu", "aicpu.data", PROCESS},
};

const struct channel_type *channel_type_find(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(channel_types); i++) {
        if (channel_types[i].id == id)
            return &channel_types[i];
    }
    return NULL;
}

bool channel_exists_on(uint32_t id, const struct chip *chip)
{
    const struct channel_type *type = channel_type_find(id);

    return type && type->chips & CHIP_BIT(chip->id);
}

const char *channel_file(const struct channel_type *type, uint32_t chip_id)
{
    return type->id == CHANNEL_FREQUENCY && chip_id == CHIP_ID_910B ? CHANNEL_LEVELS_FILE
                                                                    : type->file;
}

struct l2_events {
    uint32_t count;
    struct {
        uint32_t id;
        enum l2_role role;
    } events[CHANNEL_PMU_EVENTS];
};

static const struct l2_events *l2_events_of(const struct chip *chip)
{
    /* clang-format off */
    static const struct l2_events on_910a = {8, {
        {0x5b, L2_HIT}, {0x59, L2_REQUEST}, {0x5c, L2_VICTIM}, {0x7d, L2_OTHER},
        {0x7e, L2_OTHER}, {0x71, L2_OTHER}, {0x79, L2_OTHER}, {0x7c, L2_OTHER}}};
    /* STARS and V6 chips have no hit rate, as in the vendor's summary. */
    static const struct l2_events by_family[] = {
        [CHIP_FAMILY_HWTS] = {8, {
            {0x78, L2_REQUEST}, {0x79, L2_REQUEST}, {0x77, L2_OTHER}, {0x71, L2_VICTIM},
            {0x6a, L2_HIT}, {0x6c, L2_OTHER}, {0x74, L2_OTHER}, {0x62, L2_OTHER}}},
        [CHIP_FAMILY_STARS] = {8, {
            {0xf6, L2_OTHER}, {0xfb, L2_REQUEST}, {0xfc, L2_REQUEST}, {0xbf, L2_OTHER},
            {0x90, L2_OTHER}, {0x91, L2_OTHER}, {0x9c, L2_VICTIM}, {0x9d, L2_OTHER}}},
        [CHIP_FAMILY_V6] = {6, {
            {0x00, L2_REQUEST}, {0x81, L2_OTHER}, {0x82, L2_OTHER}, {0x83, L2_OTHER},
            {0x74, L2_VICTIM}, {0x75, L2_VICTIM}}},
    };
    /* clang-format on */

    return chip->id == CHIP_ID_910A ? &on_910a : &by_family[chip->family];
}

struct channel_l2_cache channel_l2_events(const struct chip *chip)
{
    const struct l2_events *list = l2_events_of(chip);
    struct channel_l2_cache sent = {.event_count = list->count};

    for (uint32_t i = 0; i < list->count; i++)
        sent.events[i] = list->events[i].id;
    return sent;
}

enum l2_role channel_l2_role(const struct chip *chip, uint64_t event)
{
    const struct l2_events *list = l2_events_of(chip);

    for (uint32_t i = 0; i < list->count; i++)
        if (list->events[i].id == event)
            return list->events[i].role;
    return L2_OTHER;
}
