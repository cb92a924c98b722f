#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *error, enum error_code code, const char *format, ...)
{
    /* A copy, because callers wrap an error's own text in a longer one. */
    char text[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    error->code = code;
    memcpy(error->text, text, strlen(text) + 1);
}

void error_format_errno(struct error *error, const char *format, ...)
{
    int cause = errno;
    char what[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(what, sizeof(what), format, arguments);
    va_end(arguments);
    error_format(error, ERROR_SYSTEM, "%s: %s", what, strerror(cause));
    errno = cause;
}

int error_exit_status(enum error_code code)
{
    switch (code) {
    case ERROR_NONE:
        return 0;
    case ERROR_BUSY:
        return EXIT_BUSY;
    case ERROR_DENIED:
        return EXIT_DENIED;
    case ERROR_INCOMPLETE:
        return EXIT_INCOMPLETE;
    default:
        return EXIT_OTHER;
    }
}
