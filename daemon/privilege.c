#include "daemon/privilege.h"

#include "common/ascend/driver_abi.h"
#include "common/log.h"
#include "daemon/config.h"
#include "daemon/identity.h"

#include <grp.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_USER "profd"
#define FALLBACK_USER "nobody"

static bool resolve_user(struct privilege *privilege, struct error *error)
{
    const char *name = config.user[0] ? config.user : DEFAULT_USER;

    if (identity_find_user(name, &privilege->uid, &privilege->gid))
        return privilege->uid != 0 ||
               error_set(error, ERROR_INVALID, "profd does not stay root. Set another \"user\".");
    if (config.user[0] || !identity_find_user(FALLBACK_USER, &privilege->uid, &privilege->gid))
        return error_set(error, ERROR_INVALID, "There is no user \"%s\" for profd to become.",
                         name);
    log_warning("There is no user " DEFAULT_USER ", so profd runs as " FALLBACK_USER
                ". Create the user before you serve others.");
    return true;
}

static bool resolve_driver_group(struct privilege *privilege, struct error *error)
{
    struct stat node;

    if (config.driver_group[0]) {
        privilege->has_driver_group =
            identity_find_group(config.driver_group, &privilege->driver_group);
        return privilege->has_driver_group ||
               error_set(error, ERROR_INVALID,
                         "There is no group \"%s\", which driver_group names.",
                         config.driver_group);
    }
    privilege->has_driver_group = stat(DRIVER_NODE, &node) == 0 && node.st_gid != 0;
    if (privilege->has_driver_group)
        privilege->driver_group = node.st_gid;
    return true;
}

bool privilege_resolve(struct privilege *privilege, struct error *error)
{
    *privilege = (struct privilege){.change = geteuid() == 0};
    return !privilege->change ||
           (resolve_user(privilege, error) && resolve_driver_group(privilege, error));
}

static bool become_user(const struct privilege *privilege, struct error *error)
{
    uid_t uid = privilege->uid;
    gid_t gid = privilege->gid;

    /* Needs CAP_SETPCAP; without it, no_new_privs still keeps the set from being used. */
    for (cap_value_t capability = 0; CAP_IS_SUPPORTED(capability); capability++)
        cap_drop_bound(capability);
    /* Groups first and the uid last, since each step needs the privilege that the next gives up. */
    if (prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) < 0 ||
        setgroups(privilege->has_driver_group, &privilege->driver_group) < 0 ||
        setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0)
        return error_errno(error, "Cannot become uid %u", uid);
    return true;
}

static const cap_value_t perfmon = CAP_PERFMON;

/* It stays permitted, and is effective only on a thread that is opening events. */
static bool keep_only_perfmon(void)
{
    cap_t present = cap_get_proc(), kept = cap_init();
    cap_flag_value_t permitted = CAP_CLEAR;

    if (present)
        cap_get_flag(present, perfmon, CAP_PERMITTED, &permitted);
    bool set = kept && cap_set_flag(kept, CAP_PERMITTED, 1, &perfmon, permitted) == 0 &&
               cap_set_proc(kept) == 0;
    cap_free(present);
    cap_free(kept);
    return set;
}

void privilege_use_perf(bool use)
{
    cap_t present = cap_get_proc();

    if (present &&
        cap_set_flag(present, CAP_EFFECTIVE, 1, &perfmon, use ? CAP_SET : CAP_CLEAR) == 0)
        cap_set_proc(present);
    cap_free(present);
}

/* The driver's profiling calls check no capability; tracing a user's system calls takes one. */
bool privilege_drop(const struct privilege *privilege, struct error *error)
{
    if (privilege->change && !become_user(privilege, error))
        return false;

    if (!keep_only_perfmon() || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return error_errno(error, "Cannot give up capabilities");
    return !privilege->change || setuid(0) < 0 ||
           error_set(error, ERROR_SYSTEM, "Root could be regained after it was given up.");
}
