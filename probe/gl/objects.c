#include "probe/gl/objects.h"

#include <stdlib.h>

#define BUCKETS 2048

static struct object *buckets[BUCKETS];

/* Names count up, so those of one type stay within a few pages. */
static struct object **place_of(struct object_name name)
{
    struct object **place = &buckets[(name.name + name.type * (BUCKETS / 4)) % BUCKETS];

    while (*place != NULL &&
           ((*place)->name.name != name.name || (*place)->name.owner != name.owner ||
            (*place)->name.type != name.type))
        place = &(*place)->next;
    return place;
}

struct object *objects_find(struct object_name name)
{
    return *place_of(name);
}

struct object *objects_use(struct object_name name)
{
    struct object **const place = place_of(name);

    if (*place == NULL && (*place = calloc(1, sizeof **place)) != NULL)
        (*place)->name = name;
    return *place;
}

static void remove_at(struct object **place)
{
    struct object *const object = *place;

    *place = object->next;
    free(object->text);
    free(object);
}

void objects_remove(struct object *object)
{
    struct object **const place = object != NULL ? place_of(object->name) : NULL;

    if (place != NULL && *place != NULL)
        remove_at(place);
}

void objects_remove_owned(uint32_t owner)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct object **place = &buckets[i]; *place != NULL;) {
            if ((*place)->name.owner == owner)
                remove_at(place);
            else
                place = &(*place)->next;
        }
    }
}
