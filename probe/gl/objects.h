/*
 * The GL objects that the probe keeps something about, by their names. Callers hold the probe lock.
 */
#pragma once

#include "probe/call.h"

#include <stdbool.h>

/* More than a program can have of different stages. Further shaders are not part of its hash. */
#define OBJECT_STAGES 16

enum object_type {
    OBJECT_PROGRAM, /* or shader: they share their names */
    OBJECT_PIPELINE,
    OBJECT_FRAMEBUFFER,
    OBJECT_VERTEX_ARRAY,
};

/* Programs and shaders belong to a share group, and the others to one context. */
struct object_name {
    uint32_t owner;
    enum object_type type;
    uint32_t name;
};

struct object {
    struct object *next;
    struct object_name name;
    char label[WIRE_NAME_SIZE];
    uint64_t label_hash; /* 0 for none */
    uint64_t hash;       /* of a shader's source or binary, or of a linked program's */

    /* A program's shaders, or a pipeline's programs; 0 in free places. */
    uint32_t stages[OBJECT_STAGES];

    /* A shader's. */
    uint32_t stage;
    uint32_t attachments;
    bool deleted;
    char *text; /* freed with the object */
};

/* NULL if there is none. */
struct object *objects_find(struct object_name name);

/* Finds or makes one. NULL if memory ran out. */
struct object *objects_use(struct object_name name);

/* `object` may be NULL. */
void objects_remove(struct object *object);

void objects_remove_owned(uint32_t owner);
