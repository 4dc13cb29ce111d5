#include "probe/vulkan/journal.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_PAGE_SIZE ((size_t)2048)

/* About 300,000 draws with their bindings. */
#define JOURNAL_SIZE_MAX ((size_t)64 << 20)

/* Nothing in a page ever moves, because entries point into it. */
struct page {
    struct page *next;
    size_t size;
    uint64_t words[];
};

void journal_restart(struct journal *journal, bool kept)
{
    *journal = (struct journal){.whole = kept, .pages = journal->pages, .size = journal->size};
}

void journal_free(struct journal *journal)
{
    while (journal->pages != NULL) {
        struct page *const page = journal->pages;

        journal->pages = page->next;
        free(page);
    }
}

static void *fail(struct journal *journal)
{
    journal->whole = false;
    return NULL;
}

/* Each new page doubles the journal. */
static bool turn_page(struct journal *journal, size_t needed)
{
    struct page **const next = journal->page != NULL ? &journal->page->next : &journal->pages;

    if (*next == NULL) {
        const size_t size = journal->size + FIRST_PAGE_SIZE + needed;

        if (journal->size + size > JOURNAL_SIZE_MAX ||
            (*next = malloc(sizeof **next + size)) == NULL)
            return false;
        (*next)->next = NULL;
        (*next)->size = size;
        journal->size += size;
    }
    journal->page = *next;
    journal->page_used = 0;
    return true;
}

static void *allocate(struct journal *journal, size_t size)
{
    size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    while (journal->page == NULL || journal->page->size - journal->page_used < size)
        if (!turn_page(journal, size))
            return fail(journal);

    void *const room = (char *)journal->page->words + journal->page_used;
    journal->page_used += size;
    return room;
}

struct entry *journal_add(struct journal *journal, size_t arguments_size)
{
    struct entry *const entry = allocate(journal, sizeof *entry + arguments_size);

    if (entry == NULL)
        return NULL;
    *entry = (struct entry){0};
    *(journal->last != NULL ? &journal->last->next : &journal->first) = entry;
    journal->last = entry;
    return entry;
}

void *journal_copy(struct journal *journal, const void *bytes, size_t size)
{
    void *const copy = bytes != NULL && size != 0 ? allocate(journal, size) : NULL;

    return copy != NULL ? memcpy(copy, bytes, size) : NULL;
}

void *journal_copy_structs(struct journal *journal, const void *structs, size_t count, size_t size)
{
    for (size_t i = 0; structs != NULL && i < count; i++)
        if (((const VkBaseInStructure *)((const char *)structs + i * size))->pNext != NULL)
            return fail(journal);
    return journal_copy(journal, structs, count * size);
}

/* These replace a pointer with one to a copy. */
#define KEEP(pointer, count)                                                                       \
    ((pointer) = journal_copy(journal, (pointer), (count) * sizeof(__typeof__(*(pointer)))))
#define KEEP_STRUCTS(pointer, count)                                                               \
    ((pointer) = journal_copy_structs(journal, (pointer), (count), sizeof *(pointer)))

void *journal_copy_regions(struct journal *journal, const void *info, size_t size, size_t offset,
                           size_t count, size_t region_size)
{
    char *const copy = journal_copy_structs(journal, info, 1, size);
    const void *regions;

    if (copy != NULL) {
        memcpy(&regions, copy + offset, sizeof regions);
        regions = journal_copy_structs(journal, regions, count, region_size);
        memcpy(copy + offset, &regions, sizeof regions);
    }
    return copy;
}

void *journal_copy_dependencies(struct journal *journal, const VkDependencyInfo *from, size_t count)
{
    VkDependencyInfo *const to = journal_copy_structs(journal, from, count, sizeof *to);

    for (size_t i = 0; to != NULL && i < count; i++) {
        KEEP_STRUCTS(to[i].pMemoryBarriers, to[i].memoryBarrierCount);
        KEEP_STRUCTS(to[i].pBufferMemoryBarriers, to[i].bufferMemoryBarrierCount);
        KEEP_STRUCTS(to[i].pImageMemoryBarriers, to[i].imageMemoryBarrierCount);
    }
    return to;
}

/* Copies a pNext chain that is one structure of this type. */
static void *copy_only_link(struct journal *journal, const VkBaseInStructure *chain,
                            VkStructureType type, size_t size)
{
    return chain == NULL || chain->sType == type ? journal_copy_structs(journal, chain, 1, size)
                                                 : fail(journal);
}

void *journal_copy_inheritance(struct journal *journal, const VkCommandBufferInheritanceInfo *from)
{
    VkCommandBufferInheritanceInfo *const to = journal_copy(journal, from, sizeof *to);
    VkCommandBufferInheritanceRenderingInfo *const rendering = copy_only_link(
        journal, from->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        sizeof *rendering);

    if (to != NULL)
        to->pNext = rendering;
    if (rendering != NULL)
        KEEP(rendering->pColorAttachmentFormats, rendering->colorAttachmentCount);
    return to;
}

void *journal_copy_label(struct journal *journal, const VkDebugUtilsLabelEXT *from, size_t count)
{
    VkDebugUtilsLabelEXT *const to = journal_copy_structs(journal, from, count, sizeof *to);

    if (to != NULL && to->pLabelName != NULL)
        KEEP(to->pLabelName, strlen(to->pLabelName) + 1);
    return to;
}

void *journal_copy_marker(struct journal *journal, const VkDebugMarkerMarkerInfoEXT *from,
                          size_t count)
{
    VkDebugMarkerMarkerInfoEXT *const to = journal_copy_structs(journal, from, count, sizeof *to);

    if (to != NULL && to->pMarkerName != NULL)
        KEEP(to->pMarkerName, strlen(to->pMarkerName) + 1);
    return to;
}

void *journal_copy_pass_begin(struct journal *journal, const VkRenderPassBeginInfo *from,
                              size_t count)
{
    VkRenderPassBeginInfo *const to = journal_copy(journal, from, count * sizeof *to);
    VkRenderPassAttachmentBeginInfo *const views = copy_only_link(
        journal, from->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, sizeof *views);

    if (to != NULL) {
        to->pNext = views;
        KEEP(to->pClearValues, to->clearValueCount);
    }
    if (views != NULL)
        KEEP(views->pAttachments, views->attachmentCount);
    return to;
}

void *journal_copy_rendering(struct journal *journal, const VkRenderingInfo *from, size_t count)
{
    VkRenderingInfo *const to = journal_copy_structs(journal, from, count, sizeof *to);

    if (to != NULL) {
        KEEP_STRUCTS(to->pColorAttachments, to->colorAttachmentCount);
        KEEP_STRUCTS(to->pDepthAttachment, 1);
        KEEP_STRUCTS(to->pStencilAttachment, 1);
    }
    return to;
}

/* Of a write's three arrays, the two that its type does not use may point anywhere. */
void *journal_copy_writes(struct journal *journal, const VkWriteDescriptorSet *from, size_t count)
{
    VkWriteDescriptorSet *const to = journal_copy_structs(journal, from, count, sizeof *to);

    for (size_t i = 0; to != NULL && i < count; i++) {
        switch (to[i].descriptorType) {
        case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
        case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
            KEEP(to[i].pBufferInfo, to[i].descriptorCount);
            break;
        case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
            KEEP(to[i].pTexelBufferView, to[i].descriptorCount);
            break;
        case VK_DESCRIPTOR_TYPE_SAMPLER:
        case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
        case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
            KEEP(to[i].pImageInfo, to[i].descriptorCount);
            break;
        default:
            return fail(journal);
        }
    }
    return to;
}
