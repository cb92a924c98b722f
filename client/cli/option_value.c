#include "client/cli/option_value.h"

#include "common/ascend/driver_abi.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

static int choice_index(const struct option_row *row, const char *value, size_t length)
{
    const char *choices = row->value;

    for (int index = 0;; index++) {
        size_t choice_length = strcspn(choices, "|");

        if (choice_length == length &&
            (row->any_case ? strncasecmp : strncmp)(choices, value, length) == 0)
            return index;
        if (choices[choice_length] == '\0')
            return -1;
        choices += choice_length + 1;
    }
}

static bool refuse_choice(const struct option_row *row, const char *value, struct error *error)
{
    char list[512];
    size_t used = 0;

    for (const char *at = row->value; *at && used < sizeof(list);) {
        size_t length = strcspn(at, "|");
        const char *joint = at == row->value ? "" : at[length] ? ", " : " or ";

        used +=
            (size_t)snprintf(list + used, sizeof(list) - used, "%s'%.*s'", joint, (int)length, at);
        at += length + (at[length] != '\0');
    }
    return error_set(error, ERROR_INVALID, "Argument --%s: invalid value: %s. Please input %s.",
                     row->name, value, list);
}

static bool parse_choices(const struct option_row *row, const char *value, unsigned *bits)
{
    for (*bits = 0;; value++) {
        value += strspn(value, " ");
        size_t length = strcspn(value, ", ");
        int index = choice_index(row, value, length);

        if (index < 0)
            return false;
        *bits |= 1U << index;
        value += length + strspn(value + length, " ");
        if (*value != ',')
            return *value == '\0';
    }
}

bool option_parse_devices(const char *text, uint64_t *devices)
{
    for (*devices = 0;; text++) {
        unsigned id = 0;

        text += strspn(text, " ");
        if (*text < '0' || *text > '9')
            return false;
        for (; *text >= '0' && *text <= '9'; text++) {
            id = id * 10 + (unsigned)(*text - '0');
            if (id >= DRIVER_MAX_DEVICES)
                return false;
        }
        *devices |= UINT64_C(1) << id;
        text += strspn(text, " ");
        if (*text != ',')
            return *text == '\0';
    }
}

static bool store_number(const struct option_row *row, const char *value,
                         struct option_number *number, struct error *error)
{
    *number = (struct option_number){.given = true};
    if (!value || (text_to_u64(value, &number->value) && number->value >= row->minimum &&
                   number->value <= row->maximum))
        return true;
    return error_set(error, ERROR_INVALID,
                     "Argument --%s: invalid int value: %s. Please input an integer value in "
                     "%" PRIu64 "-%" PRIu64 ".",
                     row->name, value, row->minimum, row->maximum);
}

bool option_store(const struct option_row *row, const char *value, struct options *options,
                  struct error *error)
{
    void *field = (char *)options + row->field;

    if (row->kind == OPTION_UNBUILT)
        return (row->value && value && text_equal(value, row->value)) ||
               error_set(error, ERROR_INVALID,
                         "Argument --%s: this msprof does not collect %s. Remove it.", row->name,
                         row->help);
    if (row->kind == OPTION_FLAG) {
        *(bool *)field = true;
        return !value || error_set(error, ERROR_INVALID,
                                   "Argument --%s takes no value. Write it alone.", row->name);
    }
    if (value ? *value == '\0' : row->kind != OPTION_OPTIONAL_NUMBER)
        return error_set(error, ERROR_INVALID, "Argument --%s: expected one argument: --%s=%s.",
                         row->name, row->name, row->value);
    if (row->kind == OPTION_NUMBER || row->kind == OPTION_OPTIONAL_NUMBER)
        return store_number(row, value, field, error);
    if (row->kind == OPTION_TEXT) {
        *(const char **)field = value;
        return true;
    }
    if (row->kind == OPTION_DEVICES)
        return option_parse_devices(value, field) ||
               error_set(error, ERROR_INVALID,
                         "Argument --%s: invalid value: %s. Please input device ids in 0-63, "
                         "joined by commas.",
                         row->name, value);
    if (row->kind == OPTION_CHOICES)
        return parse_choices(row, value, field) || refuse_choice(row, value, error);

    int index = choice_index(row, value, strlen(value));
    if (index < 0)
        return refuse_choice(row, value, error);
    if (row->kind == OPTION_SWITCH)
        *(bool *)field = text_equal(value, "on");
    else
        *(unsigned *)field = (unsigned)index;
    return true;
}
