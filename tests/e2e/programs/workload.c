/*
 * An application for the software device that does what its arguments say, in order:
 *
 *   config=PATH  the acl.json for the aclInit to come
 *   init         aclInit, if need be
 *   open=N       aclInit if need be, open device N, make it the current one
 *   use=N        make an open device the current one
 *   threads=N    from now on launch from N threads, each on a stream of its own
 *   launch=N     launch AddCustom N times from each thread, without waiting for it
 *   copy=BYTES   queue a copy to the device
 *   fetch=BYTES  queue a copy to the host
 *   alloc=BYTES  hold device memory in the name of AddCustom
 *   free         release the last that is held
 *   ai-cpu=N     launch the AI CPU operator Count N times
 *   graph=N      load a graph of AddCustom and Count, run N iterations and unload it
 *   all-reduce=N sum N values over all open devices, and wait for it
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
#include "tests/e2e/programs/workload.h"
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
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_THREADS = 64,
    MAX_HELD = 16,
    COUNT_OPERATIONS = 16500,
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
    void *held[MAX_HELD];
    unsigned held_count;
} devices[DRIVER_MAX_DEVICES];

static struct sim_operator add, count_up;
static const char *config_path;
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

static void count_block(struct sim_core *core, UNUSED const void *arguments)
{
    sim_scalar(core, COUNT_OPERATIONS);
}

static void initialize(void)
{
    if (!initialized)
        CHECK(aclInit(config_path));
    initialized = true;
}

static void open_device(unsigned device)
{
    static const struct sim_kernel counter = {"count", SIM_AI_CPU, count_block};
    static const float zeros[ADD_LENGTH];

    require(device < DRIVER_MAX_DEVICES && !devices[device].open, "no such device, or open");
    initialize();
    CHECK(aclrtSetDevice((int32_t)device));
    if (!add.kernel) {
        add = add_operator();
        count_up = (struct sim_operator){
            .name = "Count", .type = "Count", .kernel = example_load(&counter), .blocks = 1};
    }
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

static aclrtStream stream_of(struct launcher *launcher)
{
    if (!launcher->stream)
        CHECK(aclrtCreateStream(&launcher->stream));
    return launcher->stream;
}

void *workload_stream(void)
{
    return stream_of(&devices[current].launchers[0]);
}

static void launch_here(struct launcher *launcher)
{
    struct add_arguments *arguments = &devices[launcher->device].arguments;
    aclrtStream stream = stream_of(launcher);

    for (unsigned i = 0; i < launcher->launches; i++)
        CHECK(sim_launch_operator(&add, arguments, sizeof(*arguments), stream));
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

/* It lasts until the reset, which waits for the tasks that use it. */
static void *zeros_on_device(size_t size)
{
    return memset(example_on_device(NULL, howmany(size, sizeof(float))), 0, size);
}

/* Device memory is host memory here, so it serves for the host's side too. */
static void queue_copy(unsigned size, aclrtMemcpyKind kind)
{
    void *memory = zeros_on_device(size);

    CHECK(aclrtMemcpyAsync(memory, size, memory, size, kind, NULL));
}

static void copy(unsigned size)
{
    queue_copy(size, ACL_MEMCPY_HOST_TO_DEVICE);
}

static void fetch(unsigned size)
{
    queue_copy(size, ACL_MEMCPY_DEVICE_TO_HOST);
}

static void hold_memory(unsigned size)
{
    require(devices[current].held_count < MAX_HELD, "at most 16 at a time");
    CHECK(sim_operator_malloc(&add, &devices[current].held[devices[current].held_count++], size));
}

static void release_memory(void)
{
    require(devices[current].held_count > 0, "nothing is held");
    CHECK(sim_operator_free(&add, devices[current].held[--devices[current].held_count]));
}

static void launch_on_ai_cpu(unsigned launches)
{
    while (launches-- > 0)
        CHECK(sim_launch_operator(&count_up, NULL, 0, NULL));
}

static void run_graph(unsigned iterations)
{
    const struct sim_node nodes[] = {
        {&add, &devices[current].arguments, sizeof(struct add_arguments)}, {&count_up, NULL, 0}};
    struct sim_graph *graph;

    CHECK(sim_graph_load("workload", nodes, COUNT_OF(nodes), &graph));
    while (iterations-- > 0)
        CHECK(sim_graph_execute(graph, NULL));
    CHECK(sim_graph_unload(graph));
}

static void all_reduce(unsigned count)
{
    HcclComm communicators[DRIVER_MAX_DEVICES];
    int32_t members[DRIVER_MAX_DEVICES];
    uint32_t ranks = 0;

    for (int32_t device = 0; device < DRIVER_MAX_DEVICES; device++) {
        if (devices[device].open)
            members[ranks++] = device;
    }
    CHECK(HcclCommInitAll(ranks, members, communicators));
    for (uint32_t rank = 0; rank < ranks; rank++) {
        select_device((unsigned)members[rank]);
        void *values = zeros_on_device(count * sizeof(float));
        CHECK(HcclAllReduce(values, values, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                            communicators[rank], NULL));
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        CHECK(HcclCommDestroy(communicators[rank]));
    select_device(current);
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

static void set_config(const char *path)
{
    config_path = path;
}

static void say(const char *text)
{
    puts(text);
    fflush(stdout);
}

static const struct step {
    const char *word;
    void (*run)(void);
    void (*with_number)(unsigned number);
    void (*with_text)(const char *text);
} steps[] = {
    {"config=", .with_text = set_config},
    {"init", .run = initialize},
    {"open=", .with_number = open_device},
    {"use=", .with_number = use_device},
    {"threads=", .with_number = set_threads},
    {"launch=", .with_number = launch},
    {"copy=", .with_number = copy},
    {"fetch=", .with_number = fetch},
    {"alloc=", .with_number = hold_memory},
    {"free", .run = release_memory},
    {"ai-cpu=", .with_number = launch_on_ai_cpu},
    {"graph=", .with_number = run_graph},
    {"all-reduce=", .with_number = all_reduce},
    {"sync", .run = synchronize},
    {"close", .run = close_device},
    {"finalize", .run = finalize},
    {"say=", .with_text = say},
    {"wait-stdin", .run = wait_for_line},
    {"sleep=", .with_number = sleep_ms},
    {"fork", .run = fork_child},
    {"join", .run = join},
    {"fork-idle", .run = fork_idle},
    {"exit=", .with_number = exit_with},
    {"exit-now", .run = exit_now},
    {"kill", .run = kill_self},
};

/* False if the argument is another step. */
static bool try_step(const struct step *step, const char *argument)
{
    unsigned number;

    if (step->run && text_equal(argument, step->word))
        step->run();
    else if (step->with_number && example_number(argument, step->word, &number))
        step->with_number(number);
    else if (step->with_text && text_starts_with(argument, step->word))
        step->with_text(argument + strlen(step->word));
    else
        return false;
    return true;
}

static void run_step(const char *argument)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (try_step(&steps[i], argument))
            return;
    }
    require(workload_further_step && workload_further_step(argument), "unknown step");
}

int main(UNUSED int argc, char **argv)
{
    for (script = argv + 1; *script; script++)
        run_step(*script);
    if (child > 0)
        join();
    return EXIT_SUCCESS;
}
