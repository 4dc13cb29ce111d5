#include "tests/support/puppet.h"

#include "ipc/address.h"

#include <err.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#define RETRY_US 5000
#define RETRIES 4000

void puppet_send(const struct puppet *puppet, const void *record)
{
    const uint16_t size = ((const struct wire_header *)record)->size;

    if (write(puppet->fd, record, size) != size)
        err(EXIT_FAILURE, "cannot send to the monitor");
}

struct puppet puppet_connect(const char *name, enum wire_timer timer, int ahead_s)
{
    struct puppet puppet = {.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0),
                            .present_share = 0.5};
    struct wire_hello hello = {WIRE_HEADER(WIRE_HELLO, hello, 0), WIRE_MAGIC, WIRE_VERSION,
                               .pid = (uint32_t)getpid()};
    const struct wire_stream stream = {WIRE_HEADER(WIRE_STREAM, stream, 1), .timer = timer,
                                       .frame_end = WIRE_BOUNDARY_SWAP, .api = "GL 4.6",
                                       .renderer = "strings"};
    struct address address;

    address_parse(PUPPET_SOCKET, &address);
    for (int tries = 0; connect(puppet.fd, (struct sockaddr *)&address.name, address.length) != 0;
         tries++) {
        if (tries == RETRIES)
            err(EXIT_FAILURE, "cannot connect to the monitor");
        usleep(RETRY_US);
    }
    hello.now_ns = puppet.now_ns = clock_now_ns() + (uint64_t)ahead_s * NS_PER_S;
    wire_set_text(hello.name, sizeof hello.name, name, SIZE_MAX);
    puppet_send(&puppet, &hello);
    puppet_send(&puppet, &stream);
    return puppet;
}

void puppet_frames(struct puppet *puppet, int count, double interval_ms, double gpu_ms)
{
    const uint64_t interval_ns = (uint64_t)(interval_ms * (double)NS_PER_MS);

    for (; count > 0; count--, puppet->frames++) {
        struct wire_frame frame = {
            WIRE_HEADER(WIRE_FRAME, frame, 1),
            .index = puppet->frames,
            .end_ns = puppet->now_ns += interval_ns,
            .interval_ns = puppet->frames > 0 ? interval_ns : NS_UNKNOWN,
            .present_ns = (uint64_t)((double)interval_ns * puppet->present_share),
            .busy_ns = (uint64_t)((double)interval_ns *
                                  (1 - puppet->present_share - puppet->asleep_share)),
            .draws = 20,
            .gpu_follows = gpu_ms > 0,
        };
        struct wire_gpu gpu = {WIRE_HEADER(WIRE_GPU, gpu, 1), puppet->frames,
                               (uint64_t)(gpu_ms * (double)NS_PER_MS)};

        /* These frames are old, so the monitor would not wait for a GPU time that came apart. */
        const struct iovec both[] = {{&frame, sizeof frame}, {&gpu, gpu_ms > 0 ? sizeof gpu : 0}};
        if (writev(puppet->fd, both, 2) != (ssize_t)(both[0].iov_len + both[1].iov_len))
            err(EXIT_FAILURE, "cannot send to the monitor");
    }
}

void puppet_shown(const struct puppet *puppet, uint64_t refresh_ns)
{
    const struct wire_shown shown = {WIRE_HEADER(WIRE_SHOWN, shown, 1), puppet->frames - 1,
                                     puppet->now_ns, refresh_ns};

    puppet_send(puppet, &shown);
}

void puppet_cost(const struct puppet *puppet, struct wire_cost cost)
{
    cost.header = WIRE_HEADER(WIRE_COST, cost, 1);
    cost.index = puppet->frames - 1;
    puppet_send(puppet, &cost);
}
