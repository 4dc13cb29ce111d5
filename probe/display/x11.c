#include "probe/display/x11.h"

#include "probe/modules.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define SOCKET_STEM "/tmp/.X11-unix/X"

/* The top three bits of an X id are zero. */
#define ID_LIMIT (UINT32_C(1) << 29)

/* The start of a Display, which Xlib's ConnectionNumber() compiles into programs. */
struct xlib_display {
    void *extensions;
    void *functions;
    int fd;
};

static int connection_fd(struct native_window native)
{
    if (native.kind == NATIVE_XLIB)
        return ((const struct xlib_display *)native.display)->fd;

    int (*const get_fd)(void *) = (int (*)(void *))modules_find_below("xcb_get_file_descriptor");
    return get_fd != NULL ? get_fd(native.display) : -1;
}

/* Returns the text that starts with the display's number, or NULL. */
static const char *find_number(struct native_window native, struct sockaddr_un *peer)
{
    socklen_t length = sizeof *peer - 1;

    if (native.display == NULL) {
        const char *const name = getenv("DISPLAY");

        return name != NULL && name[0] == ':' ? name + 1 : NULL;
    }
    if (getpeername(connection_fd(native), (struct sockaddr *)peer, &length) != 0 ||
        peer->sun_family != AF_UNIX)
        return NULL;

    /* An abstract name starts with a NUL. */
    const char *const path = peer->sun_path + (peer->sun_path[0] == '\0');
    return strncmp(path, SOCKET_STEM, strlen(SOCKET_STEM)) == 0 ? path + strlen(SOCKET_STEM) : NULL;
}

void x11_describe(struct native_window native, struct wire_display *record)
{
    struct sockaddr_un peer = {0};
    const char *const number = native.window < ID_LIMIT ? find_number(native, &peer) : NULL;
    const char *const authority = getenv("XAUTHORITY");

    if (number == NULL)
        return;
    record->x_display = (uint32_t)strtoul(number, NULL, 10);
    record->x_window = (uint32_t)native.window;
    wire_set_text(record->x_authority, sizeof record->x_authority,
                  authority != NULL ? authority : "", SIZE_MAX);
}
