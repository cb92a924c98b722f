/*
 * Console lines: "[INFO] text". Each is one write, so threads and processes do not mix them, and
 * control characters are escaped, so a user's text cannot forge a line or drive the terminal.
 */
#pragma once

#include "common/macros.h"

enum log_level {
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR,
};

/* Lines go to standard output until this is called. `tag`, which must outlive us, leads the text.
 */
void log_redirect(int fd, const char *tag);

/* Lines below `level` are left out. */
void log_set_threshold(enum log_level level);

void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2);

#define log_info(...) log_line(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_line(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_line(LOG_LEVEL_ERROR, __VA_ARGS__)
