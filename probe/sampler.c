#include "probe/sampler.h"

#include "ipc/clock.h"
#include "probe/debug.h"
#include "probe/link.h"
#include "probe/tally.h"
#include "probe/texts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SHADERS_LISTED 24
#define PASSES_LISTED 16

/* A pass in more pieces would cost too much in one frame, and its calls are added up instead. */
#define PASS_PIECES_MAX 8

#define EXPERIMENTS_MAX 8

/* A thread that has a plan may stop drawing. */
#define LOAN_NS (2 * NS_PER_S)

/* A round lasts at least this long at an allowance of 1%, and less at more. */
#define ROUND_NS (250 * NS_PER_MS)
#define USUAL_PPM 10000

/* In a long round the heaviest calls are timed again after so many cuts, and take a quarter. */
#define RECALL_CUTS 32

/* Of so many plans, one is for what is due and one measures the floor. */
#define ROUTINE_EVERY 3
#define FLOOR_EVERY 8
#define FIRST_FLOORS 3

/* What a stream needs only once it is sampled. */
struct findings {
    struct search search;
    struct survey *survey; /* NULL while it is lent */
    uint32_t lent_serial;
    uint64_t lent_ns;
    struct experiment *waiting; /* for results, oldest first */
    struct experiment *spares;
    uint32_t waiting_count;
    uint32_t plans;
    uint32_t round;
    uint64_t round_start_ns;
    uint64_t tallied_ns;
    uint64_t recalled_ns;
    uint32_t cuts_since_recall;
    uint64_t plain_gpu_ns; /* of the frame before, or 0 if that was sampled or is unknown */
    uint64_t passes_done[PASSES_LISTED];
    uint32_t passes_done_count;
    bool passes_complete;
};

static struct segment scratch[SEGMENTS_MAX];
static uint32_t experiments_made;

static void send_state(const struct sampler *sampler)
{
    const struct findings *const findings = sampler->findings;
    const struct wire_sampling state = {
        .header = WIRE_HEADER(WIRE_SAMPLING, sampling, sampler->stream),
        .method = sampler->method,
        .round = findings != NULL ? findings->round : 0,
        .spent_ns = sampler->overhead.spent_ns,
        .period_ns = sampler->overhead.period_ns,
        .unsplit_ns = findings != NULL ? search_unsplit_ns(&findings->search) : 0,
    };

    link_put(&state.header);
}

static void send_cost(const struct sampler *sampler, struct wire_cost *cost, uint64_t frame)
{
    cost->header = WIRE_HEADER(WIRE_COST, cost, sampler->stream);
    cost->index = frame;
    cost->round = sampler->findings->round;
    texts_send(cost->module);
    texts_send(cost->shader);
    link_put(&cost->header);
}

/* While heavy ranges are still being split, a share of one could be far from the truth. */
static void send_shaders(struct sampler *sampler, const struct sampled_frame *frame)
{
    struct findings *const findings = sampler->findings;
    const struct search *const search = &findings->search;
    const bool coarse = findings->round == 0 || search_unsplit_ns(search) > 2 * search->heavy_ns;
    struct tally_row rows[SHADERS_LISTED];
    const uint32_t count =
        tally(search, &findings->survey->census, WIRE_OF_SHADER, rows, SHADERS_LISTED);

    for (uint32_t i = 0; i < count; i++) {
        struct wire_cost cost = {
            .subject = WIRE_OF_SHADER,
            .key = rows[i].key,
            .shader = rows[i].key,
            .gpu_ns = rows[i].cost_ns,
            .estimated_ns = rows[i].estimated_ns,
            .calls = rows[i].calls,
        };

        wire_set_text(cost.label, sizeof cost.label, texts_label(cost.shader), SIZE_MAX);
        if (cost.gpu_ns > 0 && (!coarse || cost.estimated_ns < cost.gpu_ns / 4))
            send_cost(sampler, &cost, frame->index);
    }
    findings->tallied_ns = frame->end_ns;
}

static struct part *add_part(struct experiment *experiment, enum part_kind kind, uint64_t anchor)
{
    struct part *const part = &experiment->parts[experiment->count++];

    *part = (struct part){.kind = kind, .anchor = anchor};
    return part;
}

