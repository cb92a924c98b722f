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
};

/* Fails, leaving nothing to free, if the path holds no usable capture. Damage does not fail it. */
bool parsed_read(struct parsed *parsed, const char *path, struct error *error);
void parsed_free(struct parsed *parsed);
