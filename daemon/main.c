#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "daemon/config.h"
#include "daemon/device.h"
#include "daemon/inventory.h"
#include "daemon/journal.h"
#include "daemon/listener.h"
#include "daemon/service.h"
#include "daemon/state_directory.h"
#include "hal/host/tracepoints.h"
#include "proto/frame.h"

#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_CONFIG "/etc/profd.json"

enum {
    STATE_UMASK = 0077
};

struct arguments {
    const char *config;
    const char *socket;
    const char *state_directory;
    unsigned simulated;
    bool check_config;
    bool private;
};

static const char usage[] =
    "Usage: profd [options]\n"
    "Leases NPUs to msprof jobs and carries their samples. Runs in the foreground.\n"
    "\n"
    "  --config=FILE     settings; default $PROFD_CONFIG, else " DEFAULT_CONFIG " if it exists\n"
    "  --socket=PATH     where to listen; default " PROTOCOL_DEFAULT_SOCKET "\n"
    "  --state-dir=DIR   where the journal lives; default " STATE_DIRECTORY_DEFAULT ", or\n"
    "                    PATH.state with --socket=PATH\n"
    "  --sim=N           serve N software devices instead of the real ones\n"
    "  --check-config    check the settings and end\n"
    "  --private         serve one msprof: keep the user, keep no journal, end with the last peer\n"
    "  --help, --version\n";

static const struct option long_options[] = {
    {"config", required_argument, NULL, 'c'},
    {"socket", required_argument, NULL, 's'},
    {"state-dir", required_argument, NULL, 'd'},
    {"sim", required_argument, NULL, 'n'},
    {"check-config", no_argument, NULL, 'k'},
    {"private", no_argument, NULL, 'p'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

static bool take_option(int option, struct arguments *arguments, struct error *error)
{
    uint64_t count;

    switch (option) {
    case 'c':
        arguments->config = optarg;
        return true;
    case 's':
        arguments->socket = optarg;
        return true;
    case 'd':
        arguments->state_directory = optarg;
        return true;
    case 'n':
        if (!text_to_u64(optarg, &count) || count < 1 || count > HAL_MAX_DEVICES)
            return error_set(error, ERROR_INVALID, "--sim takes a number of devices from 1 to %d.",
                             HAL_MAX_DEVICES);
        arguments->simulated = (unsigned)count;
        return true;
    case 'k':
        arguments->check_config = true;
        return true;
    case 'p':
        arguments->private = true;
        return true;
    default:
        fputs(option == 'h' ? usage : "profd " MSPROF_VERSION "\n", stdout);
        exit(EXIT_SUCCESS);
    }
}

static bool parse_arguments(int argc, char **argv, struct arguments *arguments, struct error *error)
{
    arguments->config = getenv("PROFD_CONFIG");
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "", long_options, NULL)) != -1;) {
        if (option == '?' || (optarg && !*optarg))
            return error_set(error, ERROR_INVALID,
                             "%s is not an option, or lacks its value. See profd --help.",
                             argv[optind - 1]);
        if (!take_option(option, arguments, error))
            return false;
    }
    if (optind < argc)
        return error_set(error, ERROR_INVALID, "profd takes no argument %s. See profd --help.",
                         argv[optind]);
    return !(arguments->private && arguments->state_directory) ||
           error_set(error, ERROR_INVALID, "--private keeps no journal. Leave out --state-dir.");
}

/* The system's settings are about the system's profd, so a private one reads only a named file. */
static bool find_config(const struct arguments *arguments, struct config_source *source,
                        struct error *error)
{
    static char path[PATH_MAX]; /* absolute, since profd moves to its state directory */
    bool named = arguments->config && *arguments->config;
    bool required = named || arguments->check_config;

    *source = (struct config_source){arguments->private && !required ? NULL : path, !required};
    return path_absolute(named ? arguments->config : DEFAULT_CONFIG, path, error);
}

static bool leave_root(const struct arguments *arguments, struct error *error)
{
    struct privilege privilege;
    char beside_socket[PATH_MAX + sizeof(".state")];
    const char *state = arguments->state_directory;

    snprintf(beside_socket, sizeof(beside_socket), "%s.state", listener_path());
    if (!state)
        state = text_equal(listener_path(), PROTOCOL_DEFAULT_SOCKET) ? STATE_DIRECTORY_DEFAULT
                                                                     : beside_socket;
    tracepoints_find();
    return privilege_resolve(&privilege, error) &&
           state_directory_enter(state, &privilege, error) && privilege_drop(&privilege, error);
}

/* Software devices come before root is left, since their file lies beside the socket. */
static bool prepare(const struct arguments *arguments, struct error *error)
{
    signal(SIGPIPE, SIG_IGN);
    io_raise_descriptor_limit();
    /* A busy queue reuses its memory instead of faulting it in anew. A job's end gives it back. */
    mallopt(M_MMAP_THRESHOLD, 4 * FRAME_MAX_LENGTH);
    mallopt(M_TRIM_THRESHOLD, 16 * FRAME_MAX_LENGTH);
    if (!listener_open(arguments->socket, error) ||
        (arguments->simulated &&
         !inventory_make_simulated(listener_path(), arguments->simulated, error)) ||
        (!arguments->private && !leave_root(arguments, error)))
        return false;
    umask(STATE_UMASK);
    if (!arguments->simulated)
        inventory_find_real();
    log_info("profd " MSPROF_VERSION " has %d %s. %s", __builtin_popcountll(inventory.present),
             arguments->simulated ? "software devices" : "devices", inventory.problem.text);
    return loop_init(error) && device_init(error) &&
           journal_open(arguments->private ? NULL : JOURNAL_FILE, error);
}

/* A private profd's directory was made for it alone. */
static void remove_private_files(void)
{
    char directory[PATH_MAX];

    text_copy(directory, sizeof(directory), listener_path());
    unlink(directory);
    *strrchr(directory, '/') = '\0';
    rmdir(directory);
}

static bool serve(const struct arguments *arguments, const struct config_source *source,
                  struct error *error)
{
    bool served = prepare(arguments, error) && service_run(source, arguments->private, error);

    listener_close();
    journal_close();
    if (inventory.sim_machine[0])
        unlink(inventory.sim_machine);
    if (served && arguments->private)
        remove_private_files();
    return served;
}

int main(int argc, char **argv)
{
    struct arguments arguments = {0};
    struct config_source source;
    struct error error;

    log_redirect(STDERR_FILENO, "");
    bool good = parse_arguments(argc, argv, &arguments, &error);
    if (arguments.private)
        log_set_threshold(LOG_LEVEL_ERROR);
    good =
        good && find_config(&arguments, &source, &error) && config_read(&source, &config, &error);
    if (good && arguments.check_config)
        printf("%s is valid.\n", source.path);
    else if (good)
        good = serve(&arguments, &source, &error);
    if (!good)
        log_error("%s", error.text);
    return good ? EXIT_SUCCESS : error_exit_status(error.code);
}
