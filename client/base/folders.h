/* Listing, searching and removing directories. */
#pragma once

#include "client/base/text_list.h"

#include <stdbool.h>

/*
 * Adds the paths of the directories in `parent`, and of links to directories, with 9 before 10.
 * Hidden ones are left out. False with errno set.
 */
bool folders_list(const char *parent, struct text_list *paths);

bool folder_holds(const char *folder, const char *name);

/* The first name in it, by strcmp, that the shell pattern matches, for the caller to free; or NULL.
 */
char *folder_first_match(const char *folder, const char *pattern);

/* Removes a directory with all in it, following no link and entering no mount. False with errno. */
bool folder_remove(const char *path);
