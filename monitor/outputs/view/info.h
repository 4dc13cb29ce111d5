/* The tab that says all that is known about a stream, and how it was measured. */
#pragma once

#include "monitor/outputs/view/prose.h"
#include "monitor/outputs/view/scene.h"

void info_describe(struct prose *page, const struct shown *shown);
