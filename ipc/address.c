#include "ipc/address.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool address_parse(const char *text, struct address *address)
{
    const size_t length = strlen(text);
    const bool abstract = text[0] == '@';

    if (length <= (abstract ? 1U : 0U) || length >= ADDRESS_TEXT_SIZE)
        return false;
    address->name = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->name.sun_path, text, length);
    if (abstract)
        address->name.sun_path[0] = '\0';
    address->length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    return true;
}

void address_default(char text[ADDRESS_TEXT_SIZE])
{
    snprintf(text, ADDRESS_TEXT_SIZE, "@rendertop-%u", geteuid());
}

bool address_peer_is_own(int fd, pid_t *pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    *pid = peer.pid;
    return peer.uid == geteuid();
}
