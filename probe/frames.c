#include "probe/frames.h"

#include "ipc/clock.h"
#include "probe/display/display.h"
#include "probe/link.h"
#include "probe/lock.h"
#include "probe/texts.h"

#include <pthread.h>
#include <stdlib.h>

/* X windows are destroyed without a word to GLX, so the longest unused one makes room. */
#define SURFACES_MAX 256

struct surface {
    struct surface *next; /* most recently used first */
    struct surface_key key;
    bool presented;
    struct work parked;           /* left by threads that went on to draw elsewhere */
    const struct lane *parked_by; /* the last of them; only compared */
    struct plan parked_plan;

    /* The stream, which starts afresh with each connection. */
    uint32_t link_serial;
    uint32_t stream;
    uint32_t device_serial;
    bool announced;
    enum wire_boundary boundary;
    bool tentative;
    uint64_t frames;
    uint64_t last_end_ns;
    struct span_queue queue;
    struct sampler sampler;
};

static struct surface *surfaces;
static unsigned surface_count;
static _Atomic bool offscreen_work_parked;
static uint32_t streams_started;
static bool exiting;
static pthread_key_t thread_exit_key;
static bool thread_exit_key_made;

static bool same_surface(struct surface_key a, struct surface_key b)
{
    return a.handle == b.handle && a.display == b.display;
}

static void move_work(struct work *to, struct work *from)
{
    to->draws += from->draws;
    to->others += from->others;
    to->span_count += from->span_count;
    to->unmeasured |= from->unmeasured;
    span_list_move(&to->spans, &from->spans);
    *from = (struct work){0};
}

static bool is_streaming(const struct surface *surface)
{
    return surface->announced && surface->link_serial == link_serial();
}

static void report_gpu_times(struct surface *surface, uint64_t now_ns)
{
    struct span_outcome span;

    while (span_queue_next(&surface->queue, now_ns, &span)) {
        if (span.part != NO_PART)
            sampler_take_span(&surface->sampler, &span);
        if (span.ends_frame) {
            const struct wire_gpu gpu = {
                .header = WIRE_HEADER(WIRE_GPU, gpu, surface->stream),
                .index = span.index,
                .gpu_ns = sampler_end_frame(&surface->sampler, span.index, span.frame_ns),
            };

            link_put(&gpu.header);
        }
    }
}

/* The surface's next frame will start another. */
static void end_stream(struct surface *surface, bool withdrawn)
{
    if (is_streaming(surface)) {
        const struct wire_end end = {WIRE_HEADER(WIRE_END, end, surface->stream),
                                     .frames = surface->frames, .withdrawn = withdrawn};

        report_gpu_times(surface, 0);
        link_put(&end.header);
    }
    span_list_discard(&surface->queue.waiting);
    sampler_free(&surface->sampler);
    surface->link_serial = 0;
    surface->announced = false;
}

static void remove_surface(struct surface **place)
{
    struct surface *const surface = *place;

    end_stream(surface, false);
    span_list_discard(&surface->parked.spans);
    plan_discard(&surface->parked_plan);
    *place = surface->next;
    surface_count--;
    free(surface);
}

/* Finds a surface or makes it, and moves it to the front. Returns NULL if memory ran out. */
static struct surface *use_surface(struct surface_key key)
{
    struct surface **place = &surfaces;
    struct surface **last = place;

    for (; *place != NULL && !same_surface((*place)->key, key); place = &(*place)->next)
        last = place;

    struct surface *surface = *place;
    if (surface != NULL) {
        *place = surface->next;
    } else {
        if (surface_count == SURFACES_MAX && *last != NULL)
            remove_surface(last);
        surface = calloc(1, sizeof *surface);
        if (surface == NULL)
            return NULL;
        surface->key = key;
        surface_count++;
    }
    surface->next = surfaces;
    surfaces = surface;
    return surface;
}

static struct surface *find_surface(struct surface_key key)
{
    struct surface *surface = surfaces;

    while (surface != NULL && !same_surface(surface->key, key))
        surface = surface->next;
    return surface;
}

static void on_thread_exit(void *data)
{
    struct lane *const lane = data;

    probe_lock();
    span_list_discard(&lane->work.spans);
    plan_discard(&lane->plan);
    probe_unlock();
}

static void arrange_thread_exit(struct lane *lane)
{
    if (!thread_exit_key_made)
        thread_exit_key_made = pthread_key_create(&thread_exit_key, on_thread_exit) == 0;
    if (thread_exit_key_made)
        pthread_setspecific(thread_exit_key, lane);
    lane->known = true;
}

