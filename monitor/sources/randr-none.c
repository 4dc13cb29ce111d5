/* In place of randr.c, in a build without xcb. */
#include "monitor/sources/randr.h"

#include <stddef.h>

struct randr_watch *randr_watch(uint32_t display, uint32_t window, const char *authority)
{
    (void)display, (void)window, (void)authority;
    return NULL;
}

bool randr_take(struct randr_watch *watch, uint64_t time_ns, struct randr_answer *answer)
{
    (void)watch, (void)time_ns, (void)answer;
    return false;
}

void randr_release(struct randr_watch *watch)
{
    (void)watch;
}
