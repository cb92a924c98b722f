#include "tests/sim/rig.h"

#include "common/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rig_heard rig_heard;
static profapi_handler handlers[PROFAPI_MODULE_ACL + 1];

void rig_pose_as(const char *chip)
{
    OK(setenv("MSPROF_SIM_CHIP", chip, true));
}

void rig_open(void)
{
    OK(aclInit(NULL));
    OK(aclrtSetDevice(0));
}

void rig_launch_adds(unsigned count)
{
    static const float zeros[ADD_LENGTH];
    struct sim_operator add = add_operator();
    float *values = example_on_device(zeros, ADD_LENGTH);
    struct add_arguments arguments = {values, values, values};

    while (count-- > 0)
        CHECK(sim_launch_operator(&add, &arguments, sizeof(arguments), NULL));
    OK(aclrtSynchronizeStream(NULL));
}

static void do_nothing(UNUSED struct sim_core *core, UNUSED const void *arguments)
{
}

void rig_run_empty(unsigned count)
{
    static const struct sim_kernel empty = {"empty", SIM_VECTOR_CORE, do_nothing};
    aclrtFuncHandle function = example_load(&empty);

    while (count-- > 0)
        CHECK(aclrtLaunchKernel(function, 1, NULL, 0, NULL));
    OK(aclrtSynchronizeStream(NULL));
}

int rig_start(unsigned channel, void *data, size_t size)
{
    struct driver_start start = {
        .period_ms = RIG_PERIOD_MS, .real_time = 1, .user_data = data, .user_data_size = size};

    return prof_drv_start(0, channel, &start);
}

void rig_start_task_log(void)
{
    struct channel_stars_log log = {.tasks = CHANNEL_SWITCH_ON};

    OK(rig_start(CHANNEL_STARS_LOG, &log, sizeof(log)));
}

size_t rig_read(unsigned channel, const uint8_t **bytes)
{
    static char buffer[DRIVER_RING_BYTES];
    unsigned waiting;

    OK(halProfDataFlush(0, channel, &waiting));
    ck_assert_int_eq(prof_channel_read(0, channel, buffer, sizeof(buffer)), waiting);
    if (bytes)
        *bytes = (const uint8_t *)buffer;
    return waiting;
}

size_t rig_read_all_samples(unsigned channel, const uint8_t **bytes)
{
    clock_sleep_ns(RIG_PERIOD_MS * NS_PER_MS);
    return rig_read(channel, bytes);
}

static int32_t hear_api(UNUSED uint32_t aging, const void *record)
{
    if (rig_heard.api_count < COUNT_OF(rig_heard.apis))
        memcpy(&rig_heard.apis[rig_heard.api_count++], record, HOST_API_SIZE);
    return 0;
}

static int32_t hear_info(UNUSED uint32_t aging, const void *record, uint32_t length)
{
    memcpy(&rig_heard.infos[rig_heard.info_count++ % COUNT_OF(rig_heard.infos)], record, length);
    return 0;
}

static int32_t hear_type_name(UNUSED uint16_t level, UNUSED uint32_t type, UNUSED const char *name,
                              UNUSED size_t length)
{
    rig_heard.type_names++;
    return 0;
}

static int32_t hear_device(void *data, UNUSED uint32_t length)
{
    const struct profapi_device_state *state = data;
    size_t used = strlen(rig_heard.announcements);

    snprintf(rig_heard.announcements + used, sizeof(rig_heard.announcements) - used, "%c%u",
             state->open ? '+' : '-', state->device);
    return 0;
}

void rig_listen(void)
{
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_API, hear_api, 0));
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_EVENT, hear_api, 0));
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_COMPACT, hear_info, 0));
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_ADDITIONAL, hear_info, 0));
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_TYPE_NAME, hear_type_name, 0));
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_HASH, profapi_hash, 0));
    OK(MsprofRegisterProfileCallback(PROFAPI_HOOK_DEVICE_STATE, hear_device, 0));
}

uint64_t rig_hash(const char *text)
{
    return profapi_hash(text, strlen(text));
}

int32_t __wrap_MsprofRegisterCallback(uint32_t module, profapi_handler handler);
int32_t __wrap_MsprofRegisterCallback(uint32_t module, profapi_handler handler)
{
    handlers[module] = handler;
    return 0;
}

int32_t __wrap_MsprofInit(uint32_t source, void *settings, uint32_t length);
int32_t __wrap_MsprofInit(uint32_t source, void *settings, uint32_t length)
{
    snprintf(rig_heard.settings, sizeof(rig_heard.settings), "%u %.*s", source, (int)length,
             settings ? (char *)settings : "");
    return strstr(rig_heard.settings, "refused") ? -1 : 0;
}

profapi_handler rig_handler(enum profapi_module module)
{
    return handlers[module];
}

void rig_command(enum profapi_action action, uint64_t switches)
{
    struct profapi_command command = {.switches = switches, .device_count = 1, .action = action};

    for (size_t module = 0; module < COUNT_OF(handlers); module++) {
        if (handlers[module])
            OK(handlers[module](PROFAPI_KIND_SWITCH, &command, sizeof(command)));
    }
}

const void *rig_last_info(enum host_level level, uint32_t type, size_t *count)
{
    const size_t room = COUNT_OF(rig_heard.infos);
    const void *last = NULL;
    size_t found = 0;

    for (size_t n = MAX_OF(rig_heard.info_count, room) - room; n < rig_heard.info_count; n++) {
        const struct host_header *header = (const void *)&rig_heard.infos[n % room];

        if (header->level == level && header->type == type) {
            last = header;
            found++;
        }
    }
    if (count)
        *count = found;
    return last;
}
