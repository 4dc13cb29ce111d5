/* Says where a call came from, in terms that the monitor can look up. */
#pragma once

#include <stdint.h>

/*
 * Finds the module that holds an address, as the id of a text about it, and the address's offset
 * there. Both are 0 for code in no module. Call without the probe lock.
 */
void sites_locate(const void *address, uint64_t *module, uint64_t *offset);
