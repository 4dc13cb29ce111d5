/* Messages for the user while a run goes on. They go to standard error, or wait behind the view. */
#pragma once

#include <stdbool.h>

/* One line, already safe for a terminal. A repeat of a recent one is left out. */
__attribute__((format(printf, 1, 2))) void notice(const char *format, ...);

/* While held, notices are kept. Letting go prints the latest of them. */
void notice_hold(bool hold);

/* The latest notice, or "". */
const char *notice_latest(void);
