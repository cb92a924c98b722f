#include "hal/host/sampler.h"

#include "common/clock.h"
#include "common/host_streams.h"
#include "common/io.h"
#include "common/service_thread.h"
#include "hal/host/procfs.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PERIOD_NS (NS_PER_S / HOST_SAMPLE_HZ)

enum {
    /* A stream rests this many times as long as its sample took: each may use 5% of a core. */
    REST_FACTOR = 20,
};

static const struct stream {
    enum sampled source;
    const char *name;
    const char *origin;
    procfs_sample_fn *sample;
} streams[] = {
    {SAMPLED_CPU, HOST_STREAM_CPU, "/proc/PID/task", procfs_sample_threads},
    {SAMPLED_MEMORY, HOST_STREAM_MEMORY, "/proc/PID/statm", procfs_sample_memory},
    {SAMPLED_DISK, HOST_STREAM_DISK, "/proc/PID/io", procfs_sample_disk},
    {SAMPLED_NETWORK, HOST_STREAM_NETWORK, "/proc/PID/net/dev", procfs_sample_network},
    {SAMPLED_MACHINE_CPU, HOST_STREAM_MACHINE_CPU, "/proc/stat", procfs_sample_machine_cpu},
    {SAMPLED_MACHINE_CPU, HOST_STREAM_ALL_CPU, "/proc", procfs_sample_all_cpu},
    {SAMPLED_MACHINE_MEMORY, HOST_STREAM_MACHINE_MEMORY, "/proc/meminfo",
     procfs_sample_machine_memory},
    {SAMPLED_MACHINE_MEMORY, HOST_STREAM_ALL_MEMORY, "/proc", procfs_sample_all_memory},
};

struct host_sampler {
    struct host_sink sink;
    int64_t machine_period_ns;
    unsigned running; /* a bit for each source */
    int64_t due[COUNT_OF(streams)];
    struct host_tally tallies[SAMPLED_COUNT];

    struct procfs procfs;

    FILE *out;
    char *text;
    size_t text_size;
    int stop_fd;
    pthread_t thread;
};

static bool is_of_process(enum sampled source)
{
    return SAMPLED_OF_PROCESS >> source & 1;
}

static bool is_running(const struct host_sampler *sampler, enum sampled source)
{
    return sampler->running >> source & 1;
}

static void end_source(struct host_sampler *sampler, enum sampled source)
{
    sampler->running &= ~(1U << source);
}

/* Hands over what was written, or with a NULL stream drops it. False if memory ran out. */
static bool deliver(struct host_sampler *sampler, const char *stream)
{
    bool whole = fflush(sampler->out) == 0 && !ferror(sampler->out);

    if (whole && stream && sampler->text_size)
        sampler->sink.deliver(sampler->sink.context, stream, sampler->text, sampler->text_size);
    rewind(sampler->out);
    return whole;
}

/* The files of a process that is ending vanish, or refuse us, one by one. */
static bool process_has_ended(struct host_sampler *sampler)
{
    bool ended = !procfs_sample_memory(&sampler->procfs, 0, sampler->out);

    deliver(sampler, NULL);
    return ended;
}

static void take_sample(struct host_sampler *sampler, const struct stream *stream)
{
    struct host_tally *tally = &sampler->tallies[stream->source];

    if (stream->sample(&sampler->procfs, clock_raw_ns(), sampler->out)) {
        *(deliver(sampler, stream->name) ? &tally->received : &tally->lost) += 1;
        return;
    }
    error_format_errno(&tally->failure, "%s cannot be read", stream->origin);
    deliver(sampler, NULL);
    if (is_of_process(stream->source) && process_has_ended(sampler))
        tally->failure.code = ERROR_NONE;
    end_source(sampler, stream->source);
}

static void watch_process(struct host_sampler *sampler)
{
    enum target_state state =
        sampler->running & SAMPLED_OF_PROCESS ? target_check(&sampler->procfs.target) : TARGET_SAME;

    for (enum sampled source = 0; state != TARGET_SAME && is_of_process(source); source++) {
        if (state == TARGET_NEW_OWNER && is_running(sampler, source))
            error_format(&sampler->tallies[source].failure, ERROR_DENIED, TARGET_NEW_OWNER_TEXT);
        end_source(sampler, source);
    }
}

static void sample_in_turn(struct host_sampler *sampler, size_t index, int64_t now)
{
    const struct stream *stream = &streams[index];
    int64_t period = is_of_process(stream->source) ? PERIOD_NS : sampler->machine_period_ns;
    int64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID);

    take_sample(sampler, stream);

    int64_t rest = (clock_read(CLOCK_THREAD_CPUTIME_ID) - before) * REST_FACTOR;

    /* A first sample is slow for the caches' sake. */
    sampler->tallies[stream->source].slowed |= sampler->due[index] && rest > 2 * period;
    sampler->due[index] = now + MAX_OF(period, rest);
}

/* Returns the time until the next sample. */
static int64_t sample_due_streams(struct host_sampler *sampler, bool all)
{
    int64_t now = clock_monotonic_ns();
    int64_t next = now + NS_PER_S;

    watch_process(sampler);
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        if (!is_running(sampler, streams[i].source))
            continue;
        if (all || sampler->due[i] <= now)
            sample_in_turn(sampler, i, now);
        next = MIN_OF(next, sampler->due[i]);
    }
    return MAX_OF(next - clock_monotonic_ns(), 0);
}

static void *run(void *argument)
{
    struct host_sampler *sampler = argument;
    struct pollfd stop = {.fd = sampler->stop_fd, .events = POLLIN};

    while (!stop.revents) {
        struct timespec timeout = clock_timespec(sample_due_streams(sampler, false));

        ppoll(&stop, 1, &timeout, NULL);
    }
    return NULL;
}

static void free_sampler(struct host_sampler *sampler)
{
    if (sampler->out)
        fclose(sampler->out);
    io_close(&sampler->stop_fd);
    io_close(&sampler->procfs.root_fd);
    free(sampler->procfs.text);
    free(sampler->text);
    free(sampler);
}

static bool begin(struct host_sampler *sampler, const struct host_request *request,
                  struct host_sink sink)
{
    sampler->sink = sink;
    sampler->running = request->sources;
    sampler->machine_period_ns = NS_PER_S / MAX_OF(request->machine_hertz, 1);
    sampler->procfs.target = request->target;
    sampler->procfs.root_fd = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    sampler->stop_fd = eventfd(0, EFD_CLOEXEC);
    sampler->out = open_memstream(&sampler->text, &sampler->text_size);
    if (sampler->procfs.root_fd < 0 || sampler->stop_fd < 0 || !sampler->out)
        return false;
    sample_due_streams(sampler, true);
    return service_thread_start(&sampler->thread, "host-sampler", run, sampler);
}

struct host_sampler *host_sampler_start(const struct host_request *request, struct host_sink sink,
                                        struct error *error)
{
    struct host_sampler *sampler = calloc(1, sizeof(*sampler));

    if (sampler && begin(sampler, request, sink))
        return sampler;
    error_format_errno(error, "Cannot sample /proc");
    if (sampler)
        free_sampler(sampler);
    return NULL;
}

void host_sampler_stop(struct host_sampler *sampler, struct host_tally tallies[SAMPLED_COUNT])
{
    eventfd_write(sampler->stop_fd, 1);
    pthread_join(sampler->thread, NULL);
    sample_due_streams(sampler, true);
    for (size_t i = 0; i < SAMPLED_COUNT; i++)
        tallies[i] = sampler->tallies[i];
    free_sampler(sampler);
}
