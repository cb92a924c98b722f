#include "hal/sim/machine/device_list.h"

#include <stdlib.h>

unsigned device_list_parse(const char *text, unsigned limit, unsigned ids[DRIVER_MAX_DEVICES],
                           const char **rest)
{
    unsigned count = 0;

    while (count < limit && *text >= '0' && *text <= '9') {
        char *end;
        unsigned long id = strtoul(text, &end, 10);

        if (id >= limit)
            break;
        ids[count++] = (unsigned)id;
        text = end + (*end == ',');
    }
    if (rest)
        *rest = text;
    return count;
}
