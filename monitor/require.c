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

/* A ranking can be shorter than the place that is asked for. */
static bool is_in_ranking(const char *name)
{
    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++) {
        const size_t length = strlen(subject_plurals[subject]);

        if (strncmp(name, subject_plurals[subject], length) == 0 && name[length] == '.')
            return true;
    }
    return false;
}

bool requirement_judge(const struct requirement *requirement, struct json_object *stream,
                       bool comparing, struct json_object *results)
{
    struct json_object *value;
    bool found = member_find(stream, requirement->name, &value);

    if (comparing)
        found =
            found && member_find(value, requirement->relative ? "change_pct" : "change", &value);
    if (found ? value != NULL && !member_is_number(value)
              : stream != NULL && !is_in_ranking(requirement->name)) {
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
