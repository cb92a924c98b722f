#include "daemon/policy.h"

#include <unistd.h>

/* The kernel shows every user that it cannot map as this one, and it is shared by much else. */
enum {
    NOBODY_UID = 65534
};

static uint64_t granted(const struct identity *identity, enum right right)
{
    uint64_t devices = 0;

    for (size_t i = 0; i < config.grant_count; i++) {
        const struct grant *grant = &config.grants[i];

        if (grant->right == right &&
            (grant->grantee == GRANTEE_EVERYONE ||
             (grant->grantee == GRANTEE_USER && grant->id == identity->uid) ||
             (grant->grantee == GRANTEE_GROUP && identity_in_group(identity, grant->id))))
            devices |= grant->devices;
    }
    return devices;
}

bool policy_is_administrator(const struct identity *identity)
{
    return identity->uid == 0 || (identity->uid == geteuid() && identity->uid != NOBODY_UID) ||
           granted(identity, RIGHT_ADMINISTER) != 0;
}

uint64_t policy_devices(const struct identity *identity, enum right right)
{
    return policy_is_administrator(identity) ? UINT64_MAX : granted(identity, right);
}

bool policy_check_may_profile(const struct identity *identity, struct error *error)
{
    return policy_devices(identity, RIGHT_PROFILE) ||
           error_set(error, ERROR_DENIED,
                     "You may not profile through this profd. Ask its administrator.");
}
