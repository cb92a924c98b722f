#include "client/cli/commands.h"
#include "client/cli/inquiry.h"
#include "client/cli/table.h"
#include "proto/connection.h"

#include <inttypes.h>
#include <stdio.h>

static const char *holder_name(const Profd__Status *status, uint64_t job)
{
    for (size_t i = 0; i < status->n_jobs; i++) {
        if (status->jobs[i]->id == job)
            return status->jobs[i]->user;
    }
    return "";
}

static void print_text(const Profd__Status *status)
{
    static const char *const headings[] = {"Device", "Chip", "State", "Job", "User", NULL};
    struct table table;

    if (status->n_devices == 0) {
        puts("profd has no devices; msprof doctor says why.");
    } else {
        table_begin(&table, headings);
        for (size_t i = 0; i < status->n_devices; i++) {
            const Profd__DeviceStatus *device = status->devices[i];

            table_add(&table, "%u", device->device);
            table_add(&table, "%s%s", device->facts ? device->facts->soc : "",
                      device->facts && device->facts->simulated ? " (simulated)" : "");
            table_add(&table, "%s", device->state);
            table_add(&table, device->job ? "%" PRIu64 : "-", device->job);
            table_add(&table, "%s", holder_name(status, device->job));
        }
        table_end(&table);
    }
    putchar('\n');
    inquiry_print_jobs(status->jobs, status->n_jobs);
    if (status->unlisted_jobs)
        printf("Later jobs that are not listed: %" PRIu64 ".\n", status->unlisted_jobs);
}

static void print_json(const Profd__Status *status)
{
    struct document document;
    struct json_writer *json = document_begin(&document, true);

    json_open(json, "devices", '[');
    for (size_t i = 0; i < status->n_devices; i++) {
        const Profd__DeviceStatus *device = status->devices[i];

        json_open(json, NULL, '{');
        json_put_int(json, "id", device->device);
        json_put_string(json, "chip", device->facts ? device->facts->soc : "");
        json_put_bool(json, "simulated", device->facts && device->facts->simulated);
        json_put_string(json, "state", device->state);
        if (device->job)
            json_put_int(json, "job", (int64_t)device->job);
        json_close(json, '}');
    }
    json_close(json, ']');
    inquiry_put_jobs(json, status->jobs, status->n_jobs);
    json_put_int(json, "unlisted_jobs", (int64_t)status->unlisted_jobs);
    json_open(json, "counters", '{');
    for (size_t i = 0; i < status->n_counters; i++)
        json_put_int(json, status->counters[i]->name, (int64_t)status->counters[i]->value);
    json_close(json, '}');
    command_print(&document);
}

int command_status(const struct options *options)
{
    struct error error;
    Profd__Reply *reply =
        !inquiry_check_no_words(options, &error)
            ? NULL
            : inquiry_ask(options, PROTOCOL_REQUEST(STATUS, status, PROTOCOL_EMPTY),
                          PROFD__REPLY__BODY_STATUS, &error);

    if (!reply)
        return command_fail(options, &error);
    (options->json ? print_json : print_text)(reply->status);
    connection_free_reply(reply);
    return 0;
}
