#include "monitor/demo/vulkan/stage.h"

#include "ipc/clock.h"
#include "monitor/demo/known.h"
#include "monitor/demo/median.h"
#include "monitor/demo/vulkan/spirv.inc"

#include <err.h>

#define DEVICES_MAX 16
#define FAMILIES_MAX 16
#define ROUNDS 15
#define SQUARE_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

void vk_stage_check(VkResult result, const char *call)
{
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        errx(KNOWN_NO_DRIVER, "there is no Vulkan driver");
    if (result < VK_SUCCESS)
        errx(EXIT_FAILURE, "Vulkan error %d in %s", result, call);
}

static uint32_t count_names(const char *const *names)
{
    uint32_t count = 0;

    while (names[count] != NULL)
        count++;
    return count;
}

static void open_instance(struct vk_stage *stage)
{
    struct vk_stage_wishes wishes = stage->wishes;
    const uint32_t count = count_names(wishes.instance_extensions);
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = wishes.api_version,
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = count + 1,
        .ppEnabledExtensionNames = wishes.instance_extensions,
    };

    wishes.instance_extensions[count] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    CHECK(vkCreateInstance(&info, NULL, &stage->instance));
}

static int merit_of(VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;

    vkGetPhysicalDeviceProperties(physical, &properties);
    return (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) +
           (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
}

static void open_device(struct vk_stage *stage)
{
    VkPhysicalDevice all[DEVICES_MAX];
    VkQueueFamilyProperties families[FAMILIES_MAX];
    VkDeviceQueueCreateInfo queues[FAMILIES_MAX];
    const float priority = 1;
    uint32_t count = DEVICES_MAX;

    if (vkEnumeratePhysicalDevices(stage->instance, &count, all) < VK_SUCCESS || count == 0)
        CHECK(VK_ERROR_INCOMPATIBLE_DRIVER);
    for (uint32_t i = 0; i < count; i++)
        if (i == 0 || merit_of(all[i]) > merit_of(stage->physical))
            stage->physical = all[i];
    count = FAMILIES_MAX;
    vkGetPhysicalDeviceQueueFamilyProperties(stage->physical, &count, families);
    for (uint32_t i = count; i-- > 0;) {
        if ((families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0)
            stage->family = i;
        queues[i] = (VkDeviceQueueCreateInfo){
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, i, 1, &priority};
    }
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = stage->wishes.features,
        .queueCreateInfoCount = count,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = count_names(stage->wishes.device_extensions),
        .ppEnabledExtensionNames = stage->wishes.device_extensions,
    };
    CHECK(vkCreateDevice(stage->physical, &info, NULL, &stage->device));
}

VkDeviceMemory vk_stage_memory(const struct vk_stage *stage, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags properties)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    VkPhysicalDeviceMemoryProperties all;
    VkDeviceMemory memory;

    vkGetPhysicalDeviceMemoryProperties(stage->physical, &all);
    for (uint32_t type = all.memoryTypeCount; type-- > 0;)
        if ((needs.memoryTypeBits >> type & 1) != 0 &&
            (~all.memoryTypes[type].propertyFlags & properties) == 0)
            info.memoryTypeIndex = type;
    CHECK(vkAllocateMemory(stage->device, &info, NULL, &memory));
    return memory;
}

static void make_image(struct vk_stage *stage)
{
    const uint32_t layers = 32 - (uint32_t)__builtin_clz(stage->wishes.view_mask | 1);
    const VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
    const VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = STAGE_FORMAT,
        .extent = {stage->wishes.size, stage->wishes.size, 1},
        .mipLevels = 1,
        .arrayLayers = layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkMemoryRequirements needs = {0};

    CHECK(vkCreateImage(stage->device, &image, NULL, &stage->image));
    vkGetImageMemoryRequirements(stage->device, stage->image, &needs);
    stage->memory = vk_stage_memory(stage, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindImageMemory(stage->device, stage->image, stage->memory, 0));

    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = stage->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = STAGE_FORMAT,
        .subresourceRange = all,
    };
    const VkImageMemoryBarrier to_general = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = stage->image,
        .subresourceRange = all,
    };
    VkCommandBuffer buffer = vk_stage_buffer(stage, stage->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    CHECK(vkCreateImageView(stage->device, &view, NULL, &stage->view));
    vk_stage_begin(buffer, 0);
    vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &to_general);
    vkCmdClearColorImage(buffer, stage->image, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){{0}},
                         1, &all);
    CHECK(vkEndCommandBuffer(buffer));
    vk_stage_run(stage, buffer);
}

