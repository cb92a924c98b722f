#include "client/cli/job_request.h"

#include "client/cli/option_value.h"
#include "common/log.h"
#include "common/text.h"
#include "common/variables.h"
#include "common/xalloc.h"

#include <stdlib.h>

static bool read_sys_devices(const char *text, const char *machine, uint64_t *named,
                             struct error *error)
{
    uint64_t present = 0;

    if (!text_equal(text, "all") && !option_parse_devices(text, named))
        return error_set(error, ERROR_INVALID,
                         "Argument --sys-devices: invalid value: %s. Please input 'all', or device "
                         "ids in 0-63 joined by commas.",
                         text);
    if (!device_numbers_list(machine, &present, error))
        return error_set(error, error->code, "%s For software devices, add --sim.", error->text);
    if (text_equal(text, "all"))
        *named = present;
    for (uint64_t offline = *named & ~present; offline && (*named & present);)
        log_warning("There is no device %u here, so it is not sampled.", device_take(&offline));
    *named &= present;
    return *named ||
           options_refuse(error, "No device of --sys-devices is online. Check with npu-smi info.");
}

static bool choose_devices(struct job_request *request, const struct options *options,
                           struct job_subject subject, struct environment *environment,
                           struct error *error)
{
    bool samples = options->mode == MODE_SYSTEM;
    char *machine = daemon_link_sim_machine(&request->daemon);
    uint64_t named = samples ? 0 : options->devices | subject.devices;
    const char *visible =
        subject.application ? environment_get(environment, VARIABLE_VISIBLE_DEVICES) : NULL;
    bool chosen = (!samples || !options->sys_devices ||
                   read_sys_devices(options->sys_devices, machine, &named, error)) &&
                  device_numbers_resolve(named, visible, machine, &request->devices, error);

    environment_use_sim_machine(environment, machine);
    free(machine);
    return chosen;
}

void job_request_name(struct job_request *request, char *command)
{
    free(request->command);
    command[strnlen(command, PROTOCOL_MAX_TEXT)] = '\0';
    request->message.command = request->command = command;
}

bool job_request_prepare(struct job_request *request, const struct options *options,
                         struct job_subject subject, struct environment *environment,
                         struct error *error)
{
    Profd__StartJob *message = &request->message;

    if (!daemon_link_open_for_job(&request->daemon, options->socket, options->sim, error) ||
        !choose_devices(request, options, subject, environment, error))
        return false;
    /* This connection only keeps a private profd alive; each job makes its own. */
    if (!request->daemon.private_pid)
        connection_close(&request->daemon.connection);
    message->settings = &request->settings;
    message->devices = request->devices.physical;
    message->wait = options->wait.given;
    message->wait_seconds = (uint32_t)options->wait.value;
    message->without_application = options->mode == MODE_SYSTEM;
    message->duration_seconds =
        (uint32_t)(message->without_application ? options->sys_period : options->duration).value;
    message->output = subject.output;
    job_request_name(request, subject.application ? application_command_line(subject.application)
                              : options->pids     ? xasprintf("(attached to %s)", options->pids)
                                                  : xstrdup("(system sampling)"));
    return true;
}

void job_request_free(struct job_request *request)
{
    daemon_link_close(&request->daemon);
    free(request->command);
}
