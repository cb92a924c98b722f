/* Listing and removing directories. */
#pragma once

#include "client/base/text_list.h"

#include <stdbool.h>

/*
 * Adds the paths of the directories in `parent`, and of links to directories, with 9 before 10.
 * Hidden ones are left out. False with errno set.
 */
bool folders_list(const char *parent, struct text_list *paths);

/* Removes a directory with all in it, following no link and entering no mount. False with errno. */
bool folder_remove(const char *path);
