/*
 * Looks into the modules that the program has loaded. dlsym() would do, but it overwrites the
 * message that the program may be about to fetch with dlerror(), and can't see RTLD_LOCAL modules.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The address of the first function of this name in a module loaded after the probe, or 0. */
uintptr_t modules_find_below(const char *name);

/* The same, starting at the module that holds `address`. */
uintptr_t modules_find_from(uintptr_t address, const char *name);

/* The place in load order of the module that holds `address`, or -1 if none does. */
int modules_rank(uintptr_t address);

/* Finds that module. What `module` points to lasts while it is loaded. */
bool modules_holding(uintptr_t address, struct dl_phdr_info *module);

int modules_probe_rank(void);

/* Whether another file with the probe's name was loaded before this one. */
bool modules_have_earlier_probe(void);
