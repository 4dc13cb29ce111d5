/* What the view can show of a SPIR-V module: its source, if it was compiled with that in it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Keeps a text for the module, and returns its hash. Takes the probe lock. */
uint64_t spirv_keep(const uint32_t *words, size_t size);
