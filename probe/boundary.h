/*
 * What ends a frame. Usually it is the swap, but VR, front-buffer and off-screen programs have
 * none. An API layer offers every call that could end one. Until it is known which kind does, their
 * times are noted, so that the frames can be sent afterwards. These functions take the probe lock.
 */
#pragma once

#include "probe/frames.h"

#define BOUNDARY_BIT(boundary) (UINT32_C(1) << (boundary))

/* A bit for each kind, other than the swap, that is worth offering now. Needs no lock. */
uint32_t boundary_wanted(void);

/* Whether a call of this kind, made now, would end a frame. Needs no lock. */
bool boundary_ends_frame(const struct lane *lane, enum wire_boundary boundary);

/* The thread presented a surface in a call that lasted from `begin_ns` to `end_ns`. */
void boundary_present(struct lane *lane, struct surface_key surface, const struct device *device,
                      uint64_t begin_ns, uint64_t end_ns);

/* The same for any other kind. If it ends a frame, no span may be open. */
void boundary_offer(struct lane *lane, enum wire_boundary boundary, const struct device *device,
                    uint64_t begin_ns, uint64_t end_ns);
