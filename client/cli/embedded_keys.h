/* The keys of acl.json and PROFILING_OPTIONS, and the kinds of aclprofSetConfig. */
#pragma once

#include "client/cli/options.h"

enum key_place {
    KEY_IN_ACL_JSON = 1 << 0,
    KEY_IN_OPTIONS = 1 << 1,
};

enum key_type {
    KEY_WORD,
    KEY_TEXT, /* an empty one is as if the key were absent */
    KEY_NUMBER,
};

struct key {
    const char *name;
    enum key_type type;
    unsigned places;
    const char *option;  /* NULL where the key is no option's */
    const char *sampler; /* an option that the key switches on */
    unsigned kind;       /* for aclprofSetConfig; 0 for none */
    const char *kind_name;
};

/* NULL if there is none. */
const struct key *embedded_key_named(const char *name, enum key_place place);
const struct key *embedded_key_of_kind(unsigned kind);

/* The error says what is wrong with the value; the caller adds whose it is. */
bool embedded_key_apply(const struct key *key, const char *value, struct options *options,
                        struct error *error);
