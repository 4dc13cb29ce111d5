/* --require: a condition on a figure, which goes by its name in the JSON of a stream. */
#pragma once

#include <json-c/json_object.h>
#include <stdbool.h>

#define REQUIREMENTS_MAX 64
#define FIGURE_NAME_SIZE 64

struct requirement {
    const char *text;
    char name[FIGURE_NAME_SIZE];
    bool if_below, if_equal, if_above; /* when it holds */
    double limit;
    bool relative; /* the limit is in percent */
};

bool requirement_parse(const char *text, struct requirement *requirement);

/*
 * Adds to `results` an object with the `requirement`, the `value` found and whether it `passed`. An
 * unknown value does not. In a comparison, a figure's value is its change. Returns false, after a
 * message, if the stream has no such figure.
 */
bool requirement_judge(const struct requirement *requirement, struct json_object *stream,
                       bool comparing, struct json_object *results);
