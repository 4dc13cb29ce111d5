/*
 * Times the calls that can hold a frame up. Those of the thread that ends the frame count, and
 * compiling on a thread that records draws. Others compile and wait without delaying any frame.
 */
#pragma once

#include "probe/stalls.h"
#include "probe/vulkan/functions.h"

struct vk_device;

extern _Thread_local struct stalls thread_stalls __attribute__((tls_model("initial-exec")));

/* Calls the driver's function, and has its result. */
#define STALLING(kind, device, name, ...)                                                          \
    __extension__({                                                                                \
        const uint64_t since_ns = stall_clock_ns(&thread_stalls, WIRE_STALL_##kind);               \
        const VkResult outcome = NEXT(device, name, __VA_ARGS__);                                  \
        stall_end(&thread_stalls, WIRE_STALL_##kind, "vk" #name, since_ns);                        \
        outcome;                                                                                   \
    })

/* The thread has submitted work of these kinds. A wait for uploads alone is an upload's time. */
void stalling_note_submission(uint32_t kinds, VkFence fence);

/* The thread has recorded a buffer with draws in it. */
void stalling_note_drawing(struct vk_device *device);

/* The thread has acquired an image. A wait for this fence is a wait for the display. */
void stalling_note_acquisition(VkFence fence);

/*
 * The thread is about to end a frame, so `thread_stalls` is completed. Returns how long it has
 * waited for the display since the last one, other than in acquiring an image.
 */
uint64_t stalling_end_frame(struct vk_device *device, uint64_t now_ns);

/* The thread has ended a frame, in a call that lasted from `begin_ns` to `end_ns`. */
void stalling_next_frame(uint64_t begin_ns, uint64_t end_ns);
