#include "client/analyze/units.h"

#include "common/clock.h"

#include <math.h>
#include <stdio.h>

struct phrase duration_phrase(double ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"s", NS_PER_S}, {"ms", NS_PER_MS}, {"us", NS_PER_US}};
    struct phrase phrase;

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double value = ns / units[i].ns;

        if (fabs(value) >= 1) {
            snprintf(phrase.text, sizeof phrase.text, "%.*f %s", fabs(value) < 10 ? 2 : 1, value,
                     units[i].name);
            return phrase;
        }
    }
    snprintf(phrase.text, sizeof phrase.text, "%.0f ns", ns);
    return phrase;
}
