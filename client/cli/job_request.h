/* What a run or an `msprof op` asks for, and the profd that it asks. */
#pragma once

#include "client/cli/options.h"
#include "client/collect/application.h"
#include "client/collect/daemon_link.h"
#include "client/collect/device_numbers.h"

struct job_request {
    struct daemon_link daemon;
    struct device_numbers devices;
    Profd__Settings settings; /* the caller's to fill */
    Profd__StartJob message;
    char *command;
};

#define JOB_REQUEST_INIT                                                                           \
    {                                                                                              \
        .daemon.connection.fd = -1, .settings = PROFD__SETTINGS__INIT,                             \
        .message = PROFD__START_JOB__INIT                                                          \
    }

struct job_subject {
    const struct application *application; /* NULL unless msprof starts it */
    uint64_t devices;                      /* besides those that the options name */
    char *output;                          /* must outlive the request */
};

/* Finds or starts profd, chooses the devices, and leads `environment` to software ones, if any. */
bool job_request_prepare(struct job_request *request, const struct options *options,
                         struct job_subject subject, struct environment *environment,
                         struct error *error);

/* What msprof jobs lists as the command. Takes `command` over. */
void job_request_name(struct job_request *request, char *command);

void job_request_free(struct job_request *request);
