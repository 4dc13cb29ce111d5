#include "probe/vulkan/opaque.h"

#include "probe/vulkan/recording.h"

/*
 * Commands return nothing, and take only integers, pointers and floats. On these architectures the
 * caller clears the stack, so passing on every argument register, and more words of the stack than
 * any command has, passes on any command. The longest, vkCmdTraceRaysNV, has 15 parameters.
 */
#define FOUR(type, a) type a##0, type a##1, type a##2, type a##3
#define EIGHT(type, a) FOUR(type, a##0), FOUR(type, a##1)
#define SIXTEEN(type, a) EIGHT(type, a##0), EIGHT(type, a##1)
#if defined(__i386__)
#define ANYTHING(word, real) SIXTEEN(word, a), SIXTEEN(word, b)
#else
#define ANYTHING(word, real) SIXTEEN(word, a), EIGHT(real, b)
#endif

typedef void any_command(VkCommandBuffer buffer, ANYTHING(uintptr_t, double));

static _Thread_local unsigned called_slot __attribute__((tls_model("initial-exec")));

__attribute__((noinline)) static void pass_on(VkCommandBuffer buffer, ANYTHING(uintptr_t, double))
{
    struct recording *const recording = recording_of(buffer);
    any_command *const command = (any_command *)recording->device->opaque[called_slot];

    command(buffer, ANYTHING(, ));
    /* With this last, the call is no jump, which would write to the caller's part of the stack. */
    recording->journal.whole = false;
}

/* The slots are numbered in octal, with three digits. */
#define EIGHT_SLOTS(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define HALF_OF_64(F, n, a, b, c, d)                                                               \
    EIGHT_SLOTS(F, n##a) EIGHT_SLOTS(F, n##b) EIGHT_SLOTS(F, n##c) EIGHT_SLOTS(F, n##d)
#define ALL_OF_64(F, n) HALF_OF_64(F, n, 0, 1, 2, 3) HALF_OF_64(F, n, 4, 5, 6, 7)
#define EACH_SLOT(F) ALL_OF_64(F, 00) ALL_OF_64(F, 01) ALL_OF_64(F, 02) ALL_OF_64(F, 03)

#define STUB(slot)                                                                                 \
    static void stub_##slot(VkCommandBuffer buffer, ANYTHING(uintptr_t, double))                   \
    {                                                                                              \
        called_slot = slot;                                                                        \
        pass_on(buffer, ANYTHING(, ));                                                             \
    }
EACH_SLOT(STUB)

/* A switch, unlike a table of addresses, gives the dynamic loader nothing to relocate. */
static PFN_vkVoidFunction stub_of(unsigned slot)
{
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        return (PFN_vkVoidFunction)stub_##n;
    switch (slot) {
        EACH_SLOT(CASE)
    default:
        return NULL;
    }
}

PFN_vkVoidFunction opaque_wrap(struct vk_device *device, PFN_vkVoidFunction command)
{
    unsigned slot = 0;

    device_lock(device);
    while (slot < OPAQUE_COMMANDS_MAX && device->opaque[slot] != NULL &&
           device->opaque[slot] != command)
        slot++;
    if (slot == OPAQUE_COMMANDS_MAX)
        device->misses_commands = true;
    else if (device->opaque[slot] == NULL)
        device->opaque[slot] = command;
    device_unlock(device);
    return slot < OPAQUE_COMMANDS_MAX ? stub_of(slot) : command;
}
