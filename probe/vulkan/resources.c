/* Notes what the rankings need of shaders, pipelines and render passes, and their names. */
#include "ipc/hash.h"
#include "probe/lock.h"
#include "probe/texts.h"
#include "probe/vulkan/passes.h"
#include "probe/vulkan/spirv.h"
#include "probe/vulkan/stalling.h"

/* More stages than this are ray tracing's, and add to the hash but not to the text. */
#define TEXTS_MAX 8

VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result =
        STALLING(COMPILE, device, CreateShaderModule, handle, info, allocator, made);

    if (result == VK_SUCCESS)
        objects_set(OBJECT(device, SHADER_MODULE, *made), spirv_keep(info->pCode, info->codeSize));
    return result;
}

static uint64_t hash_module(const struct vk_device *device,
                            const VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *const code =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);

#ifdef VK_EXT_shader_module_identifier
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *const cached = chain_find(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (cached != NULL && cached->identifierSize != 0)
        return texts_hash(cached->pIdentifier, cached->identifierSize, 0);
#endif
    return code != NULL ? spirv_keep(code->pCode, code->codeSize)
                        : objects_get(OBJECT(device, SHADER_MODULE, stage->module));
}

/* The entry point and the specialization constants choose among the programs in a module. */
static uint64_t hash_stage(const VkPipelineShaderStageCreateInfo *stage, uint64_t module)
{
    const VkSpecializationInfo *const constants = stage->pSpecializationInfo;
    uint64_t hash = hash_mix(hash_mix(hash_text(stage->pName), stage->stage), module);

    for (uint32_t i = 0; constants != NULL && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *const entry = &constants->pMapEntries[i];

        hash = texts_hash((const char *)constants->pData + entry->offset, entry->size,
                          hash_mix(hash, entry->constantID));
    }
    return hash;
}

static void name_pipeline(struct object_key pipeline, const char *name)
{
    const uint64_t hash = objects_get(pipeline);

    objects_set_name(pipeline, name);
    probe_lock();
    texts_set_label(hash, name);
    probe_unlock();
}

/*
 * A pipeline's hash is a sum, so it is the same whether or not it was linked from libraries. Until
 * it is given a name, it has that of its last named module.
 */
static void add_pipeline(const struct vk_device *device, VkPipeline pipeline,
                         const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count,
                         const VkPipelineLibraryCreateInfoKHR *libraries)
{
    const uint32_t library_count = libraries != NULL ? libraries->libraryCount : 0;
    char name[WIRE_NAME_SIZE] = "";
    uint64_t texts[TEXTS_MAX];
    size_t text_count = 0;
    uint64_t hash = 0;

    if (pipeline == VK_NULL_HANDLE)
        return;
    for (uint32_t i = 0; i < stage_count + library_count; i++) {
        uint64_t text;

        if (i < stage_count) {
            text = hash_module(device, &stages[i]);
            hash += hash_stage(&stages[i], text);
            objects_get_name(OBJECT(device, SHADER_MODULE, stages[i].module), name);
        } else {
            text = objects_get(OBJECT(device, PIPELINE, libraries->pLibraries[i - stage_count]));
            hash += text;
        }
        if (text != 0 && text_count < TEXTS_MAX)
            texts[text_count++] = text;
    }
    probe_lock();
    if (hash != 0)
        texts_join(hash, texts, text_count);
    probe_unlock();
    objects_set(OBJECT(device, PIPELINE, pipeline), hash);
    if (name[0] != '\0')
        name_pipeline(OBJECT(device, PIPELINE, pipeline), name);
}

/* Otherwise pStages is ignored, and may point anywhere. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info,
                       const VkPipelineLibraryCreateInfoKHR *libraries)
{
#ifdef VK_EXT_graphics_pipeline_library
    const VkGraphicsPipelineLibraryCreateInfoEXT *const subset =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (subset != NULL)
        return (subset->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)) != 0;
#endif
    return (info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0 &&
           (libraries == NULL || libraries->libraryCount == 0);
}

/* Whatever the result, each pipeline is made or null. */
VkResult hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                      const VkGraphicsPipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = STALLING(COMPILE, device, CreateGraphicsPipelines, handle, cache, count,
                                     infos, allocator, made);

    for (uint32_t i = 0; i < count; i++) {
        const VkPipelineLibraryCreateInfoKHR *const libraries =
            chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);

        add_pipeline(device, made[i], infos[i].pStages,
                     has_stages(&infos[i], libraries) ? infos[i].stageCount : 0, libraries);
    }
    return result;
}

