/*
 * The one lock over everything that the program's threads share in the probe. It is held for
 * bookkeeping and non-blocking sends, never across a call into the driver.
 */
#pragma once

#include <stdbool.h>

void probe_lock(void);
void probe_unlock(void);

/* For exit() and fork(), which a signal handler may call while its own thread holds the lock. */
bool probe_lock_briefly(void);