static void make_pass(struct vk_stage *stage)
{
    const VkAttachmentDescription attachment = {
        .format = STAGE_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    const VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL},
    };
    const VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = 1,
        .pViewMasks = &stage->wishes.view_mask,
    };
    const VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .pNext = stage->wishes.view_mask != 0 ? &multiview : NULL,
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = 1,
        .pSubpasses = &subpass,
    };

    CHECK(vkCreateRenderPass(stage->device, &pass, NULL, &stage->pass));

    const VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = stage->pass,
        .attachmentCount = 1,
        .pAttachments = &stage->view,
        .width = stage->wishes.size,
        .height = stage->wishes.size,
        .layers = 1,
    };
    CHECK(vkCreateFramebuffer(stage->device, &framebuffer, NULL, &stage->framebuffer));
}

VkPipelineLayout vk_stage_layout(const struct vk_stage *stage)
{
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){SQUARE_STAGES, 0, sizeof(struct square)},
    };
    VkPipelineLayout layout;

    CHECK(vkCreatePipelineLayout(stage->device, &info, NULL, &layout));
    return layout;
}

struct vk_stage vk_stage_open(struct vk_stage_wishes wishes)
{
    struct vk_stage stage = {.wishes = wishes};

    open_instance(&stage);
    open_device(&stage);

    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkDeviceQueueInfo2 queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
                                      .queueFamilyIndex = stage.family};
    if (wishes.api_version >= VK_API_VERSION_1_1)
        vkGetDeviceQueue2(stage.device, &queue, &stage.queue);
    else
        vkGetDeviceQueue(stage.device, stage.family, 0, &stage.queue);
    stage.pool = vk_stage_pool(&stage, stage.family, 0);
    CHECK(vkCreateFence(stage.device, &fence, NULL, &stage.fence));
    make_image(&stage);
    make_pass(&stage);
    stage.layout = vk_stage_layout(&stage);
    return stage;
}

void vk_stage_close(const struct vk_stage *stage)
{
    vkDestroyPipelineLayout(stage->device, stage->layout, NULL);
    vkDestroyFramebuffer(stage->device, stage->framebuffer, NULL);
    vkDestroyRenderPass(stage->device, stage->pass, NULL);
    vkDestroyImageView(stage->device, stage->view, NULL);
    vkDestroyImage(stage->device, stage->image, NULL);
    vkFreeMemory(stage->device, stage->memory, NULL);
    vkDestroyFence(stage->device, stage->fence, NULL);
    vkDestroyCommandPool(stage->device, stage->pool, NULL);
    vkDestroyDevice(stage->device, NULL);
    vkDestroyInstance(stage->instance, NULL);
}

static VkPipelineShaderStageCreateInfo make_shader(const struct vk_stage *stage,
                                                   VkShaderStageFlagBits kind, const uint32_t *code,
                                                   size_t size)
{
    const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                             size, code};
    VkPipelineShaderStageCreateInfo shader = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main",
    };

    CHECK(vkCreateShaderModule(stage->device, &module, NULL, &shader.module));
    return shader;
}

