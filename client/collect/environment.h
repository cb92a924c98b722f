/* The environment that the application gets. */
#pragma once

#include "client/base/text_list.h"
#include "common/error.h"

/* `entries` ends in NULL, for execve. */
struct environment {
    struct text_list entries;
};

/* Ours, overridden by `extra`, the value of --environment, which may be NULL. */
bool environment_init(struct environment *environment, const char *extra, struct error *error);
void environment_free(struct environment *environment);

const char *environment_get(const struct environment *environment, const char *name);

/* A NULL value removes the variable. */
void environment_set(struct environment *environment, const char *name, const char *value);

#define ENVIRONMENT_LIST_SEPARATORS ":;"

/* Whether the path can stand in one of the loader's lists. `cure` ends the error. */
bool environment_check_listable(const char *path, const char *cure, struct error *error);

/* For lists such as LD_PRELOAD. */
void environment_put_first(struct environment *environment, const char *name, const char *item);
void environment_put_last(struct environment *environment, const char *name, const char *item);

/* These keep what the user has in the same variables. */
bool environment_add_probe(struct environment *environment, bool framework, struct error *error);
bool environment_add_sim_libraries(struct environment *environment, struct error *error);

/* The Python module is there with or without `markers`, so that a script runs the same. */
bool environment_add_mstx(struct environment *environment, bool markers, struct error *error);

/* The library of `msprof op`, in the probe's place; with `markers` it takes mstx. */
bool environment_add_replay(struct environment *environment, bool markers, struct error *error);

/* Tells the application and the user of profd's software devices, unless `machine` is NULL. */
void environment_use_sim_machine(struct environment *environment, const char *machine);
