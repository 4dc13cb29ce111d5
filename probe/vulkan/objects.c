#include "probe/vulkan/objects.h"

#include "ipc/hash.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_BUCKET_COUNT 256

struct object {
    struct object *next;
    struct object_key key;
    uint64_t value;
    char name[WIRE_NAME_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct object **buckets;
static size_t bucket_count; /* a power of two, or 0 while there is no object */
static size_t object_count;

/* Where the object is linked, or else the end of its bucket. */
static struct object **place_of(struct object_key key)
{
    struct object **place = &buckets[hash_mix(key.type, key.handle) & (bucket_count - 1)];

    while (*place != NULL && ((*place)->key.handle != key.handle ||
                              (*place)->key.type != key.type || (*place)->key.owner != key.owner))
        place = &(*place)->next;
    return place;
}

static struct object *find(struct object_key key)
{
    return bucket_count != 0 ? *place_of(key) : NULL;
}

static bool grow(void)
{
    struct object **const old = buckets;
    const size_t old_count = bucket_count;
    const size_t count = old_count != 0 ? 2 * old_count : FIRST_BUCKET_COUNT;
    struct object **const grown = calloc(count, sizeof(struct object *));

    if (grown == NULL)
        return false;
    buckets = grown;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i] != NULL) {
            struct object *const object = old[i];

            old[i] = object->next;
            object->next = NULL;
            *place_of(object->key) = object;
        }
    }
    free(old);
    return true;
}

static struct object *find_or_add(struct object_key key)
{
    struct object *object = find(key);

    if (object != NULL || (object_count == bucket_count && !grow()))
        return object;
    object = calloc(1, sizeof *object);
    if (object != NULL) {
        object->key = key;
        *place_of(key) = object;
        object_count++;
    }
    return object;
}

bool objects_set(struct object_key key, uint64_t value)
{
    pthread_mutex_lock(&lock);

    struct object *const object = find_or_add(key);
    if (object != NULL)
        object->value = value;
    pthread_mutex_unlock(&lock);
    return object != NULL;
}

void objects_set_name(struct object_key key, const char *name)
{
    pthread_mutex_lock(&lock);

    struct object *const object = find_or_add(key);
    if (object != NULL)
        wire_set_text(object->name, sizeof object->name, name, SIZE_MAX);
    pthread_mutex_unlock(&lock);
}

uint64_t objects_get(struct object_key key)
{
    pthread_mutex_lock(&lock);

    const struct object *const object = find(key);
    const uint64_t value = object != NULL ? object->value : 0;
    pthread_mutex_unlock(&lock);
    return value;
}

bool objects_get_name(struct object_key key, char name[WIRE_NAME_SIZE])
{
    pthread_mutex_lock(&lock);

    const struct object *const object = find(key);
    const bool named = object != NULL && object->name[0] != '\0';
    if (named)
        memcpy(name, object->name, WIRE_NAME_SIZE);
    pthread_mutex_unlock(&lock);
    return named;
}

static struct object *unlink_at(struct object **place)
{
    struct object *const object = *place;

    *place = object->next;
    object_count--;
    return object;
}

uint64_t objects_take(struct object_key key)
{
    pthread_mutex_lock(&lock);

    struct object **const place = bucket_count != 0 ? place_of(key) : NULL;
    struct object *const object = place != NULL && *place != NULL ? unlink_at(place) : NULL;
    if (object_count == 0) {
        free(buckets);
        buckets = NULL;
        bucket_count = 0;
    }
    pthread_mutex_unlock(&lock);

    const uint64_t value = object != NULL ? object->value : 0;
    free(object);
    return value;
}

void objects_take_all(const void *owner, void (*release)(VkObjectType type, uint64_t value))
{
    struct object *taken = NULL;

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < bucket_count; i++) {
        for (struct object **place = &buckets[i]; *place != NULL;) {
            if ((*place)->key.owner == owner) {
                struct object *const object = unlink_at(place);

                object->next = taken;
                taken = object;
            } else {
                place = &(*place)->next;
            }
        }
    }
    pthread_mutex_unlock(&lock);

    while (taken != NULL) {
        struct object *const object = taken;

        taken = object->next;
        release(object->key.type, object->value);
        free(object);
    }
}
