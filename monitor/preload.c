#include "monitor/preload.h"

#include "ipc/address.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool preload_find_file(const char *name, char path[PATH_MAX])
{
    static const char *const places[] = {".", BINDIR_TO_PKGLIBDIR};
    char program[PATH_MAX];
    char candidate[2 * PATH_MAX];

    if (realpath("/proc/self/exe", program) == NULL) {
        warn("cannot find %s, because /proc/self/exe is unreadable", name);
        return false;
    }

    const char *const folder = dirname(program);
    for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
        snprintf(candidate, sizeof candidate, "%s/%s/%s", folder, places[i], name);
        if (realpath(candidate, path) != NULL)
            return true;
    }
    warnx("cannot find %s in %s or in %s/%s", name, folder, folder, BINDIR_TO_PKGLIBDIR);
    return false;
}

/* Puts an item at the front of a colon-separated list, keeping what is there. */
static bool prepend(const char *variable, const char *item)
{
    const char *const old = getenv(variable);
    const bool empty = old == NULL || old[0] == '\0';
    char *list;

    if (asprintf(&list, "%s%s%s", item, empty ? "" : ":", empty ? "" : old) < 0)
        return false;

    const bool set = setenv(variable, list, 1) == 0;
    free(list);
    return set;
}

static bool add_probe(char path[PATH_MAX])
{
    /* LD_PRELOAD splits at spaces too, but LD_LIBRARY_PATH does not. */
    if (strchr(path, ' ') != NULL)
        return prepend("LD_PRELOAD", PROBE_FILE) && prepend("LD_LIBRARY_PATH", dirname(path));
    return prepend("LD_PRELOAD", path);
}

/* The program may change its directory before it connects. */
static bool set_address(const char *address)
{
    char folder[PATH_MAX];
    char absolute[ADDRESS_TEXT_SIZE];

    if (address[0] != '/' && address[0] != '@' && getcwd(folder, sizeof folder) != NULL &&
        (size_t)snprintf(absolute, sizeof absolute, "%s/%s", folder, address) < sizeof absolute)
        address = absolute;
    return setenv(ADDRESS_VARIABLE, address, 1) == 0;
}

bool preload_set_environment(const char *address)
{
    char path[PATH_MAX];

    if (!preload_find_file(PROBE_FILE, path))
        return false;
    if (strchr(path, ':') != NULL) {
        warnx("cannot preload %s: the loader does not allow a colon in the path", path);
        return false;
    }
    /* A program built with AddressSanitizer would refuse to start behind any preload. */
    if (add_probe(path) && prepend("ASAN_OPTIONS", "verify_asan_link_order=0") &&
        (address == NULL || set_address(address)))
        return true;
    warn("cannot set the environment");
    return false;
}
