#include "client/parse/timebase.h"

#include "client/parse/decimal.h"

#define HERTZ_PER_MEGAHERTZ INT64_C(1000000)
#define FASTEST_HERTZ INT64_C(10000000000000)

struct tick_rate tick_rate_from_hertz(uint64_t hertz)
{
    unsigned __int128 rest = (unsigned __int128)(NS_PER_S % hertz) << 64;

    /* Rounded up, so that a whole number of nanoseconds does not come out one short. */
    return (struct tick_rate){NS_PER_S / hertz, (uint64_t)((rest + hertz - 1) / hertz)};
}

bool tick_rate_parse(const char *megahertz, struct tick_rate *rate)
{
    int64_t hertz;
    const char *end = decimal_read(megahertz, HERTZ_PER_MEGAHERTZ, &hertz);

    if (!end || *end || hertz == 0 || hertz > FASTEST_HERTZ)
        return false;
    *rate = tick_rate_from_hertz((uint64_t)hertz);
    return true;
}
