#include "client/cli/inquiry.h"

#include "client/cli/table.h"
#include "client/collect/daemon_link.h"
#include "common/clock.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEVICE_LIST_SIZE = 64 * sizeof("63,")
};

Profd__Reply *inquiry_ask(const struct options *options, const Profd__Request *request,
                          Profd__Reply__BodyCase expected, struct error *error)
{
    struct daemon_link daemon;
    Profd__Reply *reply = NULL;

    if (daemon_link_open(&daemon, options->socket, error))
        reply = connection_call(&daemon.connection, request, -1, expected, CONNECTION_TIMEOUT_MS,
                                error);
    daemon_link_close(&daemon);
    return reply;
}

bool inquiry_check_no_words(const struct options *options, struct error *error)
{
    return !options->words[0] ||
           error_set(error, ERROR_INVALID,
                     "This command takes no argument %s. To profile a program of the command's "
                     "name, put -- before it.",
                     options->words[0]);
}

static void put_job(struct json_writer *json, const Profd__JobInfo *job)
{
    json_open(json, NULL, '{');
    json_put_int(json, "id", (int64_t)job->id);
    json_put_string(json, "user", job->user);
    json_put_int(json, "uid", job->uid);
    json_put_int(json, "pid", job->pid);
    json_put_string(json, "state", job->state);
    json_open(json, "devices", '[');
    for (uint64_t rest = job->devices; rest;)
        json_put_int(json, NULL, device_take(&rest));
    json_close(json, ']');
    json_put_int(json, "submitted", job->submitted);
    if (job->started)
        json_put_int(json, "started", job->started);
    if (job->ended)
        json_put_int(json, "ended", job->ended);
    if (job->has_status)
        json_put_int(json, "status", job->status);
    json_put_int(json, "bytes", (int64_t)job->bytes);
    json_put_int(json, "dropped_records", (int64_t)job->dropped_records);
    json_put_int(json, "dropped_bytes", (int64_t)job->dropped_bytes);
    if (job->disclosed) {
        json_put_string(json, "command", job->command);
        json_put_string(json, "output", job->output);
    }
    json_close(json, '}');
}

void inquiry_put_jobs(struct json_writer *json, Profd__JobInfo *const *jobs, size_t count)
{
    json_open(json, "jobs", '[');
    for (size_t i = 0; i < count; i++)
        put_job(json, jobs[i]);
    json_close(json, ']');
}

static void add_job(struct table *table, const Profd__JobInfo *job)
{
    char devices[DEVICE_LIST_SIZE] = "";
    char since[CLOCK_DATE_SIZE];
    int used = 0;

    for (uint64_t rest = job->devices; rest;)
        used += sprintf(devices + used, "%s%u", used ? "," : "", device_take(&rest));
    clock_format_date(job->started ? job->started : job->submitted, since);
    table_add(table, "%" PRIu64, job->id);
    table_add(table, "%s", job->user);
    table_add(table, "%u", job->pid);
    table_add(table, job->has_status ? "%s (%d)" : "%s", job->state, job->status);
    table_add(table, "%s", devices);
    table_add(table, "%s", since);
    table_add(table, "%" PRId64,
              (job->ended ? job->ended : time(NULL)) -
                  (job->started ? job->started : job->submitted));
    table_add(table, "%" PRIu64, job->bytes);
    table_add(table, job->dropped_bytes ? "%" PRIu64 " + %" PRIu64 " B" : "%" PRIu64,
              job->dropped_records, job->dropped_bytes);
    table_add(table, "%s", job->output);
    table_add(table, "%s", job->command);
}

void inquiry_print_jobs(Profd__JobInfo *const *jobs, size_t count)
{
    static const char *const headings[] = {"Job",     "User",   "Pid",     "State",
                                           "Devices", "Since",  "Seconds", "Bytes",
                                           "Dropped", "Output", "Command", NULL};
    struct table table;

    if (count == 0) {
        puts("No jobs.");
        return;
    }
    table_begin(&table, headings);
    for (size_t i = 0; i < count; i++)
        add_job(&table, jobs[i]);
    table_end(&table);
}
