/* The settings that an application gives for its own job, turned into the options that they mean.
 */
#pragma once

#include "client/cli/options.h"
#include "proto/protocol.h"

#include <cjson/cJSON.h>

struct embedded_settings {
    struct options options; /* its texts point into the job, or into `document` */
    bool wanted;            /* false if acl.json's switch is not on */
    bool unbuilt_bit;       /* that is why reading failed */
    cJSON *document;
};

/* An error names the key, bit or kind at fault. To be freed whatever the outcome. */
bool embedded_settings_read(struct embedded_settings *settings, const Profd__OwnJob *job,
                            struct error *error);
void embedded_settings_free(struct embedded_settings *settings);