static void plan_segments(struct findings *findings, uint32_t cuts, bool routine)
{
    struct survey *const survey = findings->survey;
    uint32_t ids[PARTS_MAX - 1];
    const uint32_t count =
        search_choose(&findings->search, &survey->census, cuts, routine, ids, PARTS_MAX - 1);

    for (uint32_t i = 0; i < count; i++) {
        const struct segment *const segment = search_find(&findings->search, ids[i]);
        const uint32_t end = segment->first + segment->length;
        struct part *const part = add_part(
            survey->experiment, segment->length == 1 ? PART_CALL : PART_RANGE, segment->anchor);

        part->segment = segment->id;
        part->expected_calls = segment->length;
        part->until = end < survey->census.count ? survey->census.entries[end].key : 0;
    }
}

static bool pass_is_done(const struct findings *findings, uint64_t key)
{
    for (uint32_t i = 0; i < findings->passes_done_count; i++)
        if (findings->passes_done[i] == key)
            return true;
    return findings->passes_done_count == PASSES_LISTED;
}

/* The first pass is taken whatever it costs; the debt puts off the next plan. */
static void plan_passes(struct findings *findings, uint32_t cuts)
{
    struct survey *const survey = findings->survey;
    struct tally_row rows[PASSES_LISTED];
    const uint32_t count =
        tally(&findings->search, &survey->census, WIRE_OF_PASS, rows, PASSES_LISTED);
    uint32_t needed = 0;

    for (uint32_t i = 0; i < count; i++) {
        const bool scattered = rows[i].pieces > PASS_PIECES_MAX;

        if (pass_is_done(findings, rows[i].key))
            continue;
        needed += scattered ? 0 : 2 * rows[i].pieces;
        if (needed > cuts && survey->experiment->count > 0)
            return;

        struct part *const part =
            add_part(survey->experiment, scattered ? PART_SCATTERED : PART_PASS, rows[i].key);
        part->cost.subject = WIRE_OF_PASS;
        part->cost.summed_ns = rows[i].cost_ns > 0 ? rows[i].cost_ns : NS_UNKNOWN;
        findings->passes_done[findings->passes_done_count++] = rows[i].key;
    }
    findings->passes_complete = true;
}

static void keep_rounds(struct sampler *sampler, const struct sampled_frame *frame)
{
    struct findings *const findings = sampler->findings;
    const uint64_t round_ns = ROUND_NS * USUAL_PPM / link_settings()->overhead_ppm;

    if (findings->passes_complete && !search_has_due(&findings->search) &&
        frame->end_ns >= findings->round_start_ns + round_ns) {
        send_shaders(sampler, frame);
        search_start_round(&findings->search);
        findings->round++;
        findings->round_start_ns = findings->recalled_ns = frame->end_ns;
        findings->passes_done_count = 0;
        findings->passes_complete = false;
        send_state(sampler);
    } else if (frame->end_ns >= findings->tallied_ns + 2 * round_ns) {
        send_shaders(sampler, frame);
        send_state(sampler);
    }
    if (findings->cuts_since_recall >= RECALL_CUTS &&
        frame->end_ns >= findings->recalled_ns + round_ns) {
        search_recall_leaders(&findings->search);
        findings->recalled_ns = frame->end_ns;
        findings->cuts_since_recall = 0;
    }
}

/* Returns false if the frame need not even be looked at. */
static bool choose_parts(struct sampler *sampler, uint32_t cuts)
{
    struct findings *const findings = sampler->findings;
    struct experiment *const experiment = findings->survey->experiment;
    const bool routine = findings->plans % ROUTINE_EVERY == ROUTINE_EVERY - 1;
    const bool wants_floor =
        sampler->overhead.floor.count < FIRST_FLOORS || findings->plans % FLOOR_EVERY == 0;

    experiment->count = 0;
    if (routine && !findings->passes_complete && !search_has_due(&findings->search))
        plan_passes(findings, cuts);
    if (experiment->count == 0)
        plan_segments(findings, cuts - (wants_floor && cuts > 4), routine);
    if (experiment->count == 0 && !findings->passes_complete && findings->waiting == NULL)
        plan_passes(findings, cuts);
    if (experiment->count > 0 && wants_floor)
        add_part(experiment, PART_FLOOR, 0);
    return experiment->count > 0 || findings->search.present == 0;
}

static bool equip(struct sampler *sampler, uint64_t now_ns)
{
    if (sampler->findings == NULL &&
        (sampler->findings = calloc(1, sizeof(struct findings))) == NULL)
        return false;

    struct findings *const findings = sampler->findings;
    if (findings->lent_serial != 0 && now_ns < findings->lent_ns + LOAN_NS)
        return false;
    if (findings->survey == NULL && (findings->survey = calloc(1, sizeof(struct survey))) == NULL)
        return false;

    struct survey *const survey = findings->survey;
    if (survey->experiment == NULL && findings->spares != NULL) {
        survey->experiment = findings->spares;
        findings->spares = findings->spares->next;
    } else if (survey->experiment == NULL && findings->waiting_count < EXPERIMENTS_MAX) {
        survey->experiment = malloc(sizeof *survey->experiment);
    }
    return survey->experiment != NULL;
}

