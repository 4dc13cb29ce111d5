/* Names the place in a program where a call was made. */
#pragma once

#include "monitor/model/ranking.h"

/*
 * `module` is as the probe describes one: its build id in hexadecimal, a space, and its path.
 * `offset` is of the return address. Writes "function (file:line)" if this machine has that build
 * with its debug information, "function (module+0xOFFSET)" if it has only symbols, and otherwise
 * "module+0xOFFSET".
 */
void symbols_describe(const char *module, uint64_t offset, char site[SITE_SIZE]);
