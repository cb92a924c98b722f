#include "client/base/folders.h"
#include "client/collect/recording.h"
#include "common/ascend/capture_files.h"
#include "common/ascend/channels.h"
#include "common/json_read.h"
#include "common/text.h"
#include "common/xalloc.h"
#include "tests/unit/unit.h"

#include <fcntl.h>

/* Whether collection.json blames a ring for bytes that the channel lost, and not profd's queue. */
static bool blames_ring(uint32_t channel, bool process_channels)
{
    char root[] = "/tmp/msprof-collection-XXXXXX";
    struct results results;
    Profd__Settings settings = PROFD__SETTINGS__INIT;
    struct job_facts job = {
        .results = &results, .settings = &settings, .process_channels = process_channels};
    Profd__DeviceOpened opened = PROFD__DEVICE_OPENED__INIT;
    struct error error;

    ck_assert(mkdtemp(root) && results_open(&results, root, &error));
    struct recording *recording =
        recording_create(&job, &(Profd__ProcessJoined)PROFD__PROCESS_JOINED__INIT);
    opened.facts = &(Profd__DeviceFacts)PROFD__DEVICE_FACTS__INIT;
    opened.channels = &channel;
    opened.n_channels = 1;
    recording_add_device(recording, &opened);
    recording_channel(recording, 0, channel)->tally.lost = 1;
    recording_conclude(recording);

    char *path = xasprintf("%s/" COLLECTION_FILE, recording->path);
    cJSON *document = json_read_file(AT_FDCWD, path, &error);
    const cJSON *sources = cJSON_GetObjectItem(document, "sources");
    const char *why =
        json_member_text(cJSON_GetArrayItem(sources, cJSON_GetArraySize(sources) - 1), "why");
    bool ring = strstr(why, "a ring filled") != NULL;

    ck_assert(ring != text_ends_with(why, "queue filled"));
    cJSON_Delete(document);
    free(path);
    recording_free(recording);
    results_close(&results);
    folder_remove(root);
    return ring;
}

START_TEST(a_loss_is_blamed_on_the_way_that_the_channel_took)
{
    ck_assert(blames_ring(CHANNEL_STARS_LOG, true) && !blames_ring(CHANNEL_STARS_LOG, false));
    ck_assert(!blames_ring(CHANNEL_HBM, true));
    ck_assert(blames_ring(CHANNEL_AI_CPU, false));
}
END_TEST

UNIT_SUITE(collection_json, a_loss_is_blamed_on_the_way_that_the_channel_took)