static void lend_plan(struct sampler *sampler, struct plan *plan, const struct sampled_frame *frame,
                      uint32_t cuts)
{
    struct findings *const findings = sampler->findings;

    /* The last plan never came back, and so neither does its census. */
    if (findings->lent_serial != 0) {
        memset(&findings->search, 0, sizeof findings->search);
        findings->lent_serial = 0;
    }
    keep_rounds(sampler, frame);
    if (!choose_parts(sampler, cuts))
        return;
    findings->plans++;
    findings->lent_ns = frame->end_ns;
    findings->lent_serial = findings->survey->experiment->serial = ++experiments_made;
    findings->survey->ranked_calls = link_settings()->calls;
    *plan = (struct plan){findings->survey, .isolated = frame->method == WIRE_METHOD_ISOLATED};
    findings->survey = NULL;
    plan_restart(plan);
}

/* The part's cost without the floor of its spans, or NS_UNKNOWN. */
static uint64_t cost_of(const struct sampler *sampler, const struct part *part)
{
    const uint64_t floor_ns = part->spans * sampler->overhead.floor_ns;

    if (part->kind == PART_SCATTERED)
        return part->calls > 0 ? part->cost.summed_ns : NS_UNKNOWN;
    if (part->missed || part->spans == 0 || 2 * part->calls < part->expected_calls)
        return NS_UNKNOWN;
    /* What is lost in the floor's noise is still not nothing. */
    return max_u64(part->own_ns - min_u64(part->own_ns, floor_ns),
                   max_u64(part->least_ns, part->own_ns / 16));
}

static void conclude(struct sampler *sampler, struct experiment *experiment, bool measured)
{
    struct findings *const findings = sampler->findings;

    for (uint32_t i = experiment->count; i-- > 0;) {
        struct part *const part = &experiment->parts[i];
        const uint64_t cost_ns = measured ? cost_of(sampler, part) : NS_UNKNOWN;

        if (part->kind == PART_FLOOR && cost_ns != NS_UNKNOWN)
            overhead_learn_floor(&sampler->overhead, part->own_ns);
        if (part->segment != 0 && !search_learn(&findings->search, part->segment, cost_ns))
            continue;
        /* Work takes time: a driver that says 0 has measured nothing. */
        if (part->reported && cost_ns != NS_UNKNOWN && cost_ns != 0) {
            part->cost.gpu_ns = cost_ns;
            part->cost.calls = part->kind == PART_CALL ? 0 : part->calls;
            part->cost.estimated_ns = part->kind == PART_SCATTERED ? cost_ns : 0;
            send_cost(sampler, &part->cost, experiment->frame);
        }
    }
    experiment->next = findings->spares;
    findings->spares = experiment;
}

/* A round can take long, and the monitor would rank these calls until one had passed. */
static void send_departures(const struct sampler *sampler, uint64_t frame)
{
    const struct search *const search = &sampler->findings->search;

    for (uint32_t i = search->present; i < search->count; i++) {
        const struct segment *const segment = &search->segments[i];

        if (segment->length == 1 && segment->absences == ABSENCES_MAX)
            send_cost(sampler, &(struct wire_cost){.key = segment->anchor, .gone = 1}, frame);
    }
}

static void take_back(struct sampler *sampler, struct plan *plan, const struct sampled_frame *frame)
{
    struct findings *const findings = sampler->findings;
    struct survey *const survey = plan->survey;
    struct experiment *const experiment = survey->experiment;
    const bool whole = !survey->broken && !identities_overflowed(&survey->identities);
    struct experiment **last = &findings->waiting;

    overhead_charge_frame(&sampler->overhead, plan, frame->cut_guess_ns);
    probe_debug("frame %" PRIu64 " was sampled, with %u cuts", frame->index, plan->cuts);
    experiment->frame = frame->index;
    experiment->cuts = plan->cuts;
    findings->cuts_since_recall += plan->cuts;
    experiment->next = NULL;
    survey->experiment = NULL;
    findings->survey = survey;
    findings->lent_serial = 0;
    *plan = (struct plan){0};

    if (!whole || !frame->measured)
        survey->census.count = 0;
    search_relocate(&findings->search, &survey->census, scratch);
    if (survey->census.count == 0) {
        conclude(sampler, experiment, false);
        return;
    }
    send_departures(sampler, frame->index);
    while (*last != NULL)
        last = &(*last)->next;
    *last = experiment;
    findings->waiting_count++;
}

