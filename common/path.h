#pragma once

#include "common/error.h"

#include <limits.h>
#include <sys/types.h>

/* Puts the working directory in front of a relative path. Follows no links. */
bool path_absolute(const char *path, char out[PATH_MAX], struct error *error);

/* What follows the last slash; the whole path if that is nothing. */
const char *path_last_name(const char *path);

/* Makes the directory and any missing parents. False with errno. */
bool path_make_directories(const char *path, mode_t mode);

/*
 * The executable that running `name` would start, searching the colon-separated `directories`
 * unless it has a slash. False with errno.
 */
bool path_find_program(const char *name, const char *directories, char out[PATH_MAX]);
