#include "client/collect/environment.h"

#include "common/install_path.h"
#include "common/log.h"
#include "common/text.h"
#include "common/variables.h"
#include "common/xalloc.h"
#include "proto/protocol.h"

#include <stdlib.h>
#include <unistd.h>

/* The variable's entry, or the NULL at the end. */
static char **find(const struct environment *environment, const char *name)
{
    char **entry = environment->entries.items;

    while (*entry && !(text_starts_with(*entry, name) && (*entry)[strlen(name)] == '='))
        entry++;
    return entry;
}

const char *environment_get(const struct environment *environment, const char *name)
{
    const char *entry = *find(environment, name);

    return entry ? entry + strlen(name) + 1 : NULL;
}

void environment_set(struct environment *environment, const char *name, const char *value)
{
    char *fresh = value ? xasprintf("%s=%s", name, value) : NULL;
    char **entry = find(environment, name);
    char *old = *entry;

    *entry = fresh;
    if (fresh && !old)
        *array_push(&environment->entries) = NULL;
    if (old && !fresh) {
        char **end = environment->entries.items + --environment->entries.count;

        memmove(entry, entry + 1, (size_t)(end - entry) * sizeof(*entry));
    }
    free(old);
}

static bool take_extra(struct environment *environment, char *list, struct error *error)
{
    for (char *item; (item = strsep(&list, ";"));) {
        item += strspn(item, " \t\r\n");
        char *equals = strchr(item, '=');

        if (equals == item)
            return error_set(error, ERROR_INVALID,
                             "Argument --environment: %s has no name. Write NAME=VALUE;NAME=VALUE.",
                             item);
        if (equals) {
            *equals = '\0';
            environment_set(environment, item, equals + 1);
        } else if (*item) {
            log_warning("Argument --environment: %s is left out, since it has no =.", item);
        }
    }
    return true;
}

bool environment_init(struct environment *environment, const char *extra, struct error *error)
{
    char *list = xstrdup(extra ? extra : "");

    *environment = (struct environment){0};
    for (char **entry = environ; *entry; entry++)
        *array_push(&environment->entries) = xstrdup(*entry);
    *array_push(&environment->entries) = NULL;
    bool taken = take_extra(environment, list, error);
    free(list);
    return taken;
}

void environment_free(struct environment *environment)
{
    text_list_free(&environment->entries);
}

/* Either part may be NULL or empty. */
static void set_list(struct environment *environment, const char *name, const char *first,
                     const char *last)
{
    bool both = first && *first && last && *last;
    char *list = xasprintf("%s%s%s", first ? first : "", both ? ":" : "", last ? last : "");

    environment_set(environment, name, list);
    free(list);
}

void environment_put_first(struct environment *environment, const char *name, const char *item)
{
    set_list(environment, name, item, environment_get(environment, name));
}

void environment_put_last(struct environment *environment, const char *name, const char *item)
{
    set_list(environment, name, environment_get(environment, name), item);
}

bool environment_check_listable(const char *path, const char *cure, struct error *error)
{
    return !strpbrk(path, ENVIRONMENT_LIST_SEPARATORS) ||
           error_set(error, ERROR_INVALID,
                     "The loader cannot name %s, since it has a : or ; in it. %s", path, cure);
}

static bool find_listable(const char *relative, char path[PATH_MAX], struct error *error)
{
    return install_path(relative, path, error) &&
           environment_check_listable(path, "Move msprof.", error);
}

static bool add_preload(struct environment *environment, const char *library, struct error *error)
{
    char path[PATH_MAX];
    char *preload = path;

    if (!find_listable(library, path, error))
        return false;
    /* LD_PRELOAD splits at spaces and LD_LIBRARY_PATH does not. */
    if (strchr(path, ' ')) {
        preload = strrchr(path, '/');
        *preload++ = '\0';
        environment_put_last(environment, "LD_LIBRARY_PATH", path);
    }
    environment_put_last(environment, "LD_PRELOAD", preload);
    /* Or a program built with AddressSanitizer refuses to start behind a preloaded library. */
    environment_put_first(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

bool environment_add_probe(struct environment *environment, bool framework, struct error *error)
{
    char path[PATH_MAX];

    if (!add_preload(environment, INSTALL_PROBE, error))
        return false;
    environment_set(environment, PROTOCOL_PYTHON_HOOK_VARIABLE, NULL);
    if (!framework)
        return true;
    if (!find_listable(INSTALL_PYTHON, path, error))
        return false;
    environment_set(environment, PROTOCOL_PYTHON_HOOK_VARIABLE, path);
    environment_put_first(environment, "PYTHONPATH", path);
    return true;
}

/* `tool` is NULL for none. */
static bool add_mstx(struct environment *environment, const char *tool, struct error *error)
{
    char path[PATH_MAX];

    if (!find_listable(INSTALL_PYTHON_PACKAGES, path, error))
        return false;
    environment_put_last(environment, "PYTHONPATH", path);
    if (!tool)
        return true;
    if (!install_path(tool, path, error))
        return false;
    /* mstx looks here first, so another tool's value would take the markers. */
    environment_set(environment, "MSTX_INJECTION_PATH", path);
    return true;
}

bool environment_add_mstx(struct environment *environment, bool markers, struct error *error)
{
    return add_mstx(environment, markers ? INSTALL_PROBE : NULL, error);
}

bool environment_add_replay(struct environment *environment, bool markers, struct error *error)
{
    return add_preload(environment, INSTALL_REPLAY, error) &&
           add_mstx(environment, markers ? INSTALL_REPLAY : NULL, error);
}

void environment_use_sim_machine(struct environment *environment, const char *machine)
{
    if (!machine)
        return;
    environment_set(environment, VARIABLE_SIM_MACHINE, machine);
    log_info("The devices are software devices: their times and counters are simulated.");
}

bool environment_add_sim_libraries(struct environment *environment, struct error *error)
{
    char path[PATH_MAX];

    if (!install_path(INSTALL_SIM_ROOT, path, error))
        return false;
    environment_set(environment, VARIABLE_CANN_HOME, path);
    if (!find_listable(INSTALL_SIM_LIBRARIES, path, error))
        return false;
    environment_put_first(environment, "LD_LIBRARY_PATH", path);
    return true;
}
