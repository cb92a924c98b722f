#include "client/cli/doctor.h"

#include "client/collect/daemon_link.h"
#include "client/collect/device_numbers.h"
#include "common/ascend/driver_abi.h"
#include "common/ascend/profapi_abi.h"
#include "common/install_path.h"
#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"
#include "hal/hal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

#define healthy(found, check, ...)                                                                 \
    (*array_push(found) = (struct diagnosis){check, HEALTH_OK, xasprintf(__VA_ARGS__), NULL})
#define ailing(found, check, health, cure, ...)                                                    \
    (*array_push(found) = (struct diagnosis){check, health, xasprintf(__VA_ARGS__), cure})

static void check_installation(struct diagnoses *found)
{
    static const char *const parts[] = {INSTALL_PROFD, INSTALL_PROBE, INSTALL_PYTHON,
                                        INSTALL_SIM_DRIVER};
    char path[PATH_MAX];
    struct error error;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!install_path(parts[i], path, &error)) {
            ailing(found, "installation", HEALTH_FAILED,
                   "Install msprof again, and keep its bin and lib directories together.", "%s",
                   error.text);
            return;
        }
    }
    healthy(found, "installation", "msprof " MSPROF_VERSION " has its daemon and libraries.");
}

/* Returns the daemon's greeting, or NULL. */
static const Profd__Welcome *check_socket(struct daemon_link *daemon, const char *option,
                                          struct diagnoses *found)
{
    struct error error;

    if (daemon_link_open(daemon, option, &error)) {
        const Profd__Welcome *welcome = daemon->connection.welcome;

        healthy(found, "socket", "profd %s listens at %s; task_channels is %s.", welcome->release,
                daemon->socket, welcome->process_channels ? "process" : "daemon");
        return welcome;
    }
    if (!daemon_link_named_socket(option) && access(daemon->socket, F_OK) < 0 && errno == ENOENT)
        ailing(found, "socket", HEALTH_WARNING,
               "On a shared server, as root: systemctl enable --now profd.socket",
               "There is no socket at %s, so each job has a private profd and leases no device "
               "against other users.",
               daemon->socket);
    else
        ailing(found, "socket", HEALTH_FAILED,
               "Check --socket and PROFD_SOCKET, then the daemon: systemctl status profd", "%s",
               error.text);
    return NULL;
}

static void check_permissions(const Profd__Welcome *welcome, struct diagnoses *found)
{
    if (access(DRIVER_NODE, R_OK | W_OK) < 0 && errno != ENOENT)
        ailing(found, "permissions", HEALTH_FAILED,
               "Ask to be added to the group that owns it, usually HwHiAiUser, and log in again.",
               "You may not open " DRIVER_NODE ".");
    else if (!welcome)
        healthy(found, "permissions", "No daemon's rules apply.");
    else if (!welcome->may_profile ||
             (welcome->devices && !(welcome->may_profile & welcome->devices)))
        ailing(found, "permissions", HEALTH_FAILED,
               "Ask the administrator for a \"profile\" rule in profd.json.",
               "profd lets you profile none of its devices.");
    else
        healthy(found, "permissions",
                "Of %d devices you may profile %d and sample %d as a whole. You %s sample the host "
                "and are %s administrator.",
                __builtin_popcountll(welcome->devices),
                __builtin_popcountll(welcome->devices & welcome->may_profile),
                __builtin_popcountll(welcome->devices & welcome->may_sample),
                welcome->may_sample_host ? "may" : "may not", welcome->administrator ? "an" : "no");
}

static void check_driver(const Profd__Welcome *welcome, const char *machine,
                         struct diagnoses *found)
{
    uint32_t indexes[HAL_MAX_DEVICES];
    uint32_t count = 0;
    struct error error;

    if (device_numbers_load_driver(machine, &error) && hal_list(indexes, &count, &error))
        error_format(&error, ERROR_DEVICE, "The driver shows no devices.");
    if (count == 0)
        ailing(found, "driver", error.code == ERROR_NOT_FOUND ? HEALTH_WARNING : HEALTH_FAILED,
               "Install the Ascend driver and check it with npu-smi info; a container needs its "
               "libraries and /dev/davinci*. Without one, --sim and PyTorch on the CPU work.",
               "%s", error.text);
    else if (welcome && !welcome->devices)
        ailing(found, "driver", HEALTH_FAILED,
               "Set \"driver_group\" in profd.json if need be, and restart profd.",
               "You see %u devices, but profd sees none. %s", count, welcome->driver_problem);
    else
        healthy(found, "driver", "The driver shows %u %s.", count,
                machine ? "software devices" : "devices");
}

static char *find_in_library_path(const char *name)
{
    const char *list = getenv("LD_LIBRARY_PATH");

    for (size_t length; list && *(list += strspn(list, ":")); list += length) {
        length = strcspn(list, ":");
        char *path = xasprintf("%.*s/%s", (int)length, list, name);

        if (access(path, R_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static void check_cann(struct diagnoses *found)
{
    char *library = find_in_library_path(PROFAPI_LIBRARY);

    if (library)
        healthy(found, "CANN", "Applications will find %s.", library);
    else
        ailing(found, "CANN", HEALTH_WARNING,
               "Install the CANN toolkit and source its set_env.sh, or use --sim.",
               PROFAPI_LIBRARY " is not on LD_LIBRARY_PATH.");
    free(library);
}

static void check_perf(struct diagnoses *found)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(event),
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = true};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    int cause = errno;
    char *level = io_read_file(AT_FDCWD, PARANOID, NAME_MAX, NULL, &(struct error){0});
    int digits = level ? (int)strcspn(level, "\n") : 0;

    if (fd >= 0)
        healthy(found, "perf", "perf_event works; perf_event_paranoid is %.*s.", digits,
                level ? level : "");
    else
        ailing(found, "perf", HEALTH_WARNING,
               "Only host sampling needs it. Use the system's profd, or allow perf_event_open in "
               "the container, or lower kernel.perf_event_paranoid.",
               "You cannot open a perf_event: %s.", strerror(cause));
    io_close(&fd);
    free(level);
}

static void check_path(struct diagnoses *found)
{
    const char *directories = getenv("PATH");
    char first[PATH_MAX];
    struct stat theirs, ours;

    if (!path_find_program("msprof", directories ? directories : "", first))
        ailing(found, "PATH", HEALTH_WARNING, "Add this msprof's directory to PATH.",
               "No msprof is on PATH.");
    else if (stat(first, &theirs) == 0 && stat("/proc/self/exe", &ours) == 0 &&
             (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino))
        ailing(found, "PATH", HEALTH_WARNING,
               "Put this msprof's directory first on PATH, after you source CANN's set_env.sh.",
               "Another msprof comes first: %s.", first);
    else
        healthy(found, "PATH", "This msprof comes first: %s.", first);
}

void doctor_examine(const char *socket, struct diagnoses *found)
{
    struct daemon_link daemon;

    check_installation(found);
    const Profd__Welcome *welcome = check_socket(&daemon, socket, found);
    char *machine = welcome ? daemon_link_sim_machine(&daemon) : NULL;

    check_permissions(welcome, found);
    check_driver(welcome, machine, found);
    check_cann(found);
    check_perf(found);
    check_path(found);
    free(machine);
    daemon_link_close(&daemon);
}
