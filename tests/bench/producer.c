/* Runs under msprof and records through the probe's own code. Usage: producer append|flood COUNT */
#include "client/probe/recorder.h"
#include "common/ascend/host_records.h"
#include "common/text.h"
#include "tests/bench/bursts.h"

static void append_one(void)
{
    struct host_api call = {.header = {HOST_MAGIC, HOST_LEVEL_ACL, 1, 1}};

    call.begin = call.end = (uint64_t)clock_raw_ns();
    recorder_append(RECORD_API, RECORD_AGING, &call, sizeof(call));
}

/* The records of one kernel launch: three calls, its task, its operator and its tensors. */
static void flood(uint64_t launches)
{
    struct host_api call = {.header = {HOST_MAGIC, HOST_LEVEL_ACL, 1, 1}};
    struct host_task_track track = {
        .info.header = {HOST_MAGIC, HOST_LEVEL_RUNTIME, HOST_RUNTIME_TASK_TRACK, 1}};
    struct host_node_basic_info node = {
        .info.header = {HOST_MAGIC, HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, 1}};
    struct host_tensor_info tensors = {
        .info.header = {HOST_MAGIC, HOST_LEVEL_NODE, HOST_NODE_TENSOR_INFO, 1}};

    printf("began %" PRId64 "\n", clock_monotonic_ns());
    fflush(stdout);
    for (uint64_t i = 0; i < launches; i++) {
        for (int calls = 0; calls < 3; calls++)
            recorder_append(RECORD_API, RECORD_AGING, &call, sizeof(call));
        recorder_append(RECORD_COMPACT, RECORD_AGING, &track, sizeof(track));
        recorder_append(RECORD_COMPACT, RECORD_AGING, &node, sizeof(node));
        recorder_append(RECORD_ADDITIONAL, RECORD_AGING, &tensors, sizeof(tensors));
    }
}

int main(int argc, char **argv)
{
    uint64_t count;

    if (argc != 3 || !text_to_u64(argv[2], &count) || !recorder_ready())
        return 2;
    if (text_equal(argv[1], "flood"))
        flood(count);
    else
        time_bursts(append_one, count);
    return 0;
}
