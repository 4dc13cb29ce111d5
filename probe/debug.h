/* The probe prints nothing, unless RENDERTOP_DEBUG is set. */
#pragma once

/* Writes a line to standard error. Not for anything that happens in every frame. */
__attribute__((format(printf, 1, 2))) void probe_debug(const char *format, ...);
