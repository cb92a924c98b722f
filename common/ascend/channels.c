#include "common/ascend/channels.h"

#include "common/macros.h"

#include <stddef.h>

static const struct channel_type channel_types[] = {
    {CHANNEL_AI_CORE, "aicore.data", .per_task = true},
    {CHANNEL_TS_TRACK, "ts_track.data", .per_task = true},
    {CHANNEL_HWTS_LOG, "hwts.data", .per_task = true},
    {CHANNEL_STARS_LOG, "stars_soc.data", .per_task = true},
    {CHANNEL_FFTS_TASK_PMU, "ffts_profile.data", .per_task = true},
};

const struct channel_type *channel_type_find(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(channel_types); i++) {
        if (channel_types[i].id == id)
            return &channel_types[i];
    }
    return NULL;
}
