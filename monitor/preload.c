#include "monitor/preload.h"

#include "ipc/address.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool preload_has_file(const char *name, char path[PATH_MAX])
{
    static const char *const places[] = {".", BINDIR_TO_PKGLIBDIR};
    char program[PATH_MAX];
    char candidate[2 * PATH_MAX];

    if (realpath("/proc/self/exe", program) == NULL)
        return false;

    const char *const folder = dirname(program);
    for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
        snprintf(candidate, sizeof candidate, "%s/%s/%s", folder, places[i], name);
        if (realpath(candidate, path) != NULL)
            return true;
    }
    return false;
}

bool preload_find_file(const char *name, char path[PATH_MAX])
{
    if (preload_has_file(name, path))
        return true;
    warnx("cannot find %s beside /proc/self/exe, or in %s from there", name, BINDIR_TO_PKGLIBDIR);
    return false;
}

/*
 * With a 32-bit probe there is a folder for each name that glibc gives an x86 processor, and the
 * loader of each process fills in its own. $LIB would do too, but it differs between distributions.
 */
static bool find_probe(char path[PATH_MAX])
{
    char probe_32[PATH_MAX];

    if (!preload_has_file(PROBE_32_FILE, probe_32))
        return preload_find_file(PROBE_FILE, path);
    return snprintf(path, PATH_MAX, "%s/$PLATFORM/%s", dirname(dirname(probe_32)), PROBE_FILE) <
           PATH_MAX;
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

/*
 * Every Vulkan loader looks for implicit layers under these folders, whatever the user's own layer
 * variables say. Ours comes first, so that it sees the program's calls and not an overlay's.
 */
static bool add_layer(void)
{
    const char *const folders = getenv("XDG_DATA_DIRS");
    char path[PATH_MAX];

    if (!preload_has_file(MANIFEST_FILE, path))
        return true;
    return ((folders != NULL && folders[0] != '\0') ||
            setenv("XDG_DATA_DIRS", "/usr/local/share:/usr/share", 1) == 0) &&
           prepend("XDG_DATA_DIRS", dirname(dirname(dirname(path))));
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

    if (!find_probe(path))
        return false;
    if (strchr(path, ':') != NULL) {
        warnx("cannot preload %s: the loader does not allow a colon in the path", path);
        return false;
    }
    /* A program built with AddressSanitizer would refuse to start behind any preload. */
    if (add_probe(path) && add_layer() && prepend("ASAN_OPTIONS", "verify_asan_link_order=0") &&
        (address == NULL || set_address(address)))
        return true;
    warn("cannot set the environment");
    return false;
}
