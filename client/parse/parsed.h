/* Everything that a PROF directory holds, with every decoder run. */
#pragma once

#include "client/parse/framework.h"
#include "client/parse/system.h"
#include "client/parse/usage.h"

struct parsed {
    struct capture *capture;
    struct system_data system;
    struct framework framework;
    struct usage usage;
    struct interval kept; /* all time, until it is restricted */
};

/* Fails, leaving nothing to free, if the path holds no usable capture. Damage does not fail it. */
bool parsed_read(struct parsed *parsed, const char *path, struct error *error);

/* The same for a reader that leaves the directory alone: tables that outgrow memory go to TMPDIR.
 */
bool parsed_inspect(struct parsed *parsed, const char *path, struct error *error);

/*
 * Drops what lies wholly outside [from, to], counted from the start of the collection. The
 * framework's calls stay: compare them with `kept`. Fails if the capture ends before `from`.
 */
bool parsed_restrict(struct parsed *parsed, int64_t from, int64_t to, struct error *error);

/* The same for one iteration. Here `kept` is the time of its calls, which begin before it does. */
bool parsed_select_iteration(struct parsed *parsed, uint32_t model, uint32_t number,
                             struct error *error);
void parsed_free(struct parsed *parsed);