void sampler_next_frame(struct sampler *sampler, struct plan *plan,
                        const struct sampled_frame *frame)
{
    if (frame->method != sampler->method) {
        sampler->method = frame->method;
        send_state(sampler);
    }
    if (plan_is_active(plan) && (sampler->findings == NULL || sampler->findings->lent_serial !=
                                                                  plan->survey->experiment->serial))
        plan_discard(plan);

    const bool returns = plan_is_active(plan) && !plan->held;
    const bool wanted = frame->ready && (frame->method == WIRE_METHOD_INLINE ||
                                         frame->method == WIRE_METHOD_ISOLATED);
    const uint32_t cuts = wanted
                              ? overhead_grant(&sampler->overhead, frame->interval_ns,
                                               link_settings()->overhead_ppm, frame->cut_guess_ns)
                              : 0;
    if (!returns && (cuts == 0 || plan_is_active(plan)))
        return;

    const uint64_t start_ns = clock_now_ns();
    if (returns)
        take_back(sampler, plan, frame);
    else if (equip(sampler, frame->end_ns))
        lend_plan(sampler, plan, frame, cuts);
    overhead_charge(&sampler->overhead, clock_now_ns() - start_ns);
}

void sampler_take_span(struct sampler *sampler, const struct span_outcome *span)
{
    struct experiment *const oldest = sampler->findings != NULL ? sampler->findings->waiting : NULL;
    struct part *const part = oldest != NULL ? experiment_part(oldest, span->part) : NULL;

    if (part == NULL)
        return;
    part->spans++;
    part->missed |= span->own_ns == NS_UNKNOWN;
    part->own_ns += span->own_ns;
    part->least_ns += span->inside_ns;
}

/* The frame's GPU time as it would have been without the experiment. */
static uint64_t without_cuts(struct overhead *overhead, const struct experiment *experiment,
                             uint64_t gpu_ns, uint64_t plain_ns)
{
    const struct part *const last = &experiment->parts[experiment->count - 1];
    const uint32_t empty = last->kind == PART_FLOOR ? last->spans : 0;
    const uint32_t cuts = experiment->cuts - (uint32_t)min_u64(empty, experiment->cuts);
    const uint64_t drawing_ns = gpu_ns - min_u64(gpu_ns, empty * overhead->floor_ns);

    if (plain_ns != 0 && cuts > 0)
        overhead_learn_excess(overhead, drawing_ns, plain_ns, cuts);

    /* However the floor has varied, the frame would have had one of its spans. */
    const uint64_t rest_ns = max_u64(drawing_ns - min_u64(drawing_ns, cuts * overhead->gpu_ns),
                                     gpu_ns / (experiment->cuts + 1));
    if (plain_ns != 0)
        overhead_charge_hidden(overhead, rest_ns, plain_ns);
    return rest_ns;
}

uint64_t sampler_end_frame(struct sampler *sampler, uint64_t index, uint64_t gpu_ns)
{
    struct findings *const findings = sampler->findings;

    if (findings == NULL)
        return gpu_ns;

    struct experiment *const experiment = findings->waiting;
    const uint64_t plain_ns = findings->plain_gpu_ns;
    const bool sampled = experiment != NULL && experiment->frame <= index;

    findings->plain_gpu_ns = sampled || gpu_ns == NS_UNKNOWN ? 0 : gpu_ns;
    if (!sampled)
        return gpu_ns;
    findings->waiting = experiment->next;
    findings->waiting_count--;
    conclude(sampler, experiment, true);
    if (gpu_ns == NS_UNKNOWN || experiment->cuts == 0 || experiment->count == 0)
        return gpu_ns;
    return without_cuts(&sampler->overhead, experiment, gpu_ns, plain_ns);
}

static void free_experiments(struct experiment *experiment)
{
    while (experiment != NULL) {
        struct experiment *const next = experiment->next;

        free(experiment);
        experiment = next;
    }
}

void sampler_free(struct sampler *sampler)
{
    if (sampler->findings != NULL) {
        free_experiments(sampler->findings->waiting);
        free_experiments(sampler->findings->spares);
        survey_free(sampler->findings->survey);
    }
    free(sampler->findings);
    *sampler = (struct sampler){0};
}
