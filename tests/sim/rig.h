/* What the software device's unit tests share. Each test is a process, with a private machine. */
#pragma once

#include "common/ascend/channels.h"
#include "common/ascend/host_records.h"
#include "common/ascend/profapi_abi.h"
#include "docs/examples/add_kernel.h"
#include "tests/unit/unit.h"

#define OK(call) ck_assert_int_eq(call, 0)

enum {
    RIG_PERIOD_MS = 5,
    /* Written out, so that a slip in a shared layout does not hide. */
    TRACK_SIZE = 40,
    VECTOR_BYTES = ADD_LENGTH * sizeof(float),
    VECTOR_LINES = VECTOR_BYTES / 512,
};

/* Before any call of the driver. */
void rig_pose_as(const char *chip);
/* Opens device 0. The next two launch on its default stream, and wait. */
void rig_open(void);
void rig_launch_adds(unsigned count);
/* The kernel does nothing. */
void rig_run_empty(unsigned count);

int rig_start(unsigned channel, void *data, size_t size);
void rig_start_task_log(void);
/* Flushes a channel of device 0 and reads all of it. The bytes last until the next call. */
size_t rig_read(unsigned channel, const uint8_t **bytes);
/* The same, once a sample has covered everything that has ended. */
size_t rig_read_all_samples(unsigned channel, const uint8_t **bytes);

/* What the components have reported since rig_listen, in order. */
extern struct rig_heard {
    struct host_api apis[64];
    size_t api_count;
    struct {
        uint8_t bytes[HOST_ADDITIONAL_SIZE];
    } infos[64]; /* the last ones: number n is at n % 64 */
    size_t info_count;
    size_t type_names;
    char announcements[64]; /* "+0-0" */
    char settings[64];      /* MsprofInit's source and text; it fails if that says "refused" */
} rig_heard;

void rig_listen(void);
/* The id that a text has in those records. */
uint64_t rig_hash(const char *text);
/* Sends a command for device 0 to each component that has registered, as a profiler does. */
void rig_command(enum profapi_action action, uint64_t switches);
profapi_handler rig_handler(enum profapi_module module);
/* The last such record, or NULL; `count`, unless NULL, gets how many are still kept. */
const void *rig_last_info(enum host_level level, uint32_t type, size_t *count);
