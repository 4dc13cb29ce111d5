/* Finds the files that come with rendertop, and arranges for programs to load the probe. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/*
 * Finds a file beside this program, as in the build tree, or where it is installed. Returns false
 * after one line on standard error.
 */
bool preload_find_file(const char *name, char path[PATH_MAX]);

/*
 * Sets this process's environment so that what it executes has the probe, which sends to `address`
 * if that is not NULL. Returns false after one line on standard error.
 */
bool preload_set_environment(const char *address);
