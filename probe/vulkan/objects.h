/*
 * What the layer knows of the program's objects, by handle. These functions take a lock of their
 * own, and may be called with any other held.
 */
#pragma once

#include "ipc/wire.h"

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

struct object_key {
    const void *owner; /* our record of its device or instance */
    VkObjectType type;
    uint64_t handle;
};

/* A handle that is not dispatchable is a pointer or a 64-bit integer, by architecture. */
#define OBJECT(owner, type, handle)                                                                \
    ((struct object_key){(owner), VK_OBJECT_TYPE_##type, (uint64_t)(handle)})

/* Command buffers are told apart by their handles alone. */
#define COMMAND_BUFFER_OBJECT(handle) OBJECT(NULL, COMMAND_BUFFER, (uintptr_t)(handle))

/* The loader gives the objects of one instance or device the same first word. */
#define FAMILY_OF(type, handle) OBJECT(NULL, type, *(const uintptr_t *)(handle))

/* Sets the number that goes with an object. Fails if memory ran out. */
bool objects_set(struct object_key key, uint64_t value);

void objects_set_name(struct object_key key, const char *name);

/* The object's number, or 0. */
uint64_t objects_get(struct object_key key);

/* Copies the object's name if it has one, and says whether it did. */
bool objects_get_name(struct object_key key, char name[WIRE_NAME_SIZE]);

/* Forgets an object, and returns its number. */
uint64_t objects_take(struct object_key key);

/* Forgets all of an owner's objects, after passing each to `release`. */
void objects_take_all(const void *owner, void (*release)(VkObjectType type, uint64_t value));

/* For objects whose number is the address of our record of them. */
static inline void *object_record(uint64_t value)
{
    return (void *)(uintptr_t)value;
}
