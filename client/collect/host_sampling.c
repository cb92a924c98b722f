#include "client/collect/host_sampling.h"

#include "client/collect/syscall_trace.h"
#include "common/host_streams.h"
#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SOURCE_SYSCALLS = SAMPLED_COUNT,
    SOURCE_COUNT
};

_Static_assert(HOST_SAMPLING_SYSCALLS == SAMPLED_OF_PROCESS + 1, "--host-sys follows enum sampled");

static const struct {
    const char *name;
    const char *option;
} sources[SOURCE_COUNT] = {
    [SAMPLED_CPU] = {"host_cpu", "--host-sys=cpu"},
    [SAMPLED_MEMORY] = {"host_mem", "--host-sys=mem"},
    [SAMPLED_DISK] = {"host_disk", "--host-sys=disk"},
    [SAMPLED_NETWORK] = {"host_network", "--host-sys=network"},
    [SAMPLED_MACHINE_CPU] = {"host_sys_cpu", "--host-sys-usage=cpu"},
    [SAMPLED_MACHINE_MEMORY] = {"host_sys_mem", "--host-sys-usage=mem"},
    [SOURCE_SYSCALLS] = {"host_syscall", "--host-sys=osrt"},
};

/* The streams of one thread. */
struct writer {
    const struct recording *recording;
    int root_fd;
    struct ARRAY_OF(struct slices *) streams;
};

struct host_sampling {
    struct recording *recording;
    int root_fd; /* the recording closes its own when its process leaves the job */
    unsigned requested;
    struct target target;
    struct host_sampler *sampler;
    struct syscall_trace *trace;
    struct writer sample_writer;
    struct writer syscall_writer;
    struct host_tally tallies[SOURCE_COUNT];
};

static struct slices *find_stream(struct writer *writer, const char *stream)
{
    array_each (known, &writer->streams)
        if (text_equal(path_last_name((*known)->stem), stream))
            return *known;

    char *stem = xasprintf("host/data/%s", stream);
    struct slices *slices = slices_create(
        writer->root_fd, stem, writer->recording->job->storage_limit, writer->recording->path);

    free(stem);
    return *array_push(&writer->streams) = slices;
}

/* The vendor's parser reads each slice alone, so none may end within a line. */
static void write_text(void *context, const char *stream, const char *text, size_t size)
{
    struct slices *slices = find_stream(context, stream);

    for (size_t piece; size > 0; text += piece, size -= piece) {
        piece = MIN_OF(size, SLICES_BUFFER_BYTES);

        const char *line_end = memrchr(text, '\n', piece);

        piece = line_end ? (size_t)(line_end + 1 - text) : piece;
        memcpy(slices_extend(slices, piece), text, piece);
        slices_flush(slices);
    }
}

static void close_writer(struct writer *writer, struct recording *recording)
{
    array_each (stream, &writer->streams) {
        slices_finish(*stream);
        if ((*stream)->failure)
            recording_fail(recording, (*stream)->failure);
        slices_free(*stream);
    }
    array_free(&writer->streams);
}

static bool begin(struct host_sampling *sampling, const struct host_options *options,
                  const char *socket, struct error *error)
{
    struct host_request request = {
        .sources = (options->sources & SAMPLED_OF_PROCESS) | options->usage << SAMPLED_MACHINE_CPU,
        .target = sampling->target,
        .machine_hertz = options->usage_hertz ? options->usage_hertz : HOST_SAMPLE_HZ,
    };

    if (!recording_begin(sampling->recording)) {
        recording_take_failure(sampling->recording, error);
        return false;
    }
    sampling->root_fd = fcntl(sampling->recording->fd, F_DUPFD_CLOEXEC, 0);
    sampling->sample_writer = sampling->syscall_writer =
        (struct writer){.recording = sampling->recording, .root_fd = sampling->root_fd};
    if (options->sources & HOST_SAMPLING_SYSCALLS) {
        sampling->requested = 1U << SOURCE_SYSCALLS;
        sampling->trace = syscall_trace_start(
            socket, &sampling->target, (struct host_sink){write_text, &sampling->syscall_writer},
            &sampling->tallies[SOURCE_SYSCALLS].failure);
    }
    sampling->requested |= request.sources;
    if (request.sources)
        sampling->sampler = host_sampler_start(
            &request, (struct host_sink){write_text, &sampling->sample_writer}, error);
    return sampling->sampler || !request.sources;
}

static struct recording *expect_process(struct collection *collection, const struct target *target)
{
    char *name = io_read_file(target->fd, "comm", KIB, NULL, &(struct error){0});

    if (name)
        name[strcspn(name, "\n")] = '\0';

    struct recording *recording = collection_expect(collection, target->pid, name ? name : "");

    free(name);
    return recording;
}

bool host_sampling_start(struct host_sampling **started, const struct host_options *options,
                         pid_t pid, const char *name, struct collection *collection,
                         const char *socket, struct error *error)
{
    struct target target = {.fd = -1};

    if (!options->sources && !options->usage)
        return true;
    if (options->usage && !collection->connection.welcome->may_sample_host)
        return error_set(error, ERROR_DENIED,
                         "You may not sample the whole host. Remove --host-sys-usage, or ask "
                         "profd's administrator.");
    if (options->sources &&
        !target_open(&target, options->pid ? options->pid : pid, geteuid(), error))
        return false;

    struct host_sampling *sampling = *started = xcalloc(1, sizeof(*sampling));

    collection->facts.samples_network = options->sources >> SAMPLED_NETWORK & 1;
    sampling->recording = options->sources && (options->pid || !name)
                              ? expect_process(collection, &target)
                              : collection_expect(collection, pid, name ? name : "");
    sampling->target = target;
    sampling->root_fd = -1;
    return begin(sampling, options, socket, error);
}

static void report(struct recording *recording, size_t source, const struct host_tally *tally)
{
    const char *option = sources[source].option;
    bool calls = source == SOURCE_SYSCALLS;

    *array_push(&recording->host_samples) = (struct sampled_source){
        sources[source].name,
        calls ? "calls" : "samples",
        calls ? "they came faster than profd and msprof could take them" : "memory ran out",
        {tally->received, tally->lost},
    };
    if (tally->failure.code) {
        struct error problem;

        error_format(&problem, ERROR_INCOMPLETE, "%s %s. %s%s", option,
                     tally->received ? "ended early" : "is unavailable", tally->failure.text,
                     text_ends_with(tally->failure.text, ".") ? "" : ".");
        remarks_add_problem(&recording->remarks, problem.text);
    } else if (tally->slowed) {
        remarks_add_note(&recording->remarks,
                         "%s sampled less often than asked, to stay within 5%% of a core.", option);
    } else if (!calls && tally->received < 2) {
        remarks_add_note(&recording->remarks, "%s has too few samples: the process ended at once.",
                         option);
    }
}

void host_sampling_stop(struct host_sampling **started)
{
    struct host_sampling *sampling = *started;

    *started = NULL;
    if (!sampling)
        return;
    if (sampling->sampler)
        host_sampler_stop(sampling->sampler, sampling->tallies);
    if (sampling->trace)
        syscall_trace_stop(sampling->trace, &sampling->tallies[SOURCE_SYSCALLS]);
    close_writer(&sampling->sample_writer, sampling->recording);
    close_writer(&sampling->syscall_writer, sampling->recording);
    for (size_t source = 0; source < SOURCE_COUNT; source++)
        if (sampling->requested >> source & 1)
            report(sampling->recording, source, &sampling->tallies[source]);
    io_close(&sampling->root_fd);
    io_close(&sampling->target.fd);
    free(sampling);
}
