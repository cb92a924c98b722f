/* What the settings in force let a peer do. */
#pragma once

#include "daemon/config.h"
#include "daemon/identity.h"

/* The devices on which the peer has the right; for a right without devices, all or none. */
uint64_t policy_devices(const struct identity *identity, enum right right);

/* Root and profd's own user always are, and an administrator has every right. */
bool policy_is_administrator(const struct identity *identity);

/* Whether the peer may profile on any device at all. */
bool policy_check_may_profile(const struct identity *identity, struct error *error);
