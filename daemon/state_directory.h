/* Where the journal lives. */
#pragma once

#include "daemon/privilege.h"

#define STATE_DIRECTORY_DEFAULT "/var/lib/profd"

/*
 * Makes the directory if need be, hands it to the user that profd will become, locks it against a
 * second profd, and makes it the working directory.
 */
bool state_directory_enter(const char *path, const struct privilege *privilege,
                           struct error *error);
