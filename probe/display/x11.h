/* Which X server a program's connection leads to, without a request to it. */
#pragma once

#include "probe/display/display.h"

/* Fills the X members of the record, if the server is on this machine. */
void x11_describe(struct native_window native, struct wire_display *record);
