/* Numbers the functions of a device that the layer deals with, and declares its hooks for them. */
#pragma once

#include <vulkan/vulkan_core.h>

enum function {
#define HOOK(name) FUNCTION_##name,
#define USE(name) FUNCTION_##name,
#include "probe/vulkan/functions.def"
#undef HOOK
#undef USE
#define COMMAND(name, ...) FUNCTION_Cmd##name,
#include "probe/vulkan/command-list.h"
    FUNCTION_LIMIT,
};

/* Calls the function of the next layer, or of the driver. */
#define NEXT(device, name, ...) ((PFN_vk##name)(device)->next[FUNCTION_##name])(__VA_ARGS__)

/* With these types, the compiler checks each hook against the Khronos headers. */
#define DECLARE_HOOK(name) __typeof__(*(PFN_vk##name)0) hook_##name;
#define HOOK(name) DECLARE_HOOK(name)
#define USE(name)
#include "probe/vulkan/functions.def"
#undef HOOK
#undef USE
#define COMMAND(name, ...) DECLARE_HOOK(Cmd##name)
#include "probe/vulkan/command-list.h"

/* The structure of this type in a pNext chain, or NULL. */
static inline const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;

    while (link != NULL && link->sType != type)
        link = link->pNext;
    return link;
}
