#include "client/cli/op_lease.h"

#include "common/log.h"

#include <stdlib.h>
#include <string.h>

static bool choose_devices(struct op_lease *lease, uint64_t named, struct environment *environment,
                           struct error *error)
{
    char *machine = daemon_link_sim_machine(&lease->daemon);
    struct device_numbers devices;
    bool chosen = device_numbers_resolve(
        named, environment_get(environment, "ASCEND_RT_VISIBLE_DEVICES"), machine, &devices, error);

    environment_use_sim_machine(environment, machine);
    lease->request.devices = chosen ? devices.physical : 0;
    free(machine);
    return chosen;
}

bool op_lease_ask(struct op_lease *lease, const struct options *options,
                  const struct application *application, struct environment *environment,
                  struct results *results, struct error *error)
{
    Profd__StartJob *request = &lease->request;

    if ((options->sim && !environment_add_sim_libraries(environment, error)) ||
        !daemon_link_open_for_job(&lease->daemon, options->socket, options->sim, error) ||
        !choose_devices(lease, options->devices | lease->named_devices, environment, error))
        return false;
    if (!lease->daemon.private_pid)
        connection_close(&lease->daemon.connection);
    lease->settings.own_channels = true;
    lease->command = application_command_line(application);
    lease->command[strnlen(lease->command, PROTOCOL_MAX_TEXT)] = '\0';
    request->settings = &lease->settings;
    request->wait = options->wait.given;
    request->wait_seconds = (uint32_t)options->wait.value;
    request->command = lease->command;
    request->output = results->path;
    lease->job =
        collection_open(lease->daemon.socket, request, results, (struct job_facts){0}, error);
    return lease->job != NULL;
}

int op_lease_fd(const struct op_lease *lease)
{
    return lease->job && !lease->job->ended ? lease->job->connection.fd : -1;
}

void op_lease_free(struct op_lease *lease)
{
    if (lease->job)
        collection_free(lease->job);
    daemon_link_close(&lease->daemon);
    free(lease->command);
}