static void park_plan(struct lane *lane)
{
    struct surface *const owner = plan_is_active(&lane->plan) ? find_surface(lane->planned) : NULL;

    if (owner != NULL && !plan_is_active(&owner->parked_plan)) {
        owner->parked_plan = lane->plan;
        lane->plan = (struct plan){0};
    }
    plan_discard(&lane->plan);
}

/* Hands the thread the plan of `surface`, and the one it held back to that plan's surface. */
static void take_plan(struct lane *lane, struct surface *surface)
{
    if (same_surface(lane->planned, surface->key) && !plan_is_active(&surface->parked_plan))
        return;
    park_plan(lane);
    lane->plan = surface->parked_plan;
    lane->planned = surface->key;
    surface->parked_plan = (struct plan){0};
}

static void park_work(struct lane *lane)
{
    struct surface *const left = find_surface(lane->bound);

    if (left != NULL) {
        move_work(&left->parked, &lane->work);
        left->parked_by = lane;
        if (!left->presented)
            offscreen_work_parked = true;
    } else if (lane->bound.handle != 0) {
        /* The surface was destroyed, and this work will be in no frame. */
        span_list_discard(&lane->work.spans);
        lane->work = (struct work){0};
    }
}

void frames_bind(struct lane *lane, struct surface_key key)
{
    probe_lock();
    if (!lane->known)
        arrange_thread_exit(lane);
    if (!same_surface(lane->bound, key))
        park_work(lane);
    lane->bound = key;

    struct surface *const surface = key.handle != 0 ? use_surface(key) : NULL;
    if (surface != NULL)
        move_work(&lane->work, &surface->parked);

    struct surface *const planned =
        surface != NULL && surface->presented ? surface : find_surface(lane->planned);
    if (planned != NULL)
        take_plan(lane, planned);
    probe_unlock();
}

void frames_release(struct lane *lane)
{
    probe_lock();
    if (lane->bound.handle != 0)
        park_work(lane);
    lane->bound = (struct surface_key){0};
    park_plan(lane);
    probe_unlock();
}

static void adopt_offscreen_work(struct work *frame, const struct lane *lane)
{
    offscreen_work_parked = false;
    for (struct surface *surface = surfaces; surface != NULL; surface = surface->next) {
        if (surface->presented || surface->parked_by == NULL)
            continue;
        if (surface->parked_by == lane) {
            move_work(frame, &surface->parked);
            surface->parked_by = NULL;
        } else {
            offscreen_work_parked = true;
        }
    }
}

static struct work gather_work(struct lane *lane, struct surface *surface)
{
    struct work frame = {0};

    /* Before a first present, what looks off-screen may be a second window. */
    if (offscreen_work_parked && surface->presented)
        adopt_offscreen_work(&frame, lane);
    move_work(&frame, &surface->parked);
    if (lane->bound.handle == 0 || same_surface(lane->bound, surface->key))
        move_work(&frame, &lane->work);
    surface->presented = true;
    return frame;
}

static void start_stream(struct surface *surface, const struct frame_end *end)
{
    end_stream(surface, false);
    surface->queue = (struct span_queue){0};
    surface->link_serial = link_serial();
    surface->stream = surface->sampler.stream = ++streams_started;
    surface->boundary = end->boundary;
    surface->tentative = end->tentative;
    surface->frames = 0;
}

static void announce(struct surface *surface, const struct device *device)
{
    struct wire_stream description = device->description;

    description.header = WIRE_HEADER(WIRE_STREAM, stream, surface->stream);
    description.frame_end = (uint16_t)surface->boundary;
    description.tentative = surface->tentative;
    if (link_put(&description.header)) {
        surface->announced = true;
        surface->device_serial = device->serial;
    }
}

/* Returns whether the frame's spans are now in the queue. */
static bool send_frame(struct surface *surface, struct work *work, struct stalls *stalls,
                       const struct frame_end *end)
{
    /* Two threads that present one surface at once can get here out of order. */
    const uint64_t previous_ns = surface->frames > 0 ? surface->last_end_ns : 0;
    const uint64_t from_ns = max_u64(end->begin_ns, previous_ns);
    const uint64_t to_ns = max_u64(end->end_ns, from_ns);
    const struct wire_frame frame = {
        .header = WIRE_HEADER(WIRE_FRAME, frame, surface->stream),
        .index = surface->frames,
        .end_ns = to_ns,
        .interval_ns = surface->frames > 0 ? to_ns - previous_ns : NS_UNKNOWN,
        .present_ns = to_ns - from_ns,
        .busy_ns =
            stalls->busy_ns != 0 ? min_u64(stalls->busy_ns, from_ns - previous_ns) : NS_UNKNOWN,
        .draws = work->draws,
        .gpu_follows = work->spans.first != NULL && !work->unmeasured,
    };

    surface->frames++;
    surface->last_end_ns = to_ns;
    stalls_send(stalls, &frame);
    if (surface->announced)
        display_report(surface->key, surface->stream, frame.index);
    if (!surface->announced || !link_put(&frame.header) || !frame.gpu_follows)
        return false;
    span_queue_add(&surface->queue, &work->spans, frame.index, to_ns);
    return true;
}

