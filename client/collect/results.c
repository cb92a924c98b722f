#include "client/collect/results.h"

#include "client/base/array.h"
#include "client/collect/signals.h"
#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"
#include "proto/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define RETRY_NS (20 * NS_PER_MS)
/* A killed msprof loses its lock a moment after profd has seen it go. */
#define GRACE_NS (200 * NS_PER_MS)

enum {
    WORD_SIZE = 256
};

/* Reads the directive after a %, and moves past it. Any other % is the path's own. */
static const char *directive(const char **at, pid_t pid, char word[WORD_SIZE], struct error *error)
{
    const char *name = *at + strlen("q{");
    const char *close = text_starts_with(*at, "q{") ? strchr(name, '}') : NULL;

    if (close) {
        snprintf(word, WORD_SIZE, "%.*s", (int)(close - name), name);
        *at = close + 1;
        const char *value = getenv(word);
        if (!value)
            error_format(error, ERROR_INVALID,
                         "Output path: the variable %s is not set. Set it, or use %%p.", word);
        return value;
    }
    if (text_starts_with(*at, "q{")) {
        error_format(error, ERROR_INVALID, "Output path: %%q{ lacks its }. Write %%q{VAR}.");
        return NULL;
    }
    text_copy(word, WORD_SIZE, "%");
    if (**at == 'p')
        snprintf(word, WORD_SIZE, "%d", pid);
    if (**at == 'h' && gethostname(word, WORD_SIZE) < 0)
        text_copy(word, WORD_SIZE, "unknown");
    *at += **at == 'p' || **at == 'h' || **at == '%';
    return word;
}

char *results_expand(const char *pattern, pid_t pid, struct error *error)
{
    struct byte_list path = {0};
    char word[WORD_SIZE];
    const char *piece = "";

    for (const char *at = pattern; *at && piece;) {
        if (*at++ != '%')
            *array_push(&path) = at[-1];
        else if ((piece = directive(&at, pid, word, error)))
            bytes_append(&path, piece);
    }
    *array_push(&path) = '\0';
    char *expanded = piece ? xstrdup(path.items) : NULL;
    array_free(&path);
    return expanded;
}

char *results_default(const char *program)
{
    const char *work = getenv("ASCEND_WORK_PATH");

    if (work && *work)
        return xasprintf("%s/profiling_data", work);

    char *copy = xstrdup(program ? program : "");
    const char *name = basename(copy);
    bool interpreter =
        text_starts_with(name, "python") || text_equal(name, "bash") || text_equal(name, "sh");
    char *path = xstrdup(interpreter ? "." : dirname(copy));

    free(copy);
    return path;
}

bool results_open(struct results *results, const char *path, struct error *error)
{
    *results = (struct results){.fd = -1, .lock_fd = -1};
    if (path_make_directories(path, IO_DIRECTORY_MODE) &&
        (results->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0 &&
        faccessat(results->fd, ".", W_OK | X_OK, AT_EACCESS) == 0 &&
        (results->path = realpath(path, NULL)))
        return true;
    error_format(error, ERROR_SYSTEM, "Cannot write results to %s: %s. Choose another --output.",
                 path, strerror(errno == EEXIST ? ENOTDIR : errno));
    io_close(&results->fd);
    return false;
}

/* 0 if the holder is in another pid namespace or on another host. */
static pid_t find_lock_holder(int fd)
{
    FILE *locks = fopen("/proc/locks", "re");
    char line[WORD_SIZE];
    char file[WORD_SIZE] = "";
    struct stat status;
    pid_t holder = 0;

    if (fstat(fd, &status) == 0)
        snprintf(file, sizeof(file), " %02x:%02x:%ju ", major(status.st_dev), minor(status.st_dev),
                 (uintmax_t)status.st_ino);
    while (locks && *file && !holder && fgets(line, sizeof(line), locks)) {
        const char *kind = strstr(line, " WRITE ");

        if (kind && strstr(line, ": FLOCK") && strstr(line, file))
            holder = (pid_t)strtol(kind + strlen(" WRITE "), NULL, 10);
    }
    if (locks)
        fclose(locks);
    return holder;
}

static void name_holder(int fd, struct error *error)
{
    pid_t pid = find_lock_holder(fd);
    char holder[2 * WORD_SIZE] = "a job";
    char process[WORD_SIZE];
    char since[CLOCK_DATE_SIZE];
    struct stat status;

    snprintf(process, sizeof(process), "/proc/%d", pid);
    if (pid > 0 && stat(process, &status) == 0) {
        const struct passwd *user = getpwuid(status.st_uid);

        clock_format_date(status.st_ctime, since);
        snprintf(holder, sizeof(holder), "user %s (uid %u), pid %d, since %s, in a job",
                 user ? user->pw_name : "unknown", status.st_uid, pid, since);
    }
    error_format(error, ERROR_BUSY, "The result directory is held by %s of another profd.", holder);
}

bool results_lock(struct results *results, int64_t seconds, struct error *error)
{
    int64_t began = clock_monotonic_ns();
    bool announced = false;

    io_close(&results->lock_fd);
    results->lock_fd = openat(results->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A file system without such locks leaves it to profd's lease. */
    while (flock(results->lock_fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        int64_t waited = clock_monotonic_ns() - began - GRACE_NS;

        if (seconds >= 0 && waited >= seconds * NS_PER_S) {
            name_holder(results->fd, error);
            return error_set(error, ERROR_BUSY, "%s%s%s", error->text, PROTOCOL_RANK_ADVICE,
                             seconds ? "" : PROTOCOL_WAIT_ADVICE);
        }
        if (waited >= 0 && !announced) {
            name_holder(results->fd, error);
            log_info("Waiting. %s", error->text);
            announced = true;
        }
        if (signals_stop_is_pending())
            return error_set(error, ERROR_BUSY, "Gave up waiting for the result directory.");
        clock_sleep_ns(RETRY_NS);
    }
    return true;
}

void results_unlock(struct results *results)
{
    io_close(&results->lock_fd);
}

void results_close(struct results *results)
{
    results_unlock(results);
    io_close(&results->fd);
    free(results->path);
    results->path = NULL;
}
