#include "client/parse/decimal.h"

#include "common/number_text.h"

#include <ctype.h>
#include <stddef.h>

#define VALUE_LIMIT (INT64_C(1) << 62)

const char *decimal_read(const char *text, int64_t scale, int64_t *value)
{
    if (!isdigit((unsigned char)text[*text == '.']))
        return NULL;
    for (*value = 0; isdigit((unsigned char)*text); text++) {
        if (*value >= VALUE_LIMIT / 10)
            return NULL;
        *value = *value * 10 + (*text - '0') * scale;
    }
    if (*text == '.')
        for (text++; isdigit((unsigned char)*text); text++)
            *value += (*text - '0') * (scale /= 10);
    return text;
}

void decimal_append(struct byte_list *text, const char *prefix, int64_t number)
{
    char digits[NUMBER_TEXT_MAX];

    bytes_append(text, prefix);
    bytes_add(text, digits, (size_t)(put_int(digits, number) - digits));
}
