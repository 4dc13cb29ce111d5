/* A stream in a few plain sentences: how fast it is, whether it drops frames, and what to blame. */
#pragma once

#include "monitor/outputs/view/scene.h"
#include "monitor/outputs/view/terminal.h"
#include "monitor/program.h"

#include <stdio.h>

/* Draws at the top of an area, and takes what it used off it. */
void verdict_draw(struct area *rest, const struct shown *shown);

/* What stays on the screen after the view. */
void verdict_write_summary(FILE *out, const struct sample *sample);

/* How a program ended, and its last words, if it failed or showed nothing. */
void verdict_write_ending(FILE *out, const struct program *program, bool had_frames);
