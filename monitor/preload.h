/* Finds the files that come with rendertop, and arranges for programs to load the probe. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define DEMO_FILE "rendertop-demo"
#define VULKAN_SCENE_FILE "rendertop-vulkan-scene"
#define MANIFEST_FILE "vulkan/implicit_layer.d/rendertop.json"
#define PROBE_32_FILE "abi/i686/" PROBE_FILE

/* Looks for a file beside this program, as in the build tree, and where it is installed. */
bool preload_has_file(const char *name, char path[PATH_MAX]);

/* The same, but a failure gets one line on standard error. */
bool preload_find_file(const char *name, char path[PATH_MAX]);

/*
 * Sets this process's environment so that what it executes has the probe, which sends to `address`
 * if that is not NULL. Returns false after one line on standard error.
 */
bool preload_set_environment(const char *address);
