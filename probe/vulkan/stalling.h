/*
 * Times the calls that can hold a frame up. Only those of the thread that ends the frame count:
 * other threads compile and wait all the time without delaying it.
 */
#pragma once

#include "probe/stalls.h"
#include "probe/vulkan/functions.h"

extern _Thread_local struct stalls thread_stalls __attribute__((tls_model("initial-exec")));

/* Calls the driver's function, and has its result. */
#define STALLING(kind, device, name, ...)                                                          \
    __extension__({                                                                                \
        const uint64_t since_ns = stall_clock_ns(&thread_stalls, WIRE_STALL_##kind);               \
        const VkResult outcome = NEXT(device, name)(__VA_ARGS__);                                  \
        stall_end(&thread_stalls, WIRE_STALL_##kind, "vk" #name, since_ns);                        \
        outcome;                                                                                   \
    })

/* The thread has submitted work of these kinds. A wait for uploads alone is an upload's time. */
void stalling_note_submission(uint32_t kinds, VkFence fence);

/* The thread has ended a frame, in a call that lasted from `begin_ns` to `end_ns`. */
void stalling_next_frame(uint64_t begin_ns, uint64_t end_ns);
