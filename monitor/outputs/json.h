/* JSON: the lines of --json, and the pieces that a recording's metadata shares with them. */
#pragma once

#include "monitor/model/model.h"

#include <json-c/json_object.h>
#include <stdio.h>

/* Writes a sample as one line. */
void json_write_sample(FILE *out, const struct sample *sample);

/* A new object that says what a stream is, and how many of its frames were lost. */
struct json_object *json_describe_stream(const struct stream *stream);

/* Adds `causes` and `limiter`. */
void json_add_blame(struct json_object *object, const struct figures *figures);

/* A new object with the display's counts, or null if it has told nothing. */
struct json_object *json_new_feedback(const struct feedback *feedback);

/* A new object for a draw, a shader or a pass. */
struct json_object *json_describe_ranked(const struct ranked *row);

/* Adds `draws`, `shaders` and `passes`, with the `most` heaviest of each. */
void json_add_rankings(struct json_object *object, const struct rankings *rankings, size_t most);

/* A new string of any bytes. */
struct json_object *json_new_text(const char *bytes);

/* A new number, or null if it is unknown. */
struct json_object *json_new_number(double value, int decimals);