VkPipeline vk_stage_pipeline(const struct vk_stage *stage, uint32_t layers)
{
    const uint32_t size = stage->wishes.size;
    VkPipelineShaderStageCreateInfo shaders[] = {
        make_shader(stage, VK_SHADER_STAGE_VERTEX_BIT, square_vert, sizeof square_vert),
        make_shader(stage, VK_SHADER_STAGE_FRAGMENT_BIT, waves_frag, sizeof waves_frag),
    };
    const VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .viewMask = stage->wishes.view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){STAGE_FORMAT},
    };
    /* Without blending, a renderer could skip what a later square covers. */
    const VkPipelineColorBlendAttachmentState blend = {
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = 0xf,
    };
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = stage->wishes.dynamic ? &rendering : NULL,
        .stageCount = 2,
        .pStages = shaders,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1,
                &(VkViewport){0, 0, (float)size, (float)size, 0, 1}, 1,
                &(VkRect2D){.extent = {size, size}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = 1,
                .pAttachments = &blend},
        .layout = stage->layout,
        .renderPass = stage->wishes.dynamic ? VK_NULL_HANDLE : stage->pass,
    };
    VkPipeline pipeline;

    shaders[1].pSpecializationInfo = &(VkSpecializationInfo){
        1, &(VkSpecializationMapEntry){0, 0, sizeof layers}, sizeof layers, &layers};
    CHECK(vkCreateGraphicsPipelines(stage->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(stage->device, shaders[0].module, NULL);
    vkDestroyShaderModule(stage->device, shaders[1].module, NULL);
    return pipeline;
}

VkPipeline vk_stage_compute_pipeline(const struct vk_stage *stage)
{
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = make_shader(stage, VK_SHADER_STAGE_COMPUTE_BIT, nothing_comp, sizeof nothing_comp),
        .layout = stage->layout,
    };
    VkPipeline pipeline;

    CHECK(vkCreateComputePipelines(stage->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(stage->device, info.stage.module, NULL);
    return pipeline;
}

VkCommandPool vk_stage_pool(const struct vk_stage *stage, uint32_t family,
                            VkCommandPoolCreateFlags flags)
{
    const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          flags | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          family};
    VkCommandPool pool;

    CHECK(vkCreateCommandPool(stage->device, &info, NULL, &pool));
    return pool;
}

VkCommandBuffer vk_stage_buffer(const struct vk_stage *stage, VkCommandPool pool,
                                VkCommandBufferLevel level)
{
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              pool, level, 1};
    VkCommandBuffer buffer;

    CHECK(vkAllocateCommandBuffers(stage->device, &info, &buffer));
    return buffer;
}

void vk_stage_begin(VkCommandBuffer buffer, VkCommandBufferUsageFlags usage)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                           NULL};

    CHECK(vkBeginCommandBuffer(buffer, &info));
}

void vk_stage_barrier(VkCommandBuffer buffer)
{
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

    vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

void vk_stage_begin_pass(const struct vk_stage *stage, VkCommandBuffer buffer,
                         VkSubpassContents contents)
{
    const VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = stage->pass,
        .framebuffer = stage->framebuffer,
        .renderArea.extent = {stage->wishes.size, stage->wishes.size},
    };

    vkCmdBeginRenderPass(buffer, &info, contents);
}

void vk_stage_draw(const struct vk_stage *stage, VkCommandBuffer buffer, struct square square,
                   uint32_t vertices)
{
    vkCmdPushConstants(buffer, stage->layout, SQUARE_STAGES, 0, sizeof square, &square);
    vkCmdDraw(buffer, vertices, 1, 0, 0);
}

double vk_stage_run(const struct vk_stage *stage, VkCommandBuffer buffer)
{
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &buffer,
    };
    const uint64_t start_ns = clock_now_ns();

    CHECK(vkQueueSubmit(stage->queue, 1, &info, stage->fence));
    CHECK(vkWaitForFences(stage->device, 1, &stage->fence, VK_TRUE, UINT64_MAX));

    const uint64_t length_ns = clock_now_ns() - start_ns;
    CHECK(vkResetFences(stage->device, 1, &stage->fence));
    return (double)length_ns / (double)NS_PER_MS;
}

double vk_stage_true_cost_ms(const struct vk_stage *stage, VkCommandBuffer buffer)
{
    double ms[ROUNDS];

    for (size_t round = 0; round < ROUNDS; round++)
        ms[round] = vk_stage_run(stage, buffer);
    return median_of(ms, ROUNDS);
}

#define FROM_INSTANCE(stage, name) ((PFN_##name)vkGetInstanceProcAddr((stage)->instance, #name))

void vk_stage_mark_frame(const struct vk_stage *stage)
{
    const VkDebugUtilsLabelEXT label = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = "vr-marker,frame_end,type,application",
    };

    FROM_INSTANCE(stage, vkQueueInsertDebugUtilsLabelEXT)(stage->queue, &label);
}

void vk_stage_label(const struct vk_stage *stage, VkCommandBuffer buffer, const char *label)
{
    const VkDebugUtilsLabelEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                       .pLabelName = label};

    if (label != NULL) {
        FROM_INSTANCE(stage, vkCmdBeginDebugUtilsLabelEXT)(buffer, &info);
    } else {
        FROM_INSTANCE(stage, vkCmdEndDebugUtilsLabelEXT)(buffer);
    }
}
