#include "common/number_text.h"

#include <math.h>
#include <stdbool.h>

/* Doubles from here on have no fraction and may not fit 64 bits. */
#define WHOLE_LIMIT 1e19

char *put_large_uint(char *at, uint64_t value)
{
    uint64_t upper = value / NUMBER_GROUP;

    if (upper < NUMBER_GROUP) {
        at = put_small_uint(at, (uint32_t)upper);
    } else {
        at = put_small_uint(at, (uint32_t)(upper / NUMBER_GROUP));
        at = put_digits(at, number_digits((uint32_t)(upper % NUMBER_GROUP)), 8);
    }
    return put_digits(at, number_digits((uint32_t)(value % NUMBER_GROUP)), 8);
}

char *put_large_thousandths(char *at, int64_t value)
{
    uint64_t magnitude = put_sign(&at, value);

    if (magnitude < NUMBER_GROUP)
        return put_small_thousandths(at, (uint32_t)magnitude, false);
    return put_last_thousandths(put_uint(at, magnitude / NUMBER_GROUP), magnitude);
}

static char *put_fraction(char *at, uint32_t fraction, unsigned decimals)
{
    *at++ = '.';
    if (decimals > 8) {
        *at++ = (char)('0' + fraction / NUMBER_GROUP);
        return put_digits(at, number_digits(fraction % NUMBER_GROUP), 8);
    }
    return put_digits(at, number_digits(fraction), decimals);
}

/* As <digits>.0e<power>: the power has no trailing zero for trim_zeros to take. */
static char *put_huge(char *at, double magnitude)
{
    unsigned power = 0;

    for (; magnitude >= WHOLE_LIMIT || power % 10 == 0; power++)
        magnitude /= 10;
    at = put_fraction(put_uint(at, (uint64_t)magnitude), 0, 1);
    *at++ = 'e';
    return put_uint(at, power);
}

char *put_fixed(char *at, double value, unsigned decimals)
{
    static const uint32_t scales[NUMBER_DECIMALS_MAX + 1] = {
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};
    double magnitude = fabs(value);
    bool negative = value * scales[decimals] <= -0.5;

    if (negative)
        *at++ = '-';
    if (magnitude >= WHOLE_LIMIT)
        return put_huge(at, magnitude);

    uint64_t whole = (uint64_t)magnitude;
    double scaled = (magnitude - (double)whole) * scales[decimals];
    uint32_t fraction = (uint32_t)scaled;

    fraction += scaled - fraction >= 0.5;
    if (fraction == scales[decimals]) {
        whole++;
        fraction = 0;
    }
    return put_fraction(put_uint(at, whole), fraction, decimals);
}
