#include "common/log.h"

#include "common/io.h"
#include "common/text.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char *const level_names[] = {"INFO", "WARNING", "ERROR"};

static int log_fd = STDOUT_FILENO;
static const char *log_tag = "";
static enum log_level threshold;

void log_redirect(int fd, const char *tag)
{
    log_fd = fd;
    log_tag = tag;
}

void log_set_threshold(enum log_level level)
{
    threshold = level;
}

void log_line(enum log_level level, const char *format, ...)
{
    int saved_errno = errno;
    char text[PIPE_BUF];
    char line[PIPE_BUF];
    va_list arguments;

    if (level < threshold)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);

    size_t length = (size_t)snprintf(line, sizeof(line), "[%s] %s", level_names[level], log_tag);
    length += text_printable(line + length, sizeof(line) - length, text);
    line[length++] = '\n';

    /* Keeps its place among the tables that are printed through stdio. */
    if (log_fd == STDOUT_FILENO)
        fflush(stdout);
    io_write_all(log_fd, line, length);
    errno = saved_errno;
}