static enum wire_method method_for(const struct device *device)
{
    const struct wire_settings *const settings = link_settings();

    if (settings->overhead_ppm == 0 || device->serial == 0)
        return settings->method == WIRE_METHOD_OFF ? WIRE_METHOD_OFF : WIRE_METHOD_AUTO;
    if (device->description.timer == WIRE_TIMER_NONE ||
        (device->defers && settings->method == WIRE_METHOD_INLINE))
        return WIRE_METHOD_UNSUPPORTED;
    return device->defers || (settings->method == WIRE_METHOD_ISOLATED && !device->only_inline)
               ? WIRE_METHOD_ISOLATED
               : WIRE_METHOD_INLINE;
}

static void stream_frame(struct lane *lane, struct surface *surface, const struct device *device,
                         struct work *work, const struct frame_end *end)
{
    if (surface->link_serial != link_serial() || surface->boundary != end->boundary)
        start_stream(surface, end);
    if (!surface->announced || (device->serial != surface->device_serial && device->serial != 0))
        announce(surface, device);

    const uint64_t previous_ns = surface->frames > 0 ? surface->last_end_ns : end->end_ns;
    const bool measured = send_frame(surface, work, &lane->stalls, end);
    const struct sampled_frame frame = {
        .index = surface->frames - 1,
        .end_ns = surface->last_end_ns,
        .interval_ns = surface->last_end_ns - previous_ns,
        .measured = measured,
        .method = method_for(device),
        .ready = !device->unready,
        .cut_guess_ns = device->cut_guess_ns,
    };

    take_plan(lane, surface);
    sampler_next_frame(&surface->sampler, &lane->plan, &frame);
    report_gpu_times(surface, frame.end_ns);
    texts_send_more();
    if (exiting)
        link_send();
    else
        link_send_when_due(end->end_ns);
}

void frames_end(struct lane *lane, const struct device *device, const struct frame_end *end)
{
    lane->presents++;

    /* With no monitor, the usual frame needs only forgetting, and that needs no lock. */
    if (link_serial() == 0 && lane->work.spans.first == NULL &&
        same_surface(lane->bound, end->surface) && !offscreen_work_parked) {
        lane->work = (struct work){0};
        return;
    }
    probe_lock();

    struct surface *const surface = use_surface(end->surface);
    if (surface != NULL) {
        struct work work = gather_work(lane, surface);

        if (link_serial() != 0)
            stream_frame(lane, surface, device, &work, end);
        span_list_discard(&work.spans);
    }
    probe_unlock();
}

void frames_report(struct surface_key key)
{
    probe_lock();

    struct surface *const surface = find_surface(key);
    if (surface != NULL && is_streaming(surface))
        report_gpu_times(surface, 0);
    probe_unlock();
}

void frames_withdraw(void)
{
    probe_lock();
    for (struct surface *surface = surfaces; surface != NULL; surface = surface->next) {
        if (surface->tentative) {
            end_stream(surface, true);
            surface->tentative = surface->presented = false;
        }
    }
    probe_unlock();
}

void frames_destroy(struct surface_key key)
{
    probe_lock();
    for (struct surface **place = &surfaces; *place != NULL;) {
        const struct surface_key other = (*place)->key;

        if (other.display == key.display && (key.handle == 0 || other.handle == key.handle))
            remove_surface(place);
        else
            place = &(*place)->next;
    }
    display_forget(key);
    link_send();
    probe_unlock();
}

/*
 * Sends the last batch, after the probe's other destructors. Frames from later exit handlers start
 * new streams, and are not batched.
 */
__attribute__((destructor(101))) static void on_exit_of_process(void)
{
    if (!link_is_own() || !probe_lock_briefly())
        return;
    for (struct surface *surface = surfaces; surface != NULL; surface = surface->next)
        end_stream(surface, false);
    exiting = true;
    link_send_last();
    probe_unlock();
}
