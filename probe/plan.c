#include "probe/plan.h"

#include "probe/sites.h"

#include <stdlib.h>
#include <string.h>

/* The calls after this many in a frame are not ranked. */
#define CALLS_MAX (UINT32_C(1) << 18)

static uint32_t number_of(const struct experiment *experiment, const struct part *part)
{
    return experiment->serial * (PARTS_MAX + 1) + (uint32_t)(part - experiment->parts) + 1;
}

struct part *experiment_part(struct experiment *experiment, uint32_t part)
{
    const uint32_t place = part - number_of(experiment, experiment->parts);

    return place < experiment->count ? &experiment->parts[place] : NULL;
}

void plan_restart(struct plan *plan)
{
    struct survey *const survey = plan->survey;

    survey->broken = !identities_begin(&survey->identities);
    survey->census.count = 0;
    survey->current = NULL;
    memset(survey->anchors, 0, sizeof survey->anchors);
    for (uint32_t i = 0; i < survey->experiment->count; i++) {
        struct part *const part = &survey->experiment->parts[i];

        survey->anchors[part->anchor / 64 % 4] |= UINT64_C(1) << part->anchor % 64;
        part->calls = 0;
        part->missed = false;
    }
}

static bool has_room(struct census *census)
{
    if (census->count < census->capacity)
        return true;

    const uint32_t capacity = census->capacity > 0 ? 2 * census->capacity : 256;
    struct census_entry *const entries =
        capacity <= CALLS_MAX ? realloc(census->entries, capacity * sizeof *entries) : NULL;
    if (entries == NULL)
        return false;
    census->entries = entries;
    census->capacity = capacity;
    return true;
}

static struct part *anchored_at(const struct survey *survey, uint64_t anchor)
{
    if ((survey->anchors[anchor / 64 % 4] >> anchor % 64 & 1) != 0)
        for (uint32_t i = 0; i < survey->experiment->count; i++)
            if (survey->experiment->parts[i].anchor == anchor)
                return &survey->experiment->parts[i];
    return NULL;
}

/* A range whose end has left the frame is given up, rather than run on to the present. */
static bool goes_on(struct part *part, uint64_t key)
{
    if (part == NULL || part->kind != PART_RANGE || key == part->until)
        return false;
    part->missed |= part->calls > 2 * part->expected_calls;
    return !part->missed;
}

static void describe(struct part *part, const struct call *call)
{
    struct wire_cost *const cost = &part->cost;

    cost->key = part->anchor;
    cost->framebuffer = call->framebuffer;
    wire_set_text(cost->pass, sizeof cost->pass, call->pass.text, SIZE_MAX);
    if (part->kind != PART_CALL)
        return;
    cost->shader = call->shader;
    cost->count = call->count;
    cost->instances = call->instances;
    cost->program = call->program;
    wire_set_text(cost->call, sizeof cost->call, call->function.text, SIZE_MAX);
    wire_set_text(cost->label, sizeof cost->label, call->label.text, SIZE_MAX);
    sites_locate(call->caller, &cost->module, &cost->offset);
}

uint32_t plan_show(struct plan *plan, const struct call *call)
{
    struct survey *const survey = plan->survey;

    if (survey->broken || !has_room(&survey->census))
        return NO_PART;

    const struct identity identity = identities_of(&survey->identities, call);
    const bool ranked = (survey->ranked_calls >> call->kind & 1) != 0;
    const uint64_t pass = call_pass_key(call);
    struct part *part = anchored_at(survey, identity.key);

    survey->census.entries[survey->census.count++] =
        (struct census_entry){identity.key, ranked ? call->shader : 0, pass};
    if (part == NULL)
        part = goes_on(survey->current, identity.key) ? survey->current : anchored_at(survey, pass);
    survey->current = part;
    if (part == NULL)
        return NO_PART;
    if (part->calls++ == 0) {
        part->reported =
            part->kind == PART_CALL ? ranked && identity.settled : part->kind != PART_RANGE;
        if (part->reported)
            describe(part, call);
    }
    return part->kind != PART_SCATTERED ? number_of(survey->experiment, part) : NO_PART;
}

bool plan_is_single(const struct plan *plan, uint32_t part)
{
    const struct part *const found = experiment_part(plan->survey->experiment, part);

    return found != NULL && found->kind == PART_CALL;
}

uint32_t plan_take_floor(struct plan *plan)
{
    struct experiment *const experiment = plan->survey->experiment;
    struct part *const last = &experiment->parts[experiment->count > 0 ? experiment->count - 1 : 0];

    if (experiment->count == 0 || last->kind != PART_FLOOR || last->calls++ > 0)
        return NO_PART;
    return number_of(experiment, last);
}

void plan_miss(struct plan *plan, uint32_t part)
{
    struct part *const found = experiment_part(plan->survey->experiment, part);

    if (found != NULL)
        found->missed = true;
}

void survey_free(struct survey *survey)
{
    if (survey == NULL)
        return;
    identities_free(&survey->identities);
    free(survey->census.entries);
    free(survey->experiment);
    free(survey);
}

void plan_discard(struct plan *plan)
{
    survey_free(plan->survey);
    *plan = (struct plan){0};
}
