/* Where probe and monitor meet, and who may be at the other end. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The environment variable that tells a probe the address. */
#define ADDRESS_VARIABLE "RENDERTOP_SOCKET"

#define ADDRESS_TEXT_SIZE sizeof(((struct sockaddr_un *)0)->sun_path)

struct address {
    struct sockaddr_un name;
    socklen_t length;
};

/* Reads a path, or "@name" for an abstract socket. Fails if it is empty or too long. */
bool address_parse(const char *text, struct address *address);

/*
 * This user's default address. It is abstract because Steam's container shares the network
 * namespace but has a runtime directory of its own.
 */
void address_default(char text[ADDRESS_TEXT_SIZE]);

/* Whether the peer runs as this user. Its pid reads 0 if it is outside our pid namespace. */
bool address_peer_is_own(int fd, pid_t *pid);
