/*
 * An application for the software device that does what its arguments say, in order:
 *
 *   open=N       aclInit if need be, open device N, make it the current one
 *   use=N        make an open device the current one
 *   threads=N    from now on launch from N threads, each on a stream of its own
 *   launch=N     launch AddCustom N times from each thread, without waiting for it
 *   copy=BYTES   queue a copy to the device
 *   sync         wait for the current device
 *   close        reset the current device
 *   finalize     aclFinalize
 *   say=TEXT     print a line
 *   wait-stdin   wait for a line, or the end, of standard input
 *   sleep=MS
 *   fork         a child runs the steps up to `join` and exits; the parent skips them
 *   join         the parent waits for the child, and fails if it did
 *   fork-idle    a child that does nothing lives until standard input is closed
 *   exit=N       exit(N), with no aclFinalize
 *   exit-now     _exit(0): no exit handlers either
 *   kill         SIGKILL
 *
 * A failed call ends it with status 1, an unknown step with 2.
 */
#include "common/ascend/driver_abi.h"
#include "common/clock.h"
#include "common/macros.h"
#include "common/text.h"
#include "docs/examples/add_kernel.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_THREADS = 64,
    EXIT_USAGE = 2
};

struct launcher {
    unsigned device;
    unsigned launches;
    aclrtStream stream;
};

static struct {
    bool open;
    struct add_arguments arguments;
    struct launcher launchers[MAX_THREADS];
} devices[DRIVER_MAX_DEVICES];

static struct sim_operator add;
static unsigned current;
static unsigned thread_count = 1;
static bool initialized;
static pid_t child;
static char **script;

static void require(bool condition, const char *problem)
{
    if (condition)
        return;
    fprintf(stderr, "workload: %s: %s\n", *script, problem);
    exit(EXIT_USAGE);
}

/* Each aclrtSetDevice must be matched by a reset; the device stays open for the thread. */
static void select_device(unsigned device)
{
    CHECK(aclrtSetDevice((int32_t)device));
    CHECK(aclrtResetDevice((int32_t)device));
}

static void open_device(unsigned device)
{
    static const float zeros[ADD_LENGTH];

    require(device < DRIVER_MAX_DEVICES && !devices[device].open, "no such device, or open");
    if (!initialized)
        CHECK(aclInit(NULL));
    initialized = true;
    CHECK(aclrtSetDevice((int32_t)device));
    if (!add.kernel)
        add = add_operator();
    current = device;
    devices[device].open = true;
    float *input = example_on_device(zeros, ADD_LENGTH);
    devices[device].arguments =
        (struct add_arguments){input, input, example_on_device(NULL, ADD_LENGTH)};
}

static void use_device(unsigned device)
{
    require(device < DRIVER_MAX_DEVICES && devices[device].open, "that device is not open");
    select_device(device);
    current = device;
}

static void set_threads(unsigned count)
{
    require(count >= 1 && count <= MAX_THREADS, "from 1 to 64");
    thread_count = count;
}

static void launch_here(struct launcher *launcher)
{
    struct add_arguments *arguments = &devices[launcher->device].arguments;

    if (!launcher->stream)
        CHECK(aclrtCreateStream(&launcher->stream));
    for (unsigned i = 0; i < launcher->launches; i++)
        CHECK(sim_launch_operator(&add, arguments, sizeof(*arguments), launcher->stream));
}

static void *launch_on_thread(void *argument)
{
    struct launcher *launcher = argument;

    select_device(launcher->device);
    launch_here(launcher);
    return NULL;
}

static void launch(unsigned count)
{
    struct launcher *launchers = devices[current].launchers;
    const unsigned total = thread_count;
    pthread_t threads[MAX_THREADS];

    for (unsigned i = 0; i < total; i++) {
        launchers[i].device = current;
        launchers[i].launches = count;
        if (i > 0)
            CHECK(pthread_create(&threads[i], NULL, launch_on_thread, &launchers[i]));
    }
    launch_here(&launchers[0]);
    for (unsigned i = 1; i < total; i++)
        pthread_join(threads[i], NULL);
}

/* Both sides are device allocations, which last until the reset that waits for the copy. */
static void copy(unsigned size)
{
    void *from;
    void *to;

    CHECK(aclrtMalloc(&from, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMalloc(&to, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpyAsync(to, size, from, size, ACL_MEMCPY_HOST_TO_DEVICE, NULL));
}

static void sleep_ms(unsigned milliseconds)
{
    clock_sleep_ns(milliseconds * NS_PER_MS);
}

static void exit_with(unsigned status)
{
    exit((int)status);
}

static void synchronize(void)
{
    CHECK(aclrtSynchronizeDevice());
}

static void close_device(void)
{
    CHECK(aclrtResetDevice((int32_t)current));
    memset(&devices[current], 0, sizeof(devices[current]));
}

static void finalize(void)
{
    CHECK(aclFinalize());
    initialized = false;
}

static void wait_for_line(void)
{
    char byte;

    while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) == 1 && byte != '\n')
        continue;
}

static void fork_child(void)
{
    child = fork();
    require(child >= 0, "cannot fork");
    while (child > 0 && script[1] && !text_equal(script[1], "join"))
        script++;
}

static void join(void)
{
    int status;

    if (child == 0)
        exit(EXIT_SUCCESS);
    CHECK(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : -1);
    child = 0;
}

static void fork_idle(void)
{
    pid_t pid = fork();

    require(pid >= 0, "cannot fork");
    if (pid > 0)
        return;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, -1));
    _exit(EXIT_SUCCESS);
}

static void exit_now(void)
{
    _exit(EXIT_SUCCESS);
}

static void kill_self(void)
{
    raise(SIGKILL);
}

static const struct {
    const char *word;
    void (*run)(void);
    void (*run_with)(unsigned number);
} steps[] = {
    {"open=", NULL, open_device},    {"use=", NULL, use_device},
    {"threads=", NULL, set_threads}, {"launch=", NULL, launch},
    {"copy=", NULL, copy},           {"sleep=", NULL, sleep_ms},
    {"exit=", NULL, exit_with},      {"sync", synchronize, NULL},
    {"close", close_device, NULL},   {"finalize", finalize, NULL},
    {"fork", fork_child, NULL},      {"join", join, NULL},
    {"fork-idle", fork_idle, NULL},  {"wait-stdin", wait_for_line, NULL},
    {"exit-now", exit_now, NULL},    {"kill", kill_self, NULL},
};

static void run_step(const char *step)
{
    unsigned number;

    if (text_starts_with(step, "say=")) {
        puts(strchr(step, '=') + 1);
        fflush(stdout);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i].run && text_equal(step, steps[i].word)) {
            steps[i].run();
            return;
        }
        if (steps[i].run_with && example_number(step, steps[i].word, &number)) {
            steps[i].run_with(number);
            return;
        }
    }
    require(false, "unknown step");
}

int main(UNUSED int argc, char **argv)
{
    for (script = argv + 1; *script; script++)
        run_step(*script);
    if (child > 0)
        join();
    return EXIT_SUCCESS;
}
