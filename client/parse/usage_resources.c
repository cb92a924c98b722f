/* A process's memory, disk and network. */
#include "client/parse/usage_decoders.h"
#include "common/clock.h"
#include "common/json_read.h"
#include "common/text.h"

#include <math.h>

#define BYTES_PER_MEGABIT 125000.0
#define LOOPBACK "lo"

enum {
    MEMORY_RESIDENT_WORD = 2,
    DISK_PID_WORD = 1,
    DISK_READ_WORD = 4,
    DISK_WRITE_WORD = 6,
    DISK_WAIT_WORD = 10,
    NETWORK_SENT_WORD = 8, /* counted from the bytes received */
};

struct reader {
    struct usage *usage;
    const struct capture *capture;
    int64_t time;
};

static bool take_memory(void *context, struct words *line)
{
    const struct reader *reader = context;
    uint64_t pages;
    int64_t time;

    if (!usage_time(reader->capture, line->at[0], &time) ||
        !words_integer(line, MEMORY_RESIDENT_WORD, &pages))
        return false;
    *array_push(&reader->usage->memory) =
        (struct memory_usage){time, (double)pages * HOST_PAGE_KIB};
    return true;
}

void usage_parse_memory(struct usage *usage, struct capture *capture)
{
    lines_read(&capture->host, HOST_STREAM_MEMORY, take_memory,
               &(struct reader){usage, capture, 0});
}

/* A number and, in the next word, its unit. */
static bool read_rate(const struct words *line, size_t place, double *rate)
{
    static const char units[] = "BKMG";
    const char *unit = place + 1 < line->count ? strchr(units, line->at[place + 1][0]) : NULL;

    if (!unit || !words_real(line, place, rate))
        return false;
    *rate *= pow(KIB, (double)(unit - units));
    return true;
}

/* Lines of iotop. Ours begin with their time; the vendor's follow start_time at a fixed rate. */
static bool take_disk(void *context, struct words *line)
{
    struct reader *reader = context;
    struct disk_usage sample;
    uint64_t pid;

    if (text_equal(line->at[0], "start_time"))
        return line->count > 1 && usage_time(reader->capture, line->at[1], &reader->time);
    if (!words_integer(line, DISK_PID_WORD, &pid))
        return true; /* a heading */
    if (!usage_time(reader->capture, line->at[0], &sample.time)) {
        int64_t hertz = json_member_integer(reader->capture->host.sample, "host_disk_freq", 0);

        if (!reader->time)
            return false;
        sample.time = reader->time;
        reader->time = time_clamp(reader->time + NS_PER_S / (hertz > 0 ? hertz : HOST_SAMPLE_HZ));
    }
    if (!read_rate(line, DISK_READ_WORD, &sample.read_rate) ||
        !read_rate(line, DISK_WRITE_WORD, &sample.write_rate))
        return false;
    if (!words_real(line, DISK_WAIT_WORD, &sample.wait_percent))
        sample.wait_percent = NAN;
    *array_push(&reader->usage->disk) = sample;
    return true;
}

void usage_parse_disk(struct usage *usage, struct capture *capture)
{
    lines_read(&capture->host, HOST_STREAM_DISK, take_disk, &(struct reader){usage, capture, 0});
}

struct interface {
    bool is_card; /* info.json gives its speed */
    bool seen;
    uint64_t bytes;
};

struct network_reader {
    struct reader base;
    struct pool names;
    struct ARRAY_OF(struct interface) interfaces; /* by name */
    int64_t time_before;
    bool has_lines;
    double bytes;
    double loopback_bytes;
};

static struct interface *find_interface(struct network_reader *reader, const char *name)
{
    string_id id = pool_add_cstr(&reader->names, name);

    if (id == reader->interfaces.count)
        *array_push(&reader->interfaces) = (struct interface){0};
    return &reader->interfaces.items[id];
}

static void end_network_sample(struct network_reader *reader)
{
    double seconds = (double)(reader->base.time - reader->time_before) / NS_PER_S;

    if (!reader->has_lines)
        return;
    if (reader->time_before && seconds > 0)
        *array_push(&reader->base.usage->network) = (struct network_usage){
            reader->time_before, reader->bytes / seconds, reader->loopback_bytes / seconds};
    reader->time_before = reader->base.time;
    reader->has_lines = false;
    reader->bytes = reader->loopback_bytes = 0;
}

static void count_bytes(struct network_reader *reader, const char *name, uint64_t bytes)
{
    struct interface *interface = find_interface(reader, name);
    double added = interface->seen && bytes > interface->bytes ? bytes - interface->bytes : 0;

    /* Bridges and tunnels repeat a card's traffic, so they count only where no card is known. */
    if (text_equal(name, LOOPBACK))
        reader->loopback_bytes += added / 2; /* it receives what it sends */
    else if (interface->is_card || isnan(reader->base.usage->link_rate))
        reader->bytes += added;
    interface->seen = reader->has_lines = true;
    interface->bytes = bytes;
}

/* "time <ns>", then the lines of /proc/net/dev. A long number touches the name's colon. */
static bool take_network(void *context, struct words *line)
{
    struct network_reader *reader = context;
    char *name = line->at[0], *colon = strrchr(name, ':');
    uint64_t received, sent;

    if (text_equal(name, "time")) {
        end_network_sample(reader);
        reader->base.time = 0;
        return line->count > 1 && usage_time(reader->base.capture, line->at[1], &reader->base.time);
    }
    if (!colon || !reader->base.time)
        return false;
    *colon = '\0';
    line->at[0] = colon + 1;

    size_t first = colon[1] ? 0 : 1;

    if (!words_integer(line, first, &received) ||
        !words_integer(line, first + NETWORK_SENT_WORD, &sent))
        return false;
    count_bytes(reader, name, received + sent);
    return true;
}

void usage_parse_network(struct usage *usage, struct capture *capture)
{
    struct network_reader reader = {.base = {usage, capture, 0}};
    const cJSON *card;
    double link_rate = 0;

    cJSON_ArrayForEach (card, cJSON_GetObjectItemCaseSensitive(capture->host.info, "netCard")) {
        int64_t megabits = json_member_integer(card, "speed", 0);

        if (megabits > 0) {
            find_interface(&reader, json_member_text(card, "netCardName"))->is_card = true;
            link_rate += (double)megabits * BYTES_PER_MEGABIT;
        }
    }
    usage->link_rate = link_rate > 0 ? link_rate : NAN;
    lines_read(&capture->host, HOST_STREAM_NETWORK, take_network, &reader);
    end_network_sample(&reader);
    pool_free(&reader.names);
    array_free(&reader.interfaces);
}
