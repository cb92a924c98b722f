/* Finds the simulator to run on: the vendor's, or the software device in its shape. */
#pragma once

#include "client/op/simulator/socs.h"

#include <limits.h>

#define SIMULATOR_LIBRARY "libruntime_camodel.so"

struct installation {
    struct simulated_soc soc;
    char directory[PATH_MAX]; /* of the library and its settings; absolute */
    bool is_software_device;
};

/*
 * `soc_name` may be NULL: then LD_LIBRARY_PATH chooses. The error says how to get a simulator, or
 * which names there are.
 */
bool installation_find(struct installation *found, const char *soc_name, bool software_device,
                       struct error *error);

/* A known chip, or with a warning any other that CANN has a simulator for. `name` must last. */
bool installation_soc_named(const char *name, struct simulated_soc *soc, struct error *error);

/* The chip of the first entry of LD_LIBRARY_PATH that has the form <soc>/lib. */
bool installation_soc_on_path(struct simulated_soc *soc);
