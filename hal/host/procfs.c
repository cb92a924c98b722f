#include "hal/host/procfs.h"

#include "common/clock.h"
#include "common/host_streams.h"
#include "common/io.h"
#include "common/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATH_SIZE = 64,
    LINE_SIZE = 256,
    FIRST_CAPACITY = 4096,
};

struct walk {
    struct procfs *procfs;
    int64_t now;
    FILE *out;
    unsigned found;
    char machine_ticks[LINE_SIZE];
};

static bool grow(struct procfs *procfs)
{
    size_t capacity = procfs->capacity ? 2 * procfs->capacity : FIRST_CAPACITY;
    char *text = realloc(procfs->text, capacity);

    if (text) {
        procfs->text = text;
        procfs->capacity = capacity;
    }
    return text != NULL;
}

/* Into procfs->text. These files tell no size, and thousands are read each second. */
static bool read_file(struct procfs *procfs, int dir_fd, const char *path)
{
    int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    ssize_t got = -1;

    while (fd >= 0 && (size + 1 < procfs->capacity || grow(procfs)) &&
           (got = read(fd, procfs->text + size, procfs->capacity - size - 1)) > 0)
        size += (size_t)got;
    io_close(&fd);
    if (got == 0)
        procfs->text[size] = '\0';
    return got == 0;
}

static bool read_numbered(struct procfs *procfs, int dir_fd, const char *folder, pid_t id,
                          const char *file)
{
    char path[PATH_SIZE];

    snprintf(path, sizeof(path), "%s%d/%s", folder, id, file);
    return read_file(procfs, dir_fd, path);
}

static bool has_ended(void)
{
    errno = ESRCH;
    return false;
}

