/* host_cpu.data: "time <ns>", a line of /proc/uptime, then the stat line of each thread. */
#include "client/parse/usage_decoders.h"
#include "common/clock.h"
#include "common/json_read.h"
#include "common/text.h"

#include <math.h>

enum {
    USUAL_TICKS_PER_SECOND = 100,
    UPTIME_WORDS = 2,
};

struct thread {
    double run_ns;
};

struct load {
    uint32_t processor;
    double run_ns;
};

struct reader {
    struct usage *usage;
    const struct capture *capture;
    double ns_per_tick;
    uint64_t samples;
    bool skipping; /* until the next time that can be read */
    int64_t time;
    int64_t time_before;

    struct map thread_rows;
    struct ARRAY_OF(struct thread) threads;
    struct map load_rows;
    struct ARRAY_OF(struct load) loads; /* of the period that ends at `time` */
    size_t threads_in_sample;
};

static void add_share(struct reader *reader, uint32_t processor, double run_ns)
{
    double percent = usage_percent(run_ns, (double)(reader->time - reader->time_before));

    /* Run times advance in ticks, and a thread that moved brings its time along. */
    if (!isnan(percent))
        *array_push(&reader->usage->cpu) =
            (struct processor_usage){reader->time_before, processor, fmin(percent, PERCENT)};
}

/* A processor that was used once gets a value in every later period, so that it returns to 0. */
static void end_sample(struct reader *reader)
{
    bool has_period = reader->samples > 1 && reader->time > reader->time_before;
    double total = 0;

    if (!reader->threads_in_sample)
        return;
    array_each (load, &reader->loads) {
        if (has_period)
            add_share(reader, load->processor, load->run_ns);
        total += load->run_ns;
        load->run_ns = 0;
    }
    if (has_period)
        add_share(reader, ALL_PROCESSORS, total / reader->usage->processors);
    reader->time_before = reader->time;
    reader->threads_in_sample = 0;
}

static bool read_run_time(const struct reader *reader, const struct words *line, double *run_ns)
{
    const char *last = line->at[line->count - 1];
    uint64_t exact;

    if (!usage_stat_ticks(line, run_ns))
        return false;
    *run_ns *= reader->ns_per_tick;
    if (text_starts_with(last, HOST_MARK_RUN_TIME) &&
        text_to_u64(last + strlen(HOST_MARK_RUN_TIME), &exact))
        *run_ns = (double)exact;
    return true;
}

static bool take_thread(struct reader *reader, const struct words *line)
{
    uint64_t id, processor;
    double run_ns;

    if (!usage_stat_field(line, STAT_PID, &id) ||
        !usage_stat_field(line, STAT_PROCESSOR, &processor) || processor > UINT16_MAX ||
        !read_run_time(reader, line, &run_ns))
        return false;

    /* A thread that is new, or has an old one's id, did all its work in this period. */
    struct thread *thread = map_item(&reader->thread_rows, id, &reader->threads, 0);
    struct load *load =
        map_item(&reader->load_rows, processor, &reader->loads, .processor = (uint32_t)processor);

    load->run_ns += run_ns >= thread->run_ns ? run_ns - thread->run_ns : run_ns;
    thread->run_ns = run_ns;
    reader->samples += reader->threads_in_sample++ == 0;
    return true;
}

static bool take_line(void *context, struct words *line)
{
    struct reader *reader = context;
    double uptime;

    if (text_equal(line->at[0], "time")) {
        end_sample(reader);
        reader->skipping =
            line->count < 2 || !usage_time(reader->capture, line->at[1], &reader->time);
        return !reader->skipping;
    }
    if (line->count <= UPTIME_WORDS)
        return words_real(line, 0, &uptime);
    return !reader->skipping && take_thread(reader, line);
}

void usage_parse_threads(struct usage *usage, struct capture *capture)
{
    int64_t hertz = json_member_integer(capture->host.info, "sysClockFreq", 0);
    struct reader reader = {
        .usage = usage,
        .capture = capture,
        .ns_per_tick = (double)NS_PER_S / (double)(hertz > 0 ? hertz : USUAL_TICKS_PER_SECOND),
        .skipping = true,
    };

    lines_read(&capture->host, HOST_STREAM_CPU, take_line, &reader);
    end_sample(&reader);
    map_free(&reader.thread_rows);
    array_free(&reader.threads);
    map_free(&reader.load_rows);
    array_free(&reader.loads);
}
