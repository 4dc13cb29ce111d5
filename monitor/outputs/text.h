/* Plain text: the lines of --batch, and the summary that the view leaves behind. */
#pragma once

#include "monitor/model/model.h"

#include <stdio.h>

/* Writes a line for each stream. */
void text_write_sample(FILE *out, const struct sample *sample);

void text_write_summary(FILE *out, const struct sample *sample);

/* A time as the user would give it: "500ms", "10s" or "2m". Returns `text`. */
const char *text_of_time(uint64_t ns, char text[METRIC_TEXT_SIZE]);