bool procfs_each_id(int dir_fd, const char *path, bool (*visit)(void *context, pid_t id),
                    void *context)
{
    int fd = openat(dir_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    bool going = true;
    uint64_t id;

    if (!directory) {
        io_close(&fd);
        return false;
    }
    for (struct dirent *entry; going && (entry = readdir(directory));)
        if (text_to_u64(entry->d_name, &id))
            going = visit(context, (pid_t)id);

    int cause = errno;

    closedir(directory);
    errno = cause;
    return going;
}

/* A process chooses its name, and readers split at spaces and lines. Returns the name's end. */
static char *tame_name(char *stat)
{
    char *name = strchr(stat, '('), *end = strrchr(stat, ')');

    if (!name || !end || end < name)
        return NULL;
    for (; name < end; name++)
        if ((unsigned char)*name <= ' ')
            *name = '_';
    return end;
}

/* The length of a stat line up to the end of a field. */
static int length_through(const char *stat, enum proc_stat_field field)
{
    size_t length = 0;

    for (unsigned place = 0; place <= field && stat[length]; place++)
        length += 1 + strcspn(stat + length + 1, " \n");
    return (int)length;
}

static bool write_thread(void *context, pid_t thread)
{
    struct walk *walk = context;
    struct procfs *procfs = walk->procfs;

    if (!read_numbered(procfs, procfs->target.fd, "task/", thread, "stat") ||
        !tame_name(procfs->text))
        return true;
    walk->found++;
    fprintf(walk->out, "%.*s", length_through(procfs->text, STAT_PROCESSOR), procfs->text);
    /* The ticks of stat are half as long as a whole period. */
    if (read_numbered(procfs, procfs->target.fd, "task/", thread, "schedstat") &&
        procfs->text[0] != '0')
        fprintf(walk->out, " " HOST_MARK_RUN_TIME "%llu", strtoull(procfs->text, NULL, 10));
    fputc('\n', walk->out);
    return true;
}

bool procfs_sample_threads(struct procfs *procfs, int64_t now, FILE *out)
{
    struct walk walk = {.procfs = procfs, .out = out};

    /* The second line stands for /proc/uptime, of which only differences count. */
    fprintf(out, "time %" PRId64 "\n%" PRId64 ".%09" PRId64 "\n", now, now / NS_PER_S,
            now % NS_PER_S);
    return procfs_each_id(procfs->target.fd, "task", write_thread, &walk) &&
           (walk.found || has_ended());
}

/* Rescales procfs->text, a statm line. False if it is of a process without memory. */
static bool format_pages(const struct procfs *procfs, char line[LINE_SIZE])
{
    unsigned long long scale = (size_t)getpagesize() / KIB / HOST_PAGE_KIB;
    const char *at = procfs->text;
    int length = 0;

    for (char *end; length < LINE_SIZE; at = end) {
        unsigned long long pages = strtoull(at, &end, 10);

        if (end == at)
            break;
        length +=
            snprintf(line + length, LINE_SIZE - length, length ? " %llu" : "%llu", pages * scale);
    }
    return length && line[0] != '0';
}

bool procfs_sample_memory(struct procfs *procfs, int64_t now, FILE *out)
{
    char pages[LINE_SIZE];

    if (!read_file(procfs, procfs->target.fd, "statm"))
        return false;
    if (!format_pages(procfs, pages))
        return has_ended();
    fprintf(out, "%" PRId64 " %s\n", now, pages);
    return true;
}

static bool find_counter(const char *text, const char *label, uint64_t *value)
{
    const char *found = strstr(text, label);

    errno = ENODATA;
    if (found)
        *value = strtoull(found + strlen(label), NULL, 10);
    return found != NULL;
}

/* Lines in the columns of iotop, each for the period that ends now. */
bool procfs_sample_disk(struct procfs *procfs, int64_t now, FILE *out)
{
    uint64_t bytes_read, bytes_written;
    double seconds = (double)(now - procfs->disk_time) / NS_PER_S;

    if (!read_file(procfs, procfs->target.fd, "io") ||
        !find_counter(procfs->text, "\nread_bytes:", &bytes_read) ||
        !find_counter(procfs->text, "\nwrite_bytes:", &bytes_written))
        return false;
    if (!procfs->disk_time)
        fprintf(out, "start_time %" PRId64 "\n", now);
    else
        fprintf(out, "%" PRId64 " %d - - %.0f B/s %.0f B/s ?unavailable?\n", procfs->disk_time,
                procfs->target.pid, (double)(bytes_read - procfs->disk_read) / seconds,
                (double)(bytes_written - procfs->disk_written) / seconds);
    procfs->disk_time = now;
    procfs->disk_read = bytes_read;
    procfs->disk_written = bytes_written;
    return true;
}

/* Lines that hold `mark`. */
static void write_lines(FILE *out, char *text, const char *mark)
{
    for (char *line; (line = strsep(&text, "\n"));)
        if (strstr(line, mark))
            fprintf(out, "%s\n", line);
}

bool procfs_sample_network(struct procfs *procfs, int64_t now, FILE *out)
{
    if (!read_file(procfs, procfs->target.fd, "net/dev"))
        return false;
    fprintf(out, "time %" PRId64 "\n", now);
    write_lines(out, procfs->text, ":");
    return true;
}

static void write_stamp(FILE *out, int64_t now)
{
    fprintf(out, "TimeStamp:%" PRId64 "\n", now);
}

bool procfs_sample_machine_cpu(struct procfs *procfs, int64_t now, FILE *out)
{
    if (!read_file(procfs, procfs->root_fd, "stat"))
        return false;
    write_stamp(out, now);
    write_lines(out, procfs->text, "cpu");
    fputc('\n', out);
    return true;
}

bool procfs_sample_machine_memory(struct procfs *procfs, int64_t now, FILE *out)
{
    if (!read_file(procfs, procfs->root_fd, "meminfo"))
        return false;
    write_stamp(out, now);
    fprintf(out, "%s\n", procfs->text);
    return true;
}

/* Reads the process's stat, and begins its sample. */
static bool begin_process(const struct walk *walk, pid_t pid)
{
    struct procfs *procfs = walk->procfs;
    char *name_end;

    if (!read_numbered(procfs, procfs->root_fd, "", pid, "stat") ||
        !(name_end = tame_name(procfs->text)))
        return false;

    const char *name = strchr(procfs->text, '(') + 1;

    write_stamp(walk->out, walk->now);
    fprintf(walk->out, "ProcessName:%.*s\n", (int)(name_end - name), name);
    return true;
}

static bool write_process_cpu(void *context, pid_t pid)
{
    const struct walk *walk = context;

    if (begin_process(walk, pid))
        fprintf(walk->out, "%.*s\n%s\n\n",
                length_through(walk->procfs->text, STAT_CHILD_SYSTEM_TICKS), walk->procfs->text,
                walk->machine_ticks);
    return true;
}

bool procfs_sample_all_cpu(struct procfs *procfs, int64_t now, FILE *out)
{
    struct walk walk = {.procfs = procfs, .now = now, .out = out};

    if (!read_file(procfs, procfs->root_fd, "stat"))
        return false;
    procfs->text[strcspn(procfs->text, "\n")] = '\0';
    text_copy(walk.machine_ticks, sizeof(walk.machine_ticks), procfs->text);
    return procfs_each_id(procfs->root_fd, ".", write_process_cpu, &walk);
}

static bool write_process_memory(void *context, pid_t pid)
{
    const struct walk *walk = context;
    char pages[LINE_SIZE];

    if (read_numbered(walk->procfs, walk->procfs->root_fd, "", pid, "statm") &&
        format_pages(walk->procfs, pages) && begin_process(walk, pid))
        fprintf(walk->out, HOST_MARK_PID "%d\n%s\n\n", pid, pages);
    return true;
}

bool procfs_sample_all_memory(struct procfs *procfs, int64_t now, FILE *out)
{
    struct walk walk = {.procfs = procfs, .now = now, .out = out};

    return procfs_each_id(procfs->root_fd, ".", write_process_memory, &walk);
}
