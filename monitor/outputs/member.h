/* Members of JSON objects and arrays, by names such as "interval_ms.p99" and "draws.0.gpu_ms". */
#pragma once

#include <json-c/json_object.h>
#include <stdbool.h>

/* A member that is there can be null. One that is not there is NULL too. */
bool member_find(struct json_object *root, const char *name, struct json_object **member);
struct json_object *member_at(struct json_object *root, const char *name);

bool member_is_number(struct json_object *member);

/* NaN unless it is a number. */
double member_number(struct json_object *root, const char *name);

/* "" if it is null or not there. */
const char *member_text(struct json_object *root, const char *name);

/* 0 unless it is an array. */
size_t member_length(struct json_object *array);

/* Adds or replaces a member, and the objects on the way to it. Takes over `value`. */
void member_set(struct json_object *root, const char *name, struct json_object *value);
