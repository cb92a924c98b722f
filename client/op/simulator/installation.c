#include "client/op/simulator/installation.h"

#include "client/base/array.h"
#include "client/probe/replay/runtime.h"
#include "common/install_path.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/variables.h"
#include "common/xalloc.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#define SIMULATORS "tools/simulator"
#define SOFTWARE_DEVICE_SOC "Ascend910B4"
#define HOW_TO_GET_ONE                                                                             \
    "The vendor's simulator comes with the CANN toolkit: install that, source its set_env.sh and " \
    "give --soc-version, or put $ASCEND_HOME_PATH/" SIMULATORS "/<soc>/lib in LD_LIBRARY_PATH. "   \
    "Or add --sim to use the software device, or parse saved logs with --export."

enum {
    ASSUMED_MEGAHERTZ = 1850
};

static bool soc_of_directory(const char *directory, struct simulated_soc *soc)
{
    char *copy = xstrdup(directory);
    struct error unknown;
    bool known = simulated_soc_find(basename(dirname(copy)), soc, &unknown);

    free(copy);
    return known;
}

/* Calls `take` for each entry of LD_LIBRARY_PATH until it gives true. */
static bool search_library_path(bool (*take)(const char *entry, void *result), void *result)
{
    const char *value = getenv("LD_LIBRARY_PATH");
    char *copy = xstrdup(value ? value : ""), *rest = copy;
    bool taken = false;

    for (char *entry; !taken && (entry = strsep(&rest, ":"));)
        taken = *entry && take(entry, result);
    free(copy);
    return taken;
}

static bool take_soc(const char *entry, void *soc)
{
    return soc_of_directory(entry, soc);
}

bool installation_soc_on_path(struct simulated_soc *soc)
{
    return search_library_path(take_soc, soc);
}

static bool resolve(const char *directory, const char *name, char real[PATH_MAX])
{
    char *path = xasprintf("%s/%s", directory, name);
    bool exists = realpath(path, real);

    free(path);
    return exists;
}

static bool take_directory(const char *directory, struct installation *found)
{
    char real[PATH_MAX];
    struct error error;

    return resolve(directory, SIMULATOR_LIBRARY, real) &&
           path_absolute(directory, found->directory, &error);
}

/* The manual's way to run a card's program unchanged: libruntime.so as a link to the simulator. */
static bool take_link(const char *entry, struct installation *found)
{
    char *link = xasprintf("%s/" RUNTIME_LIBRARY, entry);
    char target[PATH_MAX] = "";
    bool leads_there =
        readlink(link, target, sizeof(target) - 1) > 0 && text_ends_with(target, SIMULATOR_LIBRARY);

    /* One step only: the next link may lead out of the chip's folder. */
    char *directory = xasprintf("%s/%s", *target == '/' ? "" : entry, dirname(target));
    bool taken = leads_there && take_directory(directory + (*target == '/'), found);

    free(directory);
    free(link);
    return taken;
}

static bool take_entry(const char *entry, void *found)
{
    return take_directory(entry, found) || take_link(entry, found);
}

static bool find_under(const char *root, struct installation *found)
{
    const char *folders[] = {found->soc.name, found->soc.folder};
    bool there = false;

    for (size_t i = 0; i < COUNT_OF(folders) && !there; i++) {
        char *directory = xasprintf("%s/" SIMULATORS "/%s/lib", root, folders[i]);

        there = take_directory(directory, found);
        free(directory);
    }
    return there;
}

bool installation_soc_named(const char *name, struct simulated_soc *soc, struct error *error)
{
    const char *home = getenv(VARIABLE_CANN_HOME);
    struct installation other = {.soc = {name, SIMULATED_OTHER, ASSUMED_MEGAHERTZ, name}};

    if (simulated_soc_find(name, soc, error))
        return true;
    if (!home || strchr(name, '/') || !find_under(home, &other))
        return false;
    log_warning("The clock of %s is not known, so times are for %d MHz. Cycles are exact.", name,
                ASSUMED_MEGAHERTZ);
    *soc = other.soc;
    return true;
}

/* `owner` names the root for people. */
static bool explain_absence(const char *root, const char *owner, const char *soc,
                            struct error *error)
{
    char *pattern = xasprintf("%s/" SIMULATORS "/*/lib/" SIMULATOR_LIBRARY, root);
    struct byte_list names = {0};
    glob_t matches = {0};

    glob(pattern, 0, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        bytes_append(&names, i ? ", " : "");
        bytes_append(&names, basename(dirname(dirname(matches.gl_pathv[i]))));
    }
    if (names.count)
        error_format(error, ERROR_NOT_FOUND, "%s has no simulator for %s. It has %.*s.", owner, soc,
                     (int)names.count, names.items);
    else
        error_format(error, ERROR_NOT_FOUND, "%s has no simulator. " HOW_TO_GET_ONE, owner);
    array_free(&names);
    globfree(&matches);
    free(pattern);
    return false;
}

static bool find_vendors(struct installation *found, bool soc_is_given, struct error *error)
{
    const char *home = getenv(VARIABLE_CANN_HOME);
    bool has_home = home && *home;
    struct simulated_soc own;

    if (soc_is_given && has_home && find_under(home, found))
        return true;
    if (!search_library_path(take_entry, found))
        return soc_is_given && has_home
                   ? explain_absence(home, home, found->soc.name, error)
                   : error_set(error, ERROR_NOT_FOUND, "No simulator is set up. " HOW_TO_GET_ONE);
    if (!soc_of_directory(found->directory, &own))
        return soc_is_given ||
               error_set(error, ERROR_INVALID,
                         "The path of the simulator in %s names no chip. Give --soc-version.",
                         found->directory);
    if (!soc_is_given)
        found->soc = own;
    return found->soc.name == own.name || strstr(found->directory, found->soc.folder) ||
           error_set(error, ERROR_INVALID,
                     "--soc-version is %s, but the only simulator to be found is the one for %s in "
                     "LD_LIBRARY_PATH. Make them agree, or source CANN's set_env.sh.",
                     found->soc.name, own.name);
}

static bool lies_under(const struct installation *found, const char *root)
{
    char real_root[PATH_MAX], real[PATH_MAX];

    return realpath(root, real_root) && resolve(found->directory, SIMULATOR_LIBRARY, real) &&
           text_starts_with(real, real_root) && real[strlen(real_root)] == '/';
}

bool installation_find(struct installation *found, const char *soc_name, bool software_device,
                       struct error *error)
{
    char root[PATH_MAX];

    *found = (struct installation){.is_software_device = software_device};
    if ((soc_name || !installation_soc_on_path(&found->soc)) &&
        !installation_soc_named(soc_name ? soc_name : SOFTWARE_DEVICE_SOC, &found->soc, error))
        return false;

    bool has_root = install_path(INSTALL_SIM_ROOT, root, error);

    if (software_device)
        return has_root && (find_under(root, found) ||
                            explain_absence(root, "The software device", found->soc.name, error));
    if (!find_vendors(found, soc_name, error))
        return false;
    found->is_software_device = has_root && lies_under(found, root);
    return true;
}
