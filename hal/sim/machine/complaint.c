#include "hal/sim/machine/complaint.h"

#include "common/error.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>

void sim_complain(const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    char shown[ERROR_TEXT_SIZE];
    va_list values;

    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    text_printable(shown, sizeof(shown), text);
    fprintf(stderr, "software device: %s\n", shown);
}
