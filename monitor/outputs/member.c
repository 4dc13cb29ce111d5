#include "monitor/outputs/member.h"

#include <json-c/json_pointer.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define POINTER_SIZE 128

bool member_find(struct json_object *root, const char *name, struct json_object **member)
{
    char pointer[POINTER_SIZE];

    snprintf(pointer, sizeof pointer, "/%s", name);
    for (char *dot = pointer; (dot = strchr(dot, '.')) != NULL;)
        *dot = '/';
    *member = NULL;
    return json_pointer_get(root, pointer, member) == 0;
}

struct json_object *member_at(struct json_object *root, const char *name)
{
    struct json_object *member;

    member_find(root, name, &member);
    return member;
}

bool member_is_number(struct json_object *member)
{
    return json_object_is_type(member, json_type_double) ||
           json_object_is_type(member, json_type_int);
}

double member_number(struct json_object *root, const char *name)
{
    struct json_object *const member = member_at(root, name);

    return member_is_number(member) ? json_object_get_double(member) : NAN;
}

const char *member_text(struct json_object *root, const char *name)
{
    struct json_object *const member = member_at(root, name);

    return member != NULL ? json_object_get_string(member) : "";
}

size_t member_length(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

void member_set(struct json_object *root, const char *name, struct json_object *value)
{
    char outer[POINTER_SIZE];

    for (const char *dot; (dot = strchr(name, '.')) != NULL; name = dot + 1) {
        snprintf(outer, sizeof outer, "%.*s", (int)(dot - name), name);
        if (json_object_object_get(root, outer) == NULL)
            json_object_object_add(root, outer, json_object_new_object());
        root = json_object_object_get(root, outer);
    }
    json_object_object_add(root, name, value);
}
