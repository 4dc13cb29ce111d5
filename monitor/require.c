#include "monitor/require.h"

#include "monitor/outputs/json.h"
#include "monitor/outputs/member.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " ");
}

bool requirement_parse(const char *text, struct requirement *requirement)
{
    const char *const name = after_spaces(text);
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.");
    const char *const sign = after_spaces(name + length);
    const size_t sign_length = sign[0] == '\0' ? 0 : sign[1] == '=' ? 2 : 1;
    const bool unequal = strncmp(sign, "!=", 2) == 0;
    char *end;

    *requirement = (struct requirement){
        .text = text,
        .if_below = sign[0] == '<' || unequal,
        .if_equal = !unequal && (sign[0] == '=' || sign_length == 2),
        .if_above = sign[0] == '>' || unequal,
        .limit = strtod(sign + sign_length, &end),
    };
    snprintf(requirement->name, sizeof requirement->name, "%.*s", (int)length, name);
    requirement->relative = *after_spaces(end) == '%';
    return length > 0 && (unequal || strspn(sign, "<>=") > 0) && end != sign + sign_length &&
           isfinite(requirement->limit) &&
           *after_spaces(after_spaces(end) + requirement->relative) == '\0';
}

/* Whether a name leads into what is not known, or past the end of a ranking. */
static bool leads_nowhere(struct json_object *stream, const char *name)
{
    char outer[FIGURE_NAME_SIZE];
    struct json_object *member;

    snprintf(outer, sizeof outer, "%s", name);
    for (char *dot; (dot = strrchr(outer, '.')) != NULL;) {
        *dot = '\0';
        if (member_find(stream, outer, &member))
            return member == NULL || json_object_is_type(member, json_type_array);
    }
    return stream == NULL;
}

bool requirement_judge(const struct requirement *requirement, struct json_object *stream,
                       bool comparing, struct json_object *results)
{
    struct json_object *value;
    bool found = member_find(stream, requirement->name, &value);

    /* A part of a change, such as `fps_avg.after`, stands for itself. */
    if (comparing && (requirement->relative || json_object_is_type(value, json_type_object)))
        found =
            found && member_find(value, requirement->relative ? "change_pct" : "change", &value);
    if (found ? value != NULL && !member_is_number(value)
              : !leads_nowhere(stream, requirement->name)) {
        warnx("--require: %s is not a figure; try fps_avg, fps_low_1pct, interval_ms.p99, "
              "gpu_ms.mean or dropped, or see --json",
              requirement->name);
        return false;
    }

    /* It is judged as it is printed, so that 60.000 is not found to be below 60. */
    const double number = value != NULL ? strtod(json_object_get_string(value), NULL) : NAN;
    const bool passed = (number < requirement->limit && requirement->if_below) ||
                        (number == requirement->limit && requirement->if_equal) ||
                        (number > requirement->limit && requirement->if_above);
    struct json_object *const result = json_object_new_object();

    json_object_object_add(result, "requirement", json_new_text(requirement->text));
    json_object_object_add(result, "value", json_object_get(value));
    json_object_object_add(result, "passed", json_object_new_boolean(passed));
    json_object_array_add(results, result);
    return true;
}
