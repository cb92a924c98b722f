#include "client/parse/timebase.h"

#include <ctype.h>

#define HERTZ_PER_MEGAHERTZ UINT64_C(1000000)
#define NS_IN_A_SECOND UINT64_C(1000000000)
#define FASTEST_MEGAHERTZ UINT64_C(1000000)

struct tick_rate tick_rate_from_hertz(uint64_t hertz)
{
    unsigned __int128 rest = (unsigned __int128)(NS_IN_A_SECOND % hertz) << 64;

    /* Rounded up, so that a whole number of nanoseconds does not come out one short. */
    return (struct tick_rate){NS_IN_A_SECOND / hertz, (uint64_t)((rest + hertz - 1) / hertz)};
}

bool tick_rate_parse(const char *megahertz, struct tick_rate *rate)
{
    const unsigned char *at = (const unsigned char *)megahertz;
    uint64_t whole = 0;

    for (; isdigit(*at) && whole <= FASTEST_MEGAHERTZ; at++)
        whole = whole * 10 + (*at - '0');
    uint64_t hertz = whole * HERTZ_PER_MEGAHERTZ;
    if (*at == '.')
        for (uint64_t place = HERTZ_PER_MEGAHERTZ / 10; isdigit(*++at); place /= 10)
            hertz += place * (*at - '0');
    if (*at != '\0' || hertz == 0)
        return false;
    *rate = tick_rate_from_hertz(hertz);
    return true;
}
