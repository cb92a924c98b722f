#include "client/op/simulator/warnings.h"

#include "common/error.h"
#include "common/log.h"

#include <stdarg.h>
#include <stdio.h>

void simulator_warn(struct pool *collected, const char *format, ...)
{
    char text[2 * ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    if (collected)
        pool_add_cstr(collected, text);
    else
        log_warning("%s", text);
}
