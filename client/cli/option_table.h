/* Every option of msprof. Parsing and --help both come from this table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct option_number {
    bool given;
    uint64_t value;
};

enum option_kind {
    OPTION_FLAG,            /* bool, takes no value */
    OPTION_SWITCH,          /* bool, on or off */
    OPTION_TEXT,            /* const char * */
    OPTION_CHOICE,          /* unsigned */
    OPTION_CHOICES,         /* unsigned, a comma list */
    OPTION_NUMBER,          /* struct option_number */
    OPTION_OPTIONAL_NUMBER, /* struct option_number, the value only after = */
    OPTION_DEVICES,         /* uint64_t */
    OPTION_UNBUILT, /* the vendor's; refused, unless its value is `off` and it has that one */
};

struct option_row {
    const char *name;
    enum option_kind kind;
    size_t field;      /* offset in struct options */
    unsigned modes;    /* where it has an effect */
    const char *value; /* the choices, joined by |, or what --help calls the value */
    const char *help;
    uint64_t minimum;
    uint64_t maximum;
    bool any_case;           /* of a choice */
    const char *suggestions; /* what completion offers for a text, joined by | */
};

enum {
    OPTION_MAX_ROWS = 128
};

/* Ends with a row that has no name. */
extern const struct option_row option_table[];

/* The same for `msprof op` and `msprof op simulator`. A name may have a row for each. */
extern const struct option_row op_option_table[];
