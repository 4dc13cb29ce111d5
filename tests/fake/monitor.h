/* A scripted clock outruns the monitor, so a program that depends on the monitor waits for it. */
#pragma once

#include <linux/sockios.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The probe's, or -1 if it has not connected. */
static inline int monitor_socket(void)
{
    struct stat status;

    for (int fd = 1023; fd > STDERR_FILENO; fd--)
        if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode))
            return fd;
    return -1;
}

static inline void monitor_await_settings(int socket)
{
    poll(&(struct pollfd){socket, POLLIN, 0}, 1, -1);
}

static inline void monitor_await_reader(int socket)
{
    int unread = 0;

    while (ioctl(socket, SIOCOUTQ, &unread) == 0 && unread > 0)
        usleep(1000);
}