VkResult hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                     const VkComputePipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = STALLING(COMPILE, device, CreateComputePipelines, handle, cache, count,
                                     infos, allocator, made);

    for (uint32_t i = 0; i < count; i++)
        add_pipeline(device, made[i], &infos[i].stage, 1, NULL);
    return result;
}

VkResult hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                           VkPipelineCache cache, uint32_t count,
                                           const VkRayTracingPipelineCreateInfoKHR *infos,
                                           const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = STALLING(COMPILE, device, CreateRayTracingPipelinesKHR, handle,
                                     operation, cache, count, infos, allocator, made);

    /* A deferred operation writes the handles later. */
    for (uint32_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < count; i++)
        add_pipeline(device, made[i], infos[i].pStages, infos[i].stageCount, infos[i].pLibraryInfo);
    return result;
}

VkResult hook_CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPipelineLayout *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = NEXT(device, CreatePipelineLayout, handle, info, allocator, made);

    if (result == VK_SUCCESS)
        objects_set(OBJECT(device, PIPELINE_LAYOUT, *made), ++device->layouts_made);
    return result;
}

VkResult hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = NEXT(device, CreateRenderPass, handle, info, allocator, made);
    const VkRenderPassMultiviewCreateInfo *const multiview =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    uint64_t views = 0;

    for (uint32_t i = 0; multiview != NULL && i < multiview->subpassCount; i++)
        views = passes_count_views(views, i, multiview->pViewMasks[i]);
    if (result == VK_SUCCESS)
        objects_set(OBJECT(device, RENDER_PASS, *made), views);
    return result;
}

static VkResult create_pass_2(enum function function, VkDevice handle,
                              const VkRenderPassCreateInfo2 *info,
                              const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result =
        ((PFN_vkCreateRenderPass2)device->next[function])(handle, info, allocator, made);
    uint64_t views = 0;

    for (uint32_t i = 0; i < info->subpassCount; i++)
        views = passes_count_views(views, i, info->pSubpasses[i].viewMask);
    if (result == VK_SUCCESS)
        objects_set(OBJECT(device, RENDER_PASS, *made), views);
    return result;
}

VkResult hook_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    return create_pass_2(FUNCTION_CreateRenderPass2, handle, info, allocator, made);
}

VkResult hook_CreateRenderPass2KHR(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                   const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    return create_pass_2(FUNCTION_CreateRenderPass2KHR, handle, info, allocator, made);
}

/* An object is forgotten first, because another thread may get its handle at once. */
#define FORGET(Type, TYPE)                                                                         \
    void hook_Destroy##Type(VkDevice handle, Vk##Type gone,                                        \
                            const VkAllocationCallbacks *allocator)                                \
    {                                                                                              \
        struct vk_device *const device = device_of(handle);                                        \
                                                                                                   \
        objects_take(OBJECT(device, TYPE, gone));                                                  \
        NEXT(device, Destroy##Type, handle, gone, allocator);                                      \
    }
FORGET(Framebuffer, FRAMEBUFFER)
FORGET(ImageView, IMAGE_VIEW)
FORGET(Pipeline, PIPELINE)
FORGET(PipelineLayout, PIPELINE_LAYOUT)
FORGET(RenderPass, RENDER_PASS)
FORGET(ShaderModule, SHADER_MODULE)

VkResult hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct vk_device *const device = device_of(handle);
    const VkObjectType type = info->objectType;
    const struct object_key key = {device, type, info->objectHandle};
    const char *const name = info->pObjectName != NULL ? info->pObjectName : "";

    if (type == VK_OBJECT_TYPE_PIPELINE)
        name_pipeline(key, name);
    else if (type == VK_OBJECT_TYPE_FRAMEBUFFER || type == VK_OBJECT_TYPE_IMAGE_VIEW ||
             type == VK_OBJECT_TYPE_RENDER_PASS || type == VK_OBJECT_TYPE_SHADER_MODULE)
        objects_set_name(key, name);
    return NEXT(device, SetDebugUtilsObjectNameEXT, handle, info);
}
