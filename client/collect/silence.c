#include "client/collect/silence.h"

#include "client/collect/recording.h"
#include "common/ascend/channels.h"

#define NOT_OFFERED "the driver does not offer its channel"

static void explain_host(struct recording *recording)
{
    const Profd__Settings *settings = recording->job->settings;
    const struct {
        bool requested;
        const char *option;
        const char *reason;
    } sources[HOST_SOURCE_COUNT] = {
        [HOST_SOURCE_ACL] = {!settings->without_acl_api, "ascendcl",
                             "no AscendCL call was made while a device was profiled"},
        [HOST_SOURCE_RUNTIME] = {settings->runtime_api, "runtime-api",
                                 "no runtime call was made while a device was profiled"},
        [HOST_SOURCE_GRAPH] = {settings->graph_api_levels > 0, "ge-api",
                               "the graph engine prepared no operator on the host"},
        [HOST_SOURCE_HCCL] = {settings->hccl, "hccl", "no collective was launched"},
        [HOST_SOURCE_MEMORY] = {settings->task_memory, "task-memory",
                                "no operator's memory was taken or released"},
    };

    for (enum host_source source = 0; source < HOST_SOURCE_COUNT; source++) {
        if (sources[source].requested && !recording->heard[source])
            remarks_add_note(&recording->remarks, "--%s gave nothing: %s.", sources[source].option,
                             sources[source].reason);
    }
}

/* NULL where nobody asked for the channel by name, or where the export sets it against launches. */
static const char *reason_for(uint32_t channel, bool samples_cores)
{
    switch (channel) {
    case CHANNEL_TS_TRACK:
    case CHANNEL_HWTS_LOG:
    case CHANNEL_STARS_LOG:
    case CHANNEL_FREQUENCY:
        return NULL;
    case CHANNEL_AI_CORE:
    case CHANNEL_FFTS_TASK_PMU:
    case CHANNEL_FFTS_SAMPLED_PMU:
        return samples_cores ? "the device was profiled for less than one period of --aic-freq"
                             : "no task ran on AI Cores, or the driver kept their counters back";
    case CHANNEL_L2_CACHE:
        return "no task ran on AI Cores, or " NOT_OFFERED;
    case CHANNEL_AI_CPU:
        return "no task ran on an AI CPU, or " NOT_OFFERED;
    default:
        return NOT_OFFERED ", or the device was profiled for less than one period";
    }
}

static void explain_device(struct recording *recording, const struct recorded_device *device)
{
    array_each (channel, &device->channels) {
        const struct channel_type *type = channel_type_find(channel->id);
        const char *reason = reason_for(channel->id, recording->job->settings->core_period != 0);

        if (type && reason && channel->tally.received == 0 && channel->tally.lost == 0)
            remarks_add_note(&recording->remarks, "The source %s gave nothing on device %u: %s.",
                             type->name, device->logical, reason);
    }
}

void silence_explain(struct recording *recording)
{
    if (recording->devices.count > 0)
        explain_host(recording);
    array_each (device, &recording->devices)
        explain_device(recording, device);
}
