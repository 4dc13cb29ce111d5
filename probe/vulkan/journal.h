/*
 * Keeps the commands of a buffer that may be submitted again, with copies of all that they point
 * to, so that they can be recorded into another.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan_core.h>

struct recording;

struct entry {
    struct entry *next;
    void (*replay)(struct recording *copy, const void *arguments);
    const void *site;
    VkPipelineLayout layout; /* the program may destroy this one while the buffer stays valid */
    uint64_t arguments[];
};

/* All zeroes is a closed journal. */
struct journal {
    bool whole; /* it is being kept, and nothing is missing */
    struct entry *first;
    struct entry *last;
    struct page *pages; /* kept from recording to recording */
    struct page *page;
    size_t page_used;
    size_t size;
};

/* Empties the journal, and keeps it from now on if `kept`. */
void journal_restart(struct journal *journal, bool kept);

void journal_free(struct journal *journal);

/* The functions below return NULL, and the journal is no longer whole, if they fail. */

struct entry *journal_add(struct journal *journal, size_t arguments_size);

/* NULL, or no bytes, are copied as NULL. */
void *journal_copy(struct journal *journal, const void *bytes, size_t size);

/* For structures with a pNext, which has to be NULL. */
void *journal_copy_structs(struct journal *journal, const void *structs, size_t count, size_t size);

/* For a structure whose pRegions, at this offset, points to `count` more. */
void *journal_copy_regions(struct journal *journal, const void *info, size_t size, size_t offset,
                           size_t count, size_t region_size);

void *journal_copy_dependencies(struct journal *journal, const VkDependencyInfo *from,
                                size_t count);
void *journal_copy_inheritance(struct journal *journal, const VkCommandBufferInheritanceInfo *from);
void *journal_copy_label(struct journal *journal, const VkDebugUtilsLabelEXT *from, size_t count);
void *journal_copy_marker(struct journal *journal, const VkDebugMarkerMarkerInfoEXT *from,
                          size_t count);
void *journal_copy_pass_begin(struct journal *journal, const VkRenderPassBeginInfo *from,
                              size_t count);
void *journal_copy_rendering(struct journal *journal, const VkRenderingInfo *from, size_t count);
void *journal_copy_writes(struct journal *journal, const VkWriteDescriptorSet *from, size_t count);
