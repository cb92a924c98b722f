#include "client/op/simulator/operands.h"

#include "common/macros.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const register_keys[][2] = {
    [OPERAND_XD] = {"XD:X", "xdValue:"}, [OPERAND_XN] = {"XN:X", "xnValue:"},
    [OPERAND_XM] = {"XM:X", "xmValue:"}, [OPERAND_XS] = {"XS:X", "xsValue:"},
    [OPERAND_XT] = {"XT:X", "xtValue:"},
};

static const struct {
    const char *name;
    unsigned bytes;
} element_types[] = {
    {"F16", 2},    {"F32", 4},    {"BF16", 2},    {"FMIX", 4},   {"B16", 2},  {"B32", 4},
    {"S32", 4},    {"U32", 4},    {"S16", 2},     {"U16", 2},    {"S8", 1},   {"U8", 1},
    {"B8", 1},     {"S4", 1},     {"B4", 1},      {"B32S", 4},   {"B32L", 4}, {"S64", 8},
    {"U64", 8},    {"B64", 8},    {"F64", 8},     {"F16U2", 2},  {"U8S8", 1}, {"B8U2", 1},
    {"F16F16", 2}, {"F16F32", 4}, {"BF16F32", 4}, {"F32F32", 4}, {"DEQ", 1},
};

/* By the number that the 310P gives its types. */
static const uint8_t element_bytes_310p[] = {1, 2, 4, 1, 4, 2, 4, 4, 4, 2};

static bool read_number(const char *at, int base, uint64_t *value)
{
    char *end;

    if (!isxdigit((unsigned char)*at))
        return false;
    *value = strtoull(at, &end, text_starts_with(at, "0x") ? 16 : base);
    return end > at;
}

bool operand_number(const char *detail, const char *key, int base, uint64_t *value)
{
    const char *at = strstr(detail, key);

    return at && read_number(at + strlen(key), base, value);
}

bool operand_value(const char *detail, enum operand operand, uint64_t *value)
{
    const char *at = strstr(detail, register_keys[operand][0]);

    if (!at)
        return operand_number(detail, register_keys[operand][1], 16, value);
    at += strlen(register_keys[operand][0]);
    while (isdigit((unsigned char)*at))
        at++;
    return *at == '=' && read_number(at + 1, 16, value);
}

unsigned operand_element_bytes(const char *detail, bool on_310p)
{
    uint64_t number;

    if (on_310p)
        return (operand_number(detail, "ype:", 10, &number) ||
                operand_number(detail, "ype", 10, &number)) &&
                       number < COUNT_OF(element_bytes_310p)
                   ? element_bytes_310p[number]
                   : 0;

    const char *at = strstr(detail, "Dtype:");

    if (!at)
        return 0;
    at += strlen("Dtype:");
    for (size_t row = 0; row < COUNT_OF(element_types); row++)
        if (text_starts_with(at, element_types[row].name) &&
            !isalnum((unsigned char)at[strlen(element_types[row].name)]))
            return element_types[row].bytes;
    return 0;
}
