#include "probe/gl/hook.h"

#include "ipc/hash.h"
#include "probe/gl/thread.h"
#include "probe/modules.h"

#include <pthread.h>
#include <string.h>

/* The linker gathers every hook in one section, and marks its ends. */
extern struct hook first_hook[] __asm__("__start_hooks") __attribute__((visibility("hidden")));
extern struct hook hooks_end[] __asm__("__stop_hooks") __attribute__((visibility("hidden")));

/* Loaders ask for thousands of names at start-up, hence an index. It stays under half full. */
#define INDEX_SLOTS 2048

_Thread_local struct hook_call hook_call;

static struct hook *by_name[INDEX_SLOTS];
static pthread_once_t index_once = PTHREAD_ONCE_INIT;

static struct hook **index_slot(const char *name)
{
    size_t slot = (size_t)(hash_text(name) % INDEX_SLOTS);

    while (by_name[slot] != NULL && strcmp(by_name[slot]->name, name) != 0)
        slot = (slot + 1) % INDEX_SLOTS;
    return &by_name[slot];
}

static void build_index(void)
{
    for (struct hook *hook = first_hook; hook != hooks_end; hook++)
        *index_slot(hook->name) = hook;
}

struct hook *hook_find(const char *name)
{
    pthread_once(&index_once, build_index);
    return *index_slot(name);
}

uintptr_t hook_resolve(struct hook *hook)
{
    const uintptr_t target = modules_find_below(hook->name);

    hook->targets[0] = target;
    return target;
}

/*
 * Whether the caller is a wrapper of `name` below us, in search of the function that it wraps.
 * Its calls have been through a hook already.
 */
static bool wraps_below(const void *caller, const char *name)
{
    const int rank = modules_rank((uintptr_t)caller);

    return rank > modules_probe_rank() &&
           modules_rank(modules_find_from((uintptr_t)caller, name)) == rank;
}

uintptr_t hook_offer(const char *name, uintptr_t found, const void *caller)
{
    struct hook *const hook = found != 0 && !gl_thread.inside ? hook_find(name) : NULL;

    if (hook == NULL)
        return found;

    /* What the probe or a module before it defines leads to a hook anyway. */
    const int rank = modules_rank(found);
    if ((rank >= 0 && rank <= modules_probe_rank()) || wraps_below(caller, name))
        return found;
    if (found == hook_resolve(hook))
        return (uintptr_t)hook->entries[0];
    for (size_t i = 1; i < HOOK_ENTRIES; i++) {
        uintptr_t target = 0;

        if (atomic_compare_exchange_strong(&hook->targets[i], &target, found) || target == found)
            return (uintptr_t)hook->entries[i];
    }
    return found;
}

bool hook_forget_unloaded(void)
{
    bool forgot = false;

    for (struct hook *hook = first_hook; hook != hooks_end; hook++) {
        for (size_t i = 0; i < HOOK_ENTRIES; i++) {
            if (hook->targets[i] != 0 && modules_rank(hook->targets[i]) < 0) {
                hook->targets[i] = 0;
                forgot = true;
            }
        }
    }
    return forgot;
}
