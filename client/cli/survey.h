/* What stats, advise and diff share: reading the captures under a directory, one at a time. */
#pragma once

#include "client/analyze/advice.h"
#include "client/analyze/groups.h"
#include "client/cli/captures.h"
#include "client/export/request.h"
#include "client/export/verdict.h"

struct surveyed {
    char *path;
    bool read; /* if not, the verdict says why */
    const char *chip;
    bool level0;
    struct verdict verdict;
};

/* Starts with what is wanted of `groups` and `advice`, and otherwise zeros. */
struct survey {
    struct group_list *groups;
    struct advice *advice;
    struct ranks ranks;
    struct ARRAY_OF(struct surveyed) captures;
    size_t unreadable;
};

/* Refuses any other number of words after the command. */
bool survey_check_words(const struct options *options, size_t count, const char *usage,
                        struct error *error);

/* `time_range` may be NULL. Fails only if no capture can be read; finishes what was wanted. */
bool survey_captures(struct survey *survey, char *const *paths, size_t count,
                     const char *time_range, struct error *error);

/* The same for one capture that is being exported whole, as an export_request's `inspect`. */
void survey_export(void *survey, const struct export *export);

typedef void survey_printer(const struct survey *survey, const struct options *options);

/* A whole command that takes one directory. It frees the survey. */
int survey_command(struct survey *survey, const struct options *options, const char *usage,
                   survey_printer *print);

bool survey_is_complete(const struct survey *survey);
bool survey_is_simulated(const struct survey *survey);

/* A line that says what was read. */
void survey_print_heading(const struct survey *survey);
void survey_print_helpers(const struct survey *survey, const char *lead);

/* What level 0 means for the groups, or NULL. */
const char *survey_level_note(const struct survey *survey);

/* With `reasons`, also the first problems that make it incomplete. */
void survey_print_verdict(const struct survey *survey, const char *lead, bool reasons);

/* Adds "complete", "simulated" and "captures" to an open object. */
void survey_put_json(struct json_writer *json, const struct survey *survey);

/* 255 if a capture could not be read, 65 if one is incomplete under --strict, else 0. */
int survey_status(const struct survey *survey, const struct options *options);

/* How many rows --top asks for. */
size_t survey_row_limit(const struct options *options);

/* Also frees what was wanted. */
void survey_free(struct survey *survey);
