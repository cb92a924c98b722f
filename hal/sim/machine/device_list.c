#include "hal/sim/machine/device_list.h"

#include <stdlib.h>

unsigned device_list_parse(const char *text, unsigned limit, unsigned ids[DRIVER_MAX_DEVICES],
                           const char **rest)
{
    unsigned count = 0;

    while (count < DRIVER_MAX_DEVICES && *text >= '0' && *text <= '9') {
        char *end;
        unsigned long id = strtoul(text, &end, 10);

        if (id >= limit || (*end != ',' && *end != '\0'))
            break;
        ids[count++] = (unsigned)id;
        text = *end ? end + 1 : end;
    }
    if (rest)
        *rest = text;
    return count;
}
