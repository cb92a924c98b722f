/*
 * Further steps for the workload. Each prints "STEP -> RESULT" and goes on, whatever the result.
 *
 *   prof-init=PATH
 *   set=KIND:VALUE                  aclprofSetConfig
 *   create=BITS:METRICS:DEVICE,...  the configuration for the steps that follow; 1 if it is NULL
 *   destroy                         later steps pass NULL
 *   start, stop, prof-finalize
 *   misuse                          calls with bad arguments; how many were not refused
 *   stamp=TEXT                      a mark
 *   graph-options=JSON              what the graph engine does as it is initialised
 *   dump=PATH, dump-off
 *   chdir=PATH
 *   children                        1 if the process has a child or has had a SIGCHLD
 *   close-descriptors               those from 100 up, as some daemons do; other files take them
 *   lost-descriptors                how many of those have been closed since
 */
#include "common/ascend/profapi_abi.h"
#include "common/macros.h"
#include "common/text.h"
#include "tests/e2e/programs/workload.h"

#include <acl/acl_prof.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    INVALID_PARAM = 100000,
    FIRST_CLOSED = 100,
    LAST_CLOSED = 1000,
    OVERLONG = 5000,
};

int aclmdlSetDump(const char *path);
int aclmdlFinalizeDump(void);

static aclprofConfig *config;
static volatile sig_atomic_t heard_of_child;

static void hear_of_child(UNUSED int number)
{
    heard_of_child = true;
}

__attribute__((constructor)) static void watch_children(void)
{
    signal(SIGCHLD, hear_of_child);
}

static int initialise(const char *path)
{
    return aclprofInit(path, strlen(path));
}

static int set(const char *text)
{
    char *value;
    long kind = strtol(text, &value, 0);

    return aclprofSetConfig((aclprofConfigType)kind, value + 1, strlen(value + 1));
}

static int destroy(UNUSED const char *text)
{
    int result = aclprofDestroyConfig(config);

    config = NULL;
    return result;
}

static int create(const char *text)
{
    uint32_t devices[DRIVER_MAX_DEVICES];
    uint32_t count = 0;
    char *rest;
    uint64_t bits = strtoull(text, &rest, 0);
    long metrics = strtol(rest + 1, &rest, 0);

    while (*rest && count < COUNT_OF(devices))
        devices[count++] = (uint32_t)strtoul(rest + 1, &rest, 0);
    destroy(text);
    config = aclprofCreateConfig(devices, count, (aclprofAicoreMetrics)metrics, NULL, bits);
    return config == NULL;
}

static int start(UNUSED const char *text)
{
    return aclprofStart(config);
}

static int stop(UNUSED const char *text)
{
    return aclprofStop(config);
}

static int finalize(UNUSED const char *text)
{
    return aclprofFinalize();
}

static int misuse(UNUSED const char *text)
{
    static char overlong[OVERLONG + 1];
    uint32_t device = 0;

    memset(overlong, 'x', OVERLONG);
    const bool refused[] = {
        aclprofInit(NULL, 1) == INVALID_PARAM,
        aclprofInit("", 0) == INVALID_PARAM,
        aclprofInit("out", 2) == INVALID_PARAM,
        aclprofInit(overlong, OVERLONG) == INVALID_PARAM,
        aclprofSetConfig(ACL_PROF_ARGS_MIN, "1", 1) == INVALID_PARAM,
        aclprofSetConfig(ACL_PROF_ARGS_MAX, "1", 1) == INVALID_PARAM,
        aclprofSetConfig(ACL_PROF_PATH, NULL, 0) == INVALID_PARAM,
        aclprofSetConfig(ACL_PROF_PATH, "out", 4) == INVALID_PARAM,
        aclprofSetConfig(ACL_PROF_PATH, overlong, OVERLONG) == INVALID_PARAM,
        aclprofDestroyConfig(NULL) == INVALID_PARAM,
        !aclprofCreateConfig(NULL, 1, ACL_AICORE_NONE, NULL, ACL_PROF_TASK_TIME),
        !aclprofCreateConfig(&device, OVERLONG, ACL_AICORE_NONE, NULL, ACL_PROF_TASK_TIME),
        !aclprofCreateConfig(&device, 1, ACL_AICORE_NONE, (void *)overlong, ACL_PROF_TASK_TIME),
    };
    int accepted = 0;

    for (size_t i = 0; i < COUNT_OF(refused); i++)
        accepted += !refused[i];
    return accepted;
}

static int stamp(const char *text)
{
    void *made = aclprofCreateStamp();
    int failed = !made || aclprofSetStampTraceMessage(made, text, (uint32_t)strlen(text)) ||
                 aclprofMark(made);

    aclprofDestroyStamp(made);
    return failed;
}

static int pass_graph_options(const char *json)
{
    struct profapi_graph_options options = {.job = "1"};

    snprintf(options.options, sizeof(options.options), "%s", json);
    return MsprofInit(PROFAPI_INIT_GRAPH_OPTIONS, &options, sizeof(options));
}

static int end_dump(UNUSED const char *text)
{
    return aclmdlFinalizeDump();
}

static int has_children(UNUSED const char *text)
{
    return heard_of_child || waitpid(-1, NULL, WNOHANG | __WALL) >= 0;
}

static int close_descriptors(UNUSED const char *text)
{
    int own = open("own-file", O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);

    for (int fd = FIRST_CLOSED; fd <= LAST_CLOSED; fd++)
        dup2(own, fd);
    return own < 0;
}

static int count_lost_descriptors(UNUSED const char *text)
{
    int lost = 0;

    for (int fd = FIRST_CLOSED; fd <= LAST_CLOSED; fd++)
        lost += fcntl(fd, F_GETFD) < 0;
    return lost;
}

bool workload_further_step(const char *step)
{
    static const struct {
        const char *word;
        int (*run)(const char *text);
    } steps[] = {
        {"prof-init", initialise},
        {"set", set},
        {"create", create},
        {"destroy", destroy},
        {"start", start},
        {"stop", stop},
        {"prof-finalize", finalize},
        {"misuse", misuse},
        {"stamp", stamp},
        {"graph-options", pass_graph_options},
        {"dump", aclmdlSetDump},
        {"dump-off", end_dump},
        {"chdir", chdir},
        {"children", has_children},
        {"close-descriptors", close_descriptors},
        {"lost-descriptors", count_lost_descriptors},
    };
    size_t length = strcspn(step, "=");

    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (strlen(steps[i].word) == length && text_starts_with(step, steps[i].word)) {
            printf("%s -> %d\n", steps[i].word, steps[i].run(step + length + (step[length] != 0)));
            fflush(stdout);
            return true;
        }
    }
    return false;
}
